from fractions import Fraction

import numpy as np
import pytest
from observers import answers_about, shape
from oracles import SHARED_DATA, awkward_instance, count_violated, needs_public_data

import lloc_opt
from lloc_opt.analysis.page.diagnostics import diagnose


@pytest.mark.parametrize("seed", range(4))
def test_violations_are_counted_by_row_and_by_item(seed):
    rows, weights = awkward_instance(seed, 5, 3 + seed % 2)
    found = diagnose(rows, weights)
    violated = [k for k, row in enumerate(rows) if count_violated([row], found.result.exact_positions)]
    assert found.violated_rows.tolist() == violated
    for label, counts in found.by_item.items():
        own = [k for k, row in enumerate(rows) if label in row]
        assert counts == (sum(weights[k] for k in own if k in violated), sum(weights[k] for k in own))


def test_the_forced_part_is_split_by_cause():
    found = diagnose([("a", "b", "c"), ("a", "c", "b"), ("a", "b", "b")], [3, 2, 7])
    assert (found.contradictory, found.impossible, found.result.violated) == (2, 7, 9)
    assert found.other_order is None


def test_a_line_beats_chance_and_coin_tosses_do_not():
    line, coins = (diagnose(lloc_opt.generate("flip", 7, 200, noise)[0]) for noise in (0.1, 0.5))
    assert line.result.violated / 200 < line.cross_validated < 0.22 < line.shuffled.min()
    assert line.when_reversed > 2 * line.result.violated
    assert coins.shuffled.min() <= coins.result.violated / 200 <= coins.shuffled.max()
    assert not line.notes
    assert "coin tosses" in coins.notes[0]
    assert coins.cross_validated == pytest.approx(0.5, abs=0.1)


def test_every_answer_is_held_out_once():
    rows = [("a", "b", "c"), ("a", "c", "b")]
    counted = lloc_opt.Instance.from_rows(rows).repeated(np.array([900, 100]))
    assert diagnose(counted).cross_validated == pytest.approx(0.1)
    assert diagnose([rows[0]] * 18 + [rows[1]] * 2, observer=np.arange(20) // 2).cross_validated == 0.1


@needs_public_data
def test_the_cost_of_the_natural_order_is_found_from_either_side():
    path = SHARED_DATA / "as-saved" / "mlds_triads.csv"
    natural, free = diagnose(path), diagnose(path, order="free")
    assert (natural.result.violated, natural.other_order.violated) == (15, 12)
    assert (free.result.violated, free.other_order.violated) == (12, 15)


def test_weights_of_many_digits_are_reported_exactly():
    weights = [Fraction(10**20 + 1, 10**20), Fraction(1, 3), Fraction(1, 7)]
    found = diagnose([("a", "b", "c"), ("a", "c", "b"), ("a", "b", "b")], weights)
    assert (found.contradictory, found.impossible) == (weights[1], weights[2])
    assert found.by_item["c"] == (weights[1], weights[0] + weights[1])


@pytest.mark.parametrize(("name", "needs_plane"), [("line", False), ("circle", True), ("grid", True)])
def test_a_second_dimension_is_asked_for_only_where_there_is_one(name, needs_plane):
    found = diagnose(answers_about(shape(name, 9), 400, 0.08, np.random.default_rng(2)), time_limit=20)
    assert (found.held_out.beats_chance, found.held_out.needs_second_dimension) == (True, needs_plane)


def test_coin_tosses_get_no_verdict_on_dimensions():
    (verdict,) = diagnose(lloc_opt.generate("flip", 7, 200, 0.5)[0]).verdicts
    assert (verdict.is_good, verdict.headline) == (False, "The answers are not clearly better than chance.")


@pytest.mark.parametrize("count", [3, 8])
def test_an_observer_who_guesses_is_named(count):
    rng, points = np.random.default_rng(4), shape("line", 7)
    rows = np.concatenate([answers_about(points, 80, 99 if who == 1 else 0.05, rng) for who in range(count)])
    found = diagnose(rows, observer=[f"p {who}" for who in range(count) for _ in range(80)])
    assert found.held_out.guessers == ("p 1",)
    assert found.verdicts[-1].options == "--leave-out 'p 1'"


def test_reversed_answers_are_noted_once_whatever_the_note_says(monkeypatch):
    for module in ("api.reversal", "analysis.page.diagnostics"):
        monkeypatch.setattr(f"lloc_opt.{module}.describe_reversal", lambda *_: "Umgekehrt.")
    found = lloc_opt.report(
        answers_about(shape("line", 6), 200, 0.02, np.random.default_rng(0))[:, [0, 2, 1]]
    )
    assert found.notes.count("Umgekehrt.") == 1
    assert "reversed" in found.verdicts[0].headline

"""Observers and designs that the plain probit model gets wrong."""

import csv
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from observers import PLAIN, REAL, answers_about, experiment, probit_mlds, shape, simulate
from scipy.spatial import procrustes

import lloc_opt
from lloc_opt.analysis.model import held_out
from lloc_opt.analysis.model.likelihood import Model
from lloc_opt.analysis.model.mirrors import joints_of
from lloc_opt.cli.main import main


def headlines(found):
    return " ".join(verdict.headline for verdict in found.verdicts)


def simulated(name, seed=0):
    truth, instance, who = experiment(REAL[name], np.random.default_rng(seed))
    return truth, instance, {"order": REAL[name].order, "observer": who}


@pytest.mark.campaign
@pytest.mark.parametrize("name", [name for name in REAL if "no bias" not in name])
def test_the_intervals_cover_the_scale_and_d_prime(name):
    found = simulate(REAL[name], "probit", 8, np.random.default_rng(1))
    assert found.covered.mean() >= 0.85
    assert np.nan_to_num(found.d_prime_covered, nan=1).mean() >= 0.85


@pytest.mark.campaign
def test_questions_among_neighbours_give_no_folded_scale():
    found = simulate(REAL["neighbours only, free order"], "probit", 10, np.random.default_rng(2))
    assert (found.correlation[:, 0] >= 0.95).sum() >= 9


def test_a_bias_is_fitted_and_is_no_second_dimension():
    _, instance, options = simulated("bias 1")
    found = lloc_opt.report(instance, **options)
    assert found.scale.bias_interval[0] < 1 < found.scale.bias_interval[1] < 1.5
    assert "One dimension is enough. The answers lean to the first side." in headlines(found)
    assert lloc_opt.probit(instance, "natural", bias=0.25).bias == 0.25
    assert lloc_opt.probit(replace(instance, swapped=None), "natural").bias is None


def test_a_lapse_rate_of_zero_is_still_mlds():
    _, instance, _ = simulated("bias 0.5")
    found = lloc_opt.probit(instance, "natural", lapse=0, observer=np.arange(880) % 3)
    assert found.in_d_prime() == pytest.approx(
        probit_mlds(instance.rows, 12)[0], rel=0.01
    )  # The weak priors remain.


def test_noise_that_grows_is_named_and_constant_noise_is_not():
    for name, words in [
        ("noise that grows with distance", "noise grows"),
        ("no bias, fixed sides", "No misfit"),
    ]:
        _, instance, options = simulated(name)
        assert words in headlines(lloc_opt.diagnose(instance, **options))


def test_answers_of_same_are_evidence_for_the_model_and_not_for_a_solve():
    _, instance, _ = simulated("23% of answers are 'same'")
    shown = np.where(instance.swapped[:, None], instance.rows[:, [2, 3, 0, 1]], instance.rows)
    frame = pd.DataFrame(shown[:, [1, 0, 3]], columns=["S1", "S2", "S3"])
    frame["resp"] = np.where(instance.same, "equal", 1 - instance.swapped)
    with pytest.raises(lloc_opt.InputError, match=r"--same CODE.*--no-answer"):
        lloc_opt.read(frame)
    read, skipped = lloc_opt.read(frame, same="equal"), lloc_opt.read(frame, no_answer="equal")
    result, found = lloc_opt.solve(read), lloc_opt.probit(read)
    assert (result.violated, result.total_weight) == (lloc_opt.solve(skipped).violated, len(skipped))
    assert any(f"probit model: {instance.same.sum()}" in note for note in result.notes)
    assert (found.band, found.d_prime) == pytest.approx((0.8, 10), rel=0.15)
    assert read.reweighted(np.full(880, 0.5)).total_weight == len(skipped) / 2


def test_a_table_with_the_winner_always_first_has_no_sides():
    frame = pd.DataFrame({"a": [1, 2], "b": [2, 3], "c": [3, 1], "won": [5, 4], "lost": [1, 2]})
    assert lloc_opt.read(frame, columns="a,b,c", count="won", against="lost").swapped is None
    assert lloc_opt.read(
        frame.assign(lost=[1, 9]), columns="a,b,c", count="won", against="lost"
    ).swapped.any()


@pytest.mark.parametrize("seed", range(30))
def test_the_mirrors_are_all_the_reflections_that_keep_every_distance(seed):
    rng = np.random.default_rng(seed)
    rows = np.array([rng.permutation(7)[:3] for _ in range(rng.integers(4, 9))])[:, [0, 1, 0, 2]]
    model, x = Model.of(7, rows, np.ones(len(rows)), False), rng.random(7)
    joints, distances = joints_of(model), model.distances(x[:, None])
    for mirror in joints.mirrors:
        assert model.distances(mirror.reflect(x.copy())[:, None]) == pytest.approx(distances)
    if joints.connected.all():
        images = set()
        for pivot, chosen in product(range(7), product([False, True], repeat=7)):
            image = np.where(chosen, 2 * x[pivot] - x, x)
            if np.allclose(model.distances(image[:, None]), distances):
                images.add(tuple(abs(image - image[:, None]).round(9).ravel()))
        assert (len(images) > 1) == bool(joints.mirrors)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("two blocks that share an item", "leave open which way"),
        ("one anchor", "Only distances from 3 are known"),
    ],
)
def test_an_open_mirror_is_the_first_verdict_and_has_its_questions(name, words):
    _, instance, options = simulated(name)
    found = lloc_opt.report(instance, **options)
    assert words in found.verdicts[0].headline
    assert " more like " in found.verdicts[0].detail
    assert ("dimension" in headlines(found)) == (found.scale.anchor is None)


def test_poor_observers_are_named_from_the_fit_and_an_unfinished_test_gives_no_verdict(monkeypatch):
    repeated = held_out.repeated
    monkeypatch.setattr(held_out, "repeated", lambda task, _, *rest: repeated(task, range(1), *rest))
    _, instance, options = simulated("40 workers, 4 of them bad")
    found = lloc_opt.report(instance, **options)
    kinds = {name: one.kind for name, one in found.scale.observers.items() if one.kind != "sound"}
    assert kinds == {0: "guesses", 1: "guesses", 2: "guesses", 3: "reverses"}
    assert (
        headlines(found)
        == "The fit was not checked. 3 of 40 observers are at chance. The answers of 3 are reversed."
    )


def test_each_observer_has_their_own_sensitivity():
    design = PLAIN._replace(observers=3, each=900, gains=(0.5, 1, 1.5), sides="random")
    _, instance, who = experiment(design, np.random.default_rng(0))
    observers = lloc_opt.probit(instance, "natural", observer=who).observers.values()
    for one, d_prime in zip(observers, (5, 10, 15), strict=True):
        assert 0.6 * d_prime < one.interval[0] < d_prime < one.interval[1] < 1.4 * d_prime


def test_a_circle_gets_its_map(tmp_path):
    points, path = shape("circle", 10), tmp_path / "in.csv"
    np.savetxt(path, answers_about(points, 900, 0.05, np.random.default_rng(0)), "%d", ",")
    CliRunner().invoke(main, ["report", str(path), "-o", f"{path}.html", "--table", f"{path}.csv"])
    table = sorted(
        csv.DictReader(path.with_suffix(".csv.csv").read_text().splitlines()), key=lambda row: row["item"]
    )
    assert procrustes(points, [[float(row["map_x"]), float(row["map_y"])] for row in table])[2] < 0.02
    assert list(table[0]) == [
        "item",
        "scale",
        "scale_low",
        "scale_high",
        "d_prime",
        "d_prime_low",
        "d_prime_high",
        "map_x",
        "map_y",
    ]
    assert "The map in two dimensions" in path.with_suffix(".csv.html").read_text()


@pytest.mark.campaign
def test_many_items_get_a_spread_that_more_answers_narrow():
    widths = []
    for count in (6000, 24_000):
        instance, points = lloc_opt.generate("gauss", 150, count, 1 / 12)
        found = lloc_opt.probit(instance)
        assert found.spread_interval[0] < 12 * points.std() < found.spread_interval[1]
        assert "standard deviation" in str(found)
        widths.append(np.ptp(found.spread_interval))
    assert widths[1] < widths[0] / 2

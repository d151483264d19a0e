"""Both kinds of interval hold all that the answers leave open, and only counts are evidence."""

import numpy as np
import pytest
from observers import AWKWARD, USUAL, Design, experiment, simulate, triads
from oracles import SHARED_DATA, needs_public_data
from scipy.stats import norm

import lloc_opt


def ends(found):
    return np.array([found.intervals[label] for label in sorted(found.intervals)])


def test_the_units_of_a_confidence_rating_change_nothing():
    rng = np.random.default_rng(0)
    instance = experiment(Design(triads(7, 2), 0.15), rng)[1]
    ratings = rng.integers(1, 6, len(instance))
    first, *others = (
        lloc_opt.report(instance, weights, order="natural", replicates=40)
        for weights in (ratings / 5, ratings, ratings * 20)
    )
    for other in others:
        assert ends(other.scale) == pytest.approx(ends(first.scale))
        assert ends(other.bootstrap) == pytest.approx(ends(first.bootstrap))
        assert other.diagnosis.held_out == first.diagnosis.held_out


@pytest.mark.parametrize("fit", [lloc_opt.probit, lloc_opt.bootstrap])
def test_heavy_weights_add_no_evidence_but_counts_do(fit):
    rng = np.random.default_rng(1)
    instance = experiment(Design(triads(7, 4), 0.2), rng)[1]
    rows, counts = np.unique(experiment(Design(triads(7, 400), 0.2), rng)[1].rows, axis=0, return_counts=True)
    options = {"order": "natural"} | ({} if fit is lloc_opt.probit else {"replicates": 60})
    plain, weighted, counted = (
        np.diff(ends(fit(data, **options))).mean()
        for data in (
            instance,
            instance.reweighted(1000 / rng.uniform(0.4, 3, len(instance))),
            lloc_opt.Instance.from_rows(rows).repeated(counts),
        )
    )
    assert 0.8 * plain < weighted < 2 * plain
    assert counted < 0.8 * plain


@pytest.mark.campaign
def test_the_bootstrap_covers_the_items_of_a_plateau():
    covered = simulate(AWKWARD["plateaus"], "bootstrap", 8, np.random.default_rng(2)).covered
    assert covered.sum(axis=0).min() >= 7


@pytest.mark.campaign
@pytest.mark.parametrize("name", [*AWKWARD, "165 triads, no noise", "6 observers, 120 triads each"])
def test_the_probit_intervals_cover_every_item(name):
    found = simulate((USUAL | AWKWARD)[name], "probit", 20, np.random.default_rng(3))
    assert found.covered.mean() >= 0.9
    assert found.covered.sum(axis=0).min() >= 16
    assert np.median(found.width) < 0.6


def test_many_repeats_of_answers_that_the_model_misses_do_not_narrow_the_intervals_for_ever():
    rng, questions, truth = np.random.default_rng(0), triads(9), np.linspace(0, 1, 9) ** 0.7
    a, b, c, d = truth[questions].T
    quirks = rng.normal(0, 0.04, len(questions))
    votes = rng.binomial(10_000, norm.cdf((abs(c - d) - abs(a - b) + quirks) / 0.2))
    rows = np.concatenate([questions, questions[:, [2, 3, 0, 1]]])
    found = lloc_opt.probit(
        lloc_opt.Instance.from_rows(rows).repeated(np.r_[votes, 10_000 - votes]), "natural"
    )
    assert "not exactly right" in found.notes[0]
    assert ((ends(found)[:, 0] <= truth) & (truth <= ends(found)[:, 1])).all()


def test_an_item_that_nothing_holds_may_lie_anywhere_between_its_neighbours():
    truth = np.array([0, 0.1, 0.2, 0.5, 0.8, 0.9, 1])
    questions = triads(7, 30)
    instance = experiment(Design(questions, 0.03, scale=tuple(truth)), np.random.default_rng(0))[1]
    found = lloc_opt.probit(instance.select((questions != 3).all(axis=1)), order="natural")
    low, high = found.intervals[3]
    assert 0 <= low <= found.positions[2] < found.positions[4] <= high <= 1


def test_items_that_nothing_connects_get_the_whole_line():
    found = lloc_opt.probit([*lloc_opt.generate("gauss", 6)[0].label_rows(), *[("x", "y", "z")] * 50])
    assert all(found.intervals[item][0] <= 0 and found.intervals[item][1] >= 1 for item in "xyz")


def test_a_bootstrap_interval_holds_the_optimum_and_its_range():
    instance = lloc_opt.Instance.from_rows([(1, 0, 4), (3, 4, 0), (2, 1, 4)]).repeated(np.full(3, 1000))
    spans = lloc_opt.ranges(instance, order="natural").in_cell
    found = lloc_opt.bootstrap(instance, order="natural", replicates=39)
    assert np.diff(spans[2]) > 0.5
    for label, (low, high) in found.intervals.items():
        assert low <= spans[label][0] <= found.result.positions[label] <= spans[label][1] <= high


@needs_public_data
def test_the_grey_levels_have_no_interval_narrower_than_their_range():
    path, codes = SHARED_DATA / "as-saved" / "lanl_gray.csv", {"first_closer": 1, "second_closer": 0}
    answers = lloc_opt.read_answers(path, columns="Ls,Lt1,Lt2", answer="R", **codes)
    found = lloc_opt.report(answers, order="natural", replicates=39, proof_limit=0)
    for label, (low, high) in found.bootstrap.intervals.items():
        least, greatest = found.ranges.in_cell[label]
        assert low <= least <= found.result.positions[label] <= greatest <= high

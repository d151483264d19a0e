from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from observers import Design, every_triplet, simulate, triads
from oracles import count_violated, z3_optimum

import lloc_opt
from lloc_opt.analysis.data.alignment import aligned
from lloc_opt.analysis.data.observed import Observed
from lloc_opt.analysis.data.solved import Solved
from lloc_opt.analysis.violations.refit import refit
from lloc_opt.analysis.violations.resampling import bootstrap
from lloc_opt.runtime.run import Run


def width(found):
    return np.mean([high - low for low, high in found.intervals.values()])


@pytest.mark.parametrize("order", ["free", "natural"])
def test_each_replicate_is_the_optimum_of_its_half(order):
    solved = Solved.of(Observed(lloc_opt.generate("gauss", 6, 70, 0.3)[0]), order, Run())
    draw, rng = solved.trials.half, np.random.default_rng(0)
    for starts in [None, np.sort(rng.random((3, 6)))] * 3:
        weights = draw(rng)
        fit, rows = refit(solved, weights, rng, Run(), starts), solved.instance.rows[weights > 0].tolist()
        assert fit.best.proved
        assert 20 < len(rows) < 50
        optimum = z3_optimum(rows, order=range(6) if solved.ordered else None)
        # Opposing rows that cancel may tie, which costs nothing once the tie is broken.
        assert count_violated(rows, fit.positions + 1e-9 * rng.random(6)) == optimum


def test_mirrored_and_rescaled_replicates_are_aligned():
    reference = np.array([0, 0.1, 0.5, 1])
    scales = np.array([5 - 3 * reference, 0.1 * reference, [np.nan, 9, 5, 0]])
    expected = [reference, reference, [np.nan, 0.1, 0.5, 1]]
    np.testing.assert_allclose(aligned(scales, reference, ordered=False), expected, atol=1e-12)


@pytest.mark.parametrize(
    "design", [Design(triads(8, 2), 0.15), Design(every_triplet(6), 0.15, "free"), Design(triads(8), 0.02)]
)
def test_intervals_cover_the_true_scale_without_being_vacuous(design):
    found = simulate(design, "bootstrap", 6, np.random.default_rng(5))
    assert found.covered.mean() >= 0.9
    assert found.width.mean() < 0.5


def test_the_seed_alone_decides_the_replicates():
    instance = lloc_opt.generate("gauss", 20, 2000)[0]
    one, two, other = (
        bootstrap(instance, order="natural", replicates=4, threads=threads, seed=seed).replicates
        for threads, seed in ((1, 0), (2, 0), (1, 1))
    )
    assert (one == two).all()
    assert (one != other).any()


def test_counts_are_resampled_like_repeated_rows():
    instance = lloc_opt.generate("gauss", 6, 60, 0.3)[0]
    repeated = instance.select(np.tile(np.arange(60), 9))
    by_count, by_row, single = (
        width(bootstrap(data, replicates=100))
        for data in (instance.repeated(np.full(60, 9)), repeated, instance)
    )
    assert by_count == pytest.approx(by_row, rel=0.4)
    assert by_count < single


def test_observers_are_kept_or_left_out_whole():
    frame = pd.DataFrame(
        lloc_opt.generate("gauss", 5, 120)[0].label_rows(), columns=["anchor", "near", "far"]
    )
    frame["Participant"] = np.arange(120) % 8
    kept = Observed.of(frame, None, None).trials.half(np.random.default_rng(0)).reshape(15, 8)
    assert (kept == kept[0]).all()
    assert 0 < kept[0].sum() < 8
    assert bootstrap(frame, replicates=1).unit == "observer"
    assert bootstrap(frame, observer="none", replicates=1).unit == "answer"
    few = bootstrap(frame, observer=np.arange(120) % 3, replicates=1)
    assert few.unit == "answer"
    assert "3 observers are too few" in few.notes[0]


def test_a_trial_is_kept_or_held_out_whole():
    instance = lloc_opt.generate("gauss", 6, 60)[0].repeated(np.repeat(np.arange(1, 21), 3))
    trials = Observed(replace(instance, trials=np.repeat(np.arange(20)[::-1], 3))).trials
    folds = [trials.fold(number, seed=1) for number in range(10)]
    assert (sum(folds) == instance.counts).all()
    for counts in (*folds, trials.half(np.random.default_rng(0))):
        assert 0 < counts.sum() < instance.counts.sum()
        assert not np.ptp(counts.reshape(20, 3), axis=1).any()


def test_a_preference_for_processes_changes_nothing():
    instance = lloc_opt.generate("gauss", 20, 2000)[0]
    options = {"order": "natural", "replicates": 2, "threads": 2}
    with joblib.parallel_config(prefer="processes"):
        found = bootstrap(instance, **options)
    assert (found.replicates == bootstrap(instance, **options).replicates).all()


def test_no_interval_is_made_up():
    instance = lloc_opt.generate("gauss", 5)[0]
    found = bootstrap(replace(instance, labels=(*instance.labels, "unasked")), replicates=50)
    assert np.isnan(found.intervals["unasked"]).all()
    assert np.isfinite(found.intervals[0]).all()
    assert np.isnan(width(bootstrap(instance, replicates=38)))
    stopped = bootstrap(instance, time_limit=0)
    assert stopped.replicates.shape == (0, 5)
    assert "Only 0 of 1,000" in stopped.notes[0]


@pytest.mark.parametrize(
    "options",
    [{"replicates": 0}, {"replicates": 10**9}, {"level": 95}, {"observer": "who"}, {"observer": [1, 2]}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(lloc_opt.InputError):
        bootstrap([("a", "b", "c")], **options)

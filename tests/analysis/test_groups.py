from dataclasses import replace

import numpy as np
import pytest
from observers import Design, every_triplet, experiment, triads
from oracles import z3_optimum
from scipy import stats

import lloc_opt
from lloc_opt.analysis import permutation
from lloc_opt.analysis.observed import Observed
from lloc_opt.analysis.solved import Solved
from lloc_opt.runtime.run import Run


@pytest.fixture(autouse=True)
def few_permutations(monkeypatch):
    monkeypatch.setattr(permutation, "PERMUTATIONS", 39)


def study(exponents, seed=0, questions=None):
    """The rows of an observer for each exponent, and each row's observer."""
    rng, questions = np.random.default_rng(seed), triads(6, 4) if questions is None else questions
    designs = [Design(questions, 0.1, scale=tuple(np.linspace(0, 1, 6) ** power)) for power in exponents]
    rows = np.concatenate([experiment(design, rng)[1].rows for design in designs])
    return rows, np.arange(len(rows)) // len(questions)


def difference(rows, groups, observer=None, seed=0):
    pooled = Solved.of(Observed.of(rows, None, observer), "natural", Run())
    return permutation.permutation_test(pooled, groups, Run(seed=seed), lambda _: None)


def test_different_scales_differ_and_the_statistic_is_the_sum_of_the_optima():
    rows, who = study([0.5, 2])
    found = difference(rows, who)
    assert (found.p_value, found.proved, found.shuffled) == (1 / 40, True, "answers to the same question")
    optima = sum(z3_optimum(rows[who == group].tolist(), order=range(6)) for group in (0, 1))
    assert found.violated == optima / len(rows) < found.violated_if_shuffled


def test_equal_scales_seldom_differ():
    p_values = np.array([difference(*study([0.7, 0.7], seed), seed=seed).p_value for seed in range(12)])
    assert (p_values <= 0.05).sum() <= 2
    assert np.median(p_values) > 0.25


def test_conditions_with_their_own_observers_are_compared_by_observer():
    rows, who = study([0.4, 0.4, 0.4, 2.5, 0.4, 2.5, 2.5, 2.5])
    found = difference(rows, who // 4, observer=who)
    assert found.shuffled == "observers"
    assert found.p_value > 0.1
    assert difference(rows, who // 4).p_value == 1 / 40


def test_the_mean_has_the_t_interval_of_the_observers():
    rows, who = study([0.5, 0.7, 1, 1.2, 1.5, 2])
    found = lloc_opt.report(rows, order="natural", by=who)
    alone = [lloc_opt.probit(rows[who == group], "natural").positions[2] for group in range(6)]
    assert [group.scale.positions[2] for group in found.groups.values()] == pytest.approx(alone, abs=1e-4)
    assert found.mean.intervals[2] == pytest.approx(
        stats.ttest_1samp(alone, 0).confidence_interval(), abs=1e-3
    )
    assert len(found.to_frame()) == 7 * 6


def test_in_free_order_every_group_faces_the_same_way():
    rows, who = study([0.8, 1, 1.2], questions=every_triplet(6))
    found = lloc_opt.report(np.array([3, 0, 1, 4, 5, 2])[rows], by=who)
    for group in found.groups.values():
        assert group.scale.positions == pytest.approx(found.mean.positions, abs=0.2)


def test_an_observer_with_few_answers_is_not_called_a_guesser():
    rows, who = study([1.3, 1.3, 1.3], questions=every_triplet(6))
    kept = (who < 2) | (np.arange(len(rows)) % 12 == 0)
    found = lloc_opt.report(rows[kept], by=who[kept], observer=who[kept])
    assert (found.groups[2].held_out.beats_chance, found.guessers) == (False, ())


def test_scales_with_different_ends_have_no_mean():
    rows, who = study([1, 1])
    found = lloc_opt.report(rows + who[:, None], order="natural", by=who)
    assert found.mean is None
    assert "no mean" in found.notes[-1]
    found.figure()


def test_groups_keep_their_counts_and_trials():
    rows, who = study([0.7, 0.7], questions=triads(6, 12))
    instance = lloc_opt.Instance.from_rows(rows).repeated(np.where(who, 30, 1))
    found = lloc_opt.report(replace(instance, trials=np.arange(len(rows)) // 2), order="natural", by=who)
    few, many = (np.ptp(group.scale.intervals[3]) for group in found.groups.values())
    assert many < few / 2

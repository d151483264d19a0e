from dataclasses import replace

import numpy as np
import pytest
from observers import PLAIN, Design, conditions, every_triplet, experiment, triads
from scipy import stats

import lloc_opt
from lloc_opt.analysis.model.comparison import sensitivity_difference, shape_difference


def study(exponents, seed=0, questions=None):
    """The rows of an observer for each exponent, and each row's observer."""
    rng, questions = np.random.default_rng(seed), triads(6, 4) if questions is None else questions
    designs = [Design(questions, 0.1, scale=tuple(np.linspace(0, 1, 6) ** power)) for power in exponents]
    rows = np.concatenate([experiment(design, rng)[1].rows for design in designs])
    return rows, np.arange(len(rows)) // len(questions)


def differences(instance, groups, observer=None):
    scales = {}
    for group in np.unique(groups).tolist():
        own = groups == group
        scales[group] = lloc_opt.probit(
            instance.select(own), "natural", observer=None if observer is None else observer[own]
        )
    return shape_difference(scales, True, 0), sensitivity_difference(scales, 0)


def test_shape_and_sensitivity_are_told_apart_and_their_sizes_are_covered():
    rng, steps = np.random.default_rng(0), np.linspace(0, 1, 12)
    instance, group, _ = conditions([PLAIN._replace(noise=1 / 12), PLAIN._replace(noise=1 / 4)], rng)
    found = lloc_opt.report(instance, order="natural", by=group)
    assert found.sensitivity.p_value < 0.001 < 0.05 < found.difference.p_value
    assert (found.sensitivity.groups, found.sensitivity.unit) == ((0, 1), "answer")
    assert 0 < found.sensitivity.interval[0] < 8 < found.sensitivity.interval[1]
    shape, sensitivity = differences(*conditions([PLAIN, PLAIN._replace(scale=tuple(steps**1.2))], rng)[:2])
    assert shape.p_value < 0.001 < 0.05 < sensitivity.p_value
    assert 0 < shape.interval[0] < (steps**0.6 - steps**1.2)[shape.item] < shape.interval[1]


@pytest.mark.campaign
@pytest.mark.parametrize("noises", [(0.1, 0.1), (0.05, 0.4)])
def test_equal_shapes_seldom_differ_whatever_the_noise(noises):
    rng = np.random.default_rng(1)
    designs = [PLAIN._replace(each=each, noise=noise) for each, noise in zip((400, 60), noises, strict=True)]
    p_values = np.array([differences(*conditions(designs, rng)[:2])[0].p_value for _ in range(20)])
    assert (p_values <= 0.05).sum() <= 2
    assert np.median(p_values) > 0.25


def test_conditions_with_their_own_observers_are_compared_by_observer():
    rows, who = study([0.4, 0.4, 0.4, 2.5, 0.4, 2.5, 2.5, 2.5])
    instance = lloc_opt.Instance.from_rows(rows)
    found = differences(instance, who // 4, who)[0]
    assert (found.unit, found.is_paired) == ("observer", False)
    assert found.p_value > 0.1 > 0.01 > differences(instance, who // 4)[0].p_value


def test_observers_who_did_both_conditions_are_compared_with_themselves():
    exponents = np.geomspace(0.6, 1.5, 8)
    rows, cell = study([*exponents, *(1.2 * exponents)], questions=triads(6, 15))
    paired, apart = (
        differences(lloc_opt.Instance.from_rows(rows), cell // 8, who)[0] for who in (cell % 8, cell)
    )
    assert paired.is_paired
    assert paired.p_value < 0.05 < apart.p_value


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

from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
import z3

from lloc_opt import InputError
from lloc_opt.geometry.forms import chain, forms_in_order
from lloc_opt.geometry.ranges import PinnedCell
from lloc_opt.runtime.run import Run
from lloc_opt.studies import all_triplets, embed, exact_ranges, is_weakly_isotonic


def z3_allows(x, condition):
    """Whether some weakly isotonic y with the ends pinned meets the condition, from the definition."""
    y = [z3.FreshReal() for _ in x]
    solver = z3.Solver()
    solver.add(y[x.index(min(x))] == 0, y[x.index(max(x))] == 1, condition(y))
    for a, b, c in permutations(range(len(x)), 3):
        solver.add((z3.Abs(y[a] - y[b]) < z3.Abs(y[a] - y[c])) == (abs(x[a] - x[b]) < abs(x[a] - x[c])))
    return solver.check() == z3.sat


@pytest.mark.parametrize("x", [[7, 0, 3, 20, 9], [4, 0, 2, 11, 5], [1, 9, 1, 4, 30], [3, 1, 9, 27]])
def test_ranges_are_reached_and_never_passed(x):
    ranges, slack = exact_ranges(x), Fraction(1, 10**8)
    for i, (lower, upper) in enumerate(
        zip(map(Fraction, ranges.lower), map(Fraction, ranges.upper), strict=True)
    ):
        assert not z3_allows(x, lambda y: z3.Or(y[i] < lower - slack, y[i] > upper + slack))  # noqa: B023
        assert z3_allows(x, lambda y: y[i] < lower + slack)  # noqa: B023
        assert z3_allows(x, lambda y: y[i] > upper - slack)  # noqa: B023


@pytest.mark.parametrize("x", [range(12), np.linspace(0, 1, 11), [0.1, 0.2, 0.3], [5, 2]])
def test_evenly_spaced_points_cannot_move(x):
    assert exact_ranges(x).radius < 1e-9


def test_the_radius_is_attained_in_the_limit_and_covers_every_sample():
    x = np.random.default_rng(0).random(30)
    ranges = exact_ranges(x)
    assert abs(ranges.farthest - ranges.points).max() == pytest.approx(ranges.radius, abs=1e-9)
    assert is_weakly_isotonic(x, 0.999 * ranges.farthest + 0.001 * ranges.points)
    for seed in range(10):
        y = embed(all_triplets(x), 1, seed).points[:, 0]
        y = (y - y[x.argmin()]) / (y[x.argmax()] - y[x.argmin()])
        assert ((ranges.lower <= y) & (y <= ranges.upper)).all()


def test_every_bound_is_reached_by_a_limit_of_isotonic_placements():
    x = np.random.default_rng(1).random(40)
    x = (x - x.min()) / np.ptp(x)
    rows = all_triplets(x)[:, [0, 1, 0, 2]]
    forms = np.concatenate([chain(np.argsort(x)), forms_in_order(rows, x)])
    cell, ranges = PinnedCell(forms, 40, (x.argmin(), x.argmax()), Run()), exact_ranges(x)
    for item in range(40):
        for side, bound in (-1, ranges.lower[item]), (1, ranges.upper[item]):
            point = cell.extreme(item, side).point
            assert point[item] == pytest.approx(bound, abs=1e-9)
            assert is_weakly_isotonic(x, 0.99 * point + 0.01 * x)


def test_gaps_beyond_double_precision():
    ranges = exact_ranges([3**i for i in range(50)])
    assert ranges.upper[1:] == pytest.approx(2.0 ** np.arange(-48, 1), abs=1e-9)


@pytest.mark.parametrize("x", [[1], [2, 2, 2], [[0, 1], [1, 0]], range(501)])
def test_sets_with_no_radius_are_refused(x):
    with pytest.raises(InputError):
        exact_ranges(x)

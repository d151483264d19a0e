import math
from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest

from lloc_opt import InputError
from lloc_opt.runtime.run import Stopped
from lloc_opt.studies import hausdorff_to_cube, largest_isosceles_free, smallest_hole

# The sizes reported elsewhere.
LARGEST = {1: 1, 2: 2, 3: 4, 4: 6, 5: 7, 6: 9, 7: 10, 8: 13, 9: 16, 10: 18, 16: 28}


def is_clear(points, margin=0):
    for (ax, ay), (bx, by), (cx, cy) in permutations(points, 3):
        along = (ax - Fraction(bx + cx, 2)) * (cx - bx) + (ay - Fraction(by + cy, 2)) * (cy - by)
        if along**2 <= margin**2 * ((cx - bx) ** 2 + (cy - by) ** 2):
            return False
    return True


def assert_valid(result):
    assert len(set(map(tuple, result.points))) == result.size <= result.upper_bound
    assert all(0 <= coordinate < result.side for point in result.points for coordinate in point)
    assert is_clear(result.points)


def maximal_sets(chosen, rest, margin):
    """Every maximal set, among others."""
    rest = [cell for cell in rest if is_clear([*chosen, cell], margin)]
    if not rest:
        yield chosen
    for place, cell in enumerate(rest):
        yield from maximal_sets([*chosen, cell], rest[place + 1 :], margin)


@pytest.mark.parametrize("side", range(1, 9))
@pytest.mark.campaign
def test_published_sizes_are_proved(side):
    result = largest_isosceles_free(side, time_limit=None)
    assert (result.status, result.size, result.upper_bound) == ("optimal", LARGEST[side], LARGEST[side])
    assert_valid(result)


@pytest.mark.parametrize("side", [10, 16])
@pytest.mark.campaign
def test_published_sizes_are_found_with_a_valid_bound(side):
    def stop_once_found(progress):
        assert progress.bound >= LARGEST[side]
        if progress.best >= LARGEST[side]:
            raise Stopped

    result = largest_isosceles_free(side, on_progress=stop_once_found)
    assert (result.status, result.size) == ("feasible", LARGEST[side])
    assert_valid(result)


@pytest.mark.parametrize(("side", "beta"), [(2, "0"), (3, "0"), (3, "0.25"), (4, "0"), (4, "0.1"), (4, "1")])
@pytest.mark.campaign
def test_the_smallest_hole_matches_brute_force(side, beta):
    margin = Fraction(beta) * (side - 1)
    candidates = maximal_sets([], list(product(range(side), repeat=2)), margin)
    least = min(hausdorff_to_cube(np.array(points) / (side - 1)) for points in candidates)
    result = smallest_hole(side, float(beta))
    assert result.status == "optimal"
    assert result.lower_bound == result.hole == pytest.approx(least)
    assert hausdorff_to_cube(np.array(result.points) / (side - 1)) == pytest.approx(least)
    assert is_clear(result.points, margin)


def test_with_no_time_the_answers_are_valid_and_unproved():
    grid, hole = largest_isosceles_free(8, time_limit=0), smallest_hole(8, time_limit=0)
    assert_valid(grid)
    assert {(each.status, each.stopped_by) for each in (grid, hole)} == {("feasible", "time_limit")}
    assert grid.upper_bound >= 13
    assert hole.lower_bound < smallest_hole(8).hole < hole.hole


@pytest.mark.parametrize(("side", "beta"), [(1, 0), (17, 0), (4, -0.1), (4, math.nan), (4, "0.1")])
def test_bad_grids_are_refused(side, beta):
    with pytest.raises(InputError):
        smallest_hole(side, beta)

"""Is a cell empty? Floats search for the answer, and integers confirm it."""

from dataclasses import dataclass

import numpy as np

from lloc_opt.geometry import simplex
from lloc_opt.geometry.exact_simplex import solve_exactly
from lloc_opt.geometry.forms import form_values, left_of
from lloc_opt.problem.arrays import Ints, Positions, as_positions
from lloc_opt.runtime.run import Run

_WORK_PER_CALL = 20_000_000
_PIVOTS_PER_ITEM = 200


@dataclass(frozen=True, eq=False)
class Ray:
    """These forms, times these positive integers, add up to zero: they cannot all be positive."""

    rows: Ints
    multipliers: Positions


def find_point(forms: Ints, num_items: int, run: Run) -> Positions | Ray:
    """Integer positions that make every form positive, or the proof that there are none.

    Memory is quadratic in the items, and time about cubic.
    """
    answer = _in_floats(forms, num_items, run)
    return _in_integers(forms, num_items, run) if answer is None else answer


def _in_floats(forms: Ints, num_items: int, run: Run) -> Positions | Ray | None:
    # Item 0 of this system is an origin that all items lie right of. No ray can use those rows.
    origin_rows = left_of(np.zeros(num_items, np.int64), np.arange(1, num_items + 1))
    system = np.concatenate([origin_rows, forms + 1])
    floors = np.concatenate([np.zeros(num_items), np.ones(len(forms))])
    tableau = simplex.star_tableau(floors[:num_items])
    pivots = 1 + _WORK_PER_CALL // (4 * len(system) + num_items**2)
    pivots = min(pivots, _PIVOTS_PER_ITEM * num_items)
    for _ in range(0, _PIVOTS_PER_ITEM * num_items, pivots):
        run.check()
        outcome = simplex.pivot_until_decided(system, floors, tableau, pivots)
        if outcome == simplex.FEASIBLE:
            if not abs(tableau.point).max() < 2.0**55:
                return None
            # A margin of 4 survives the rounding of four terms.
            point = np.rint(4 * tableau.point[1:]).astype(np.int64)
            return point if (form_values(forms, point) > 0).all() else None
        if outcome != simplex.OUT_OF_PIVOTS:
            rows, multipliers = np.empty((2, num_items + 1), np.int64)
            if length := simplex.integer_ray(system, outcome, tableau, rows, multipliers):
                return Ray(rows[:length] - num_items, multipliers[:length])
            support = np.append(tableau.basis[tableau.ray > 0], outcome) - num_items
            return _ray_among(forms, support[support >= 0], run)
    return None


def _ray_among(forms: Ints, support: Ints, run: Run) -> Ray | None:
    items, renumbered = np.unique(forms[support].ravel(), return_inverse=True)
    answer = _in_integers(renumbered.reshape(-1, 4), len(items), run)
    return Ray(support[answer.rows], answer.multipliers) if isinstance(answer, Ray) else None


def _in_integers(forms: Ints, num_items: int, run: Run) -> Positions | Ray:
    answer = solve_exactly(forms, num_items, run)
    if isinstance(answer, dict):
        return Ray(np.array(list(answer), np.int64), as_positions(list(answer.values())))
    return as_positions(answer)

"""Is a cell empty? Floats search for a point in it or for a Farkas ray, and integers confirm either."""

from dataclasses import dataclass

import numpy as np

from lloc_opt.geometry import simplex
from lloc_opt.geometry.exact_simplex import solve_exactly
from lloc_opt.geometry.forms import form_values
from lloc_opt.geometry.short_rays import new_finder, shorten
from lloc_opt.problem.arrays import Ints, Positions, as_positions
from lloc_opt.runtime.run import Run

# The tableau is dense in the items: memory is quadratic in them, and time about cubic.
MAX_ITEMS = 4000

_WORK_PER_CALL = 50_000_000
_PIVOTS_PER_ITEM = 200


@dataclass(frozen=True, eq=False)
class Ray:
    """These forms, times these positive integers, add up to zero: they cannot all be positive."""

    rows: Ints
    multipliers: Positions


def find_point(forms: Ints, num_items: int, run: Run) -> Positions | Ray:
    """Integer positions that make every form positive, or the proof that there are none."""
    answer = point_or_rays(forms, num_items, run)
    return answer[0] if isinstance(answer, list) else answer


def point_or_rays(
    forms: Ints, num_items: int, run: Run, most: int = 1, short: bool = False
) -> Positions | list[Ray]:
    """The same with up to `most` proofs. The simplex's own have about as many forms as there are items."""
    # Item 0 of this system is an origin that all items lie right of. No ray can use those rows.
    system, floors = np.zeros((num_items + len(forms), 4), np.int64), np.ones(num_items + len(forms))
    system[:num_items, 0], system[num_items:], floors[:num_items] = np.arange(1, num_items + 1), forms + 1, 0
    tableau = simplex.start_tableau(floors[:num_items], False)
    pivots = min(1 + _WORK_PER_CALL // (4 * len(system) + num_items**2), _PIVOTS_PER_ITEM * num_items)
    rays: list[Ray] = []
    for _ in range(most + _PIVOTS_PER_ITEM * num_items // pivots):
        run.check()
        blocked = simplex.pivot_until_decided(system, floors, tableau, pivots)
        # Rounding can keep the simplex busy with a point that is good enough already.
        if blocked < 0 and not rays and abs(tableau.point).max() < 2.0**55:
            point = np.rint(4 * tableau.point[1:]).astype(np.int64)  # A margin of 4 survives the rounding.
            if (form_values(forms, point) > 0).all():
                return point
        if blocked == simplex.OUT_OF_PIVOTS:
            continue
        if blocked == simplex.FEASIBLE:
            break
        support = np.append(tableau.basis[tableau.ray > 0], blocked) - num_items
        ray = _shortened(forms, num_items, support[support >= 0]) if short else None
        if not (ray := ray or _confirmed(system, blocked, tableau) or _ray_among(forms, support, run)):
            break
        rays.append(ray)
        if len(rays) == most:
            break
        floors[blocked] = -np.inf
    answer = rays or _in_integers(forms, num_items, run)
    return [answer] if isinstance(answer, Ray) else answer


def _confirmed(system: Ints, blocked: int, tableau: simplex.Tableau) -> Ray | None:
    rows, multipliers = np.empty((2, len(tableau.point)), np.int64)
    length = simplex.integer_ray(system, blocked, tableau, rows, multipliers)
    return Ray(rows[:length] - len(tableau.basis), multipliers[:length]) if length else None


def _shortened(forms: Ints, num_items: int, support: Ints) -> Ray | None:
    finder, items = new_finder(num_items, len(forms), ordered=False, seed=0), np.unique(forms[support])
    finder.forms[:], finder.items[: len(items)] = forms, np.roll(items, support[-1])
    length = shorten(finder, len(forms), len(items))
    return Ray(finder.ray[:length], finder.multipliers[:length]) if length else None


def _ray_among(forms: Ints, support: Ints, run: Run) -> Ray | None:
    support = support[support >= 0]
    items, renumbered = np.unique(forms[support].ravel(), return_inverse=True)
    answer = _in_integers(renumbered.reshape(-1, 4), len(items), run)
    return Ray(support[answer.rows], answer.multipliers) if isinstance(answer, Ray) else None


def _in_integers(forms: Ints, num_items: int, run: Run) -> Positions | Ray:
    answer = solve_exactly(forms, num_items, run)
    if isinstance(answer, dict):
        return Ray(np.array(list(answer), np.int64), as_positions(list(answer.values())))
    return as_positions(answer)

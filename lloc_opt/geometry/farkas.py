"""Is a cell empty? Floats search for a point in it or for a Farkas ray, and integers confirm either."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from lloc_opt.geometry import simplex
from lloc_opt.geometry.exact_simplex import solve_exactly
from lloc_opt.geometry.forms import chain, form_values
from lloc_opt.geometry.short_rays import Finder, new_finder, shorten
from lloc_opt.problem.arrays import MACHINE_LIMIT, Ints, Positions, as_positions
from lloc_opt.runtime.run import Run

# The tableau is dense in the items: memory is quadratic in them, and time about cubic.
MAX_ITEMS = 4000

_WORK_PER_CALL = 50_000_000
_PIVOTS_PER_ITEM = 200
_FINEST_VERTEX = 2.0**50


@dataclass(frozen=True, eq=False)
class Ray:
    """These forms, times these positive integers, add up to zero: they cannot all be positive.

    Under a margin they add up to at most a multiple of the line's length, and their margins to more.
    """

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
    pivots = _pivots_per_call(len(system), num_items)
    rays: list[Ray] = []
    finder, num_tries = None, 0
    for _ in range(most + _PIVOTS_PER_ITEM * num_items // pivots):
        run.check()
        blocked = simplex.pivot_until_decided(system, floors, tableau, pivots)
        # Rounding can keep the simplex busy with a point that is good enough already.
        if blocked < 0 and not num_tries and abs(tableau.point).max() < 2.0**55:
            point = np.rint(4 * tableau.point[1:]).astype(np.int64)  # A margin of 4 survives the rounding.
            if (form_values(forms, point) > 0).all():
                return point
        if blocked == simplex.OUT_OF_PIVOTS:
            continue
        if blocked == simplex.FEASIBLE:
            break
        support = np.append(tableau.basis[tableau.ray > 0], blocked) - num_items
        support = support[support >= 0]
        ray = _shortened(finder := finder or _finder_for(forms, num_items), support) if short else None
        if ray := ray or _confirmed(system, blocked, tableau):
            rays.append(ray)
        if (num_tries := num_tries + 1) == most:
            break
        floors[blocked] = -np.inf
    answer = rays or (num_tries and _ray_among(forms, support, run)) or _in_integers(forms, num_items, run)
    return [answer] if isinstance(answer, Ray) else answer


def widest_point(forms: Ints, num_items: int, run: Run, margin: Fraction = Fraction(0)) -> Positions | Ray:
    """Rising integers at which the least form is the largest share of the line, if that reaches `margin`.

    Neighbours may coincide. The share is exact, but it is the largest only as far as floats can tell.
    """
    # Find the shortest line on which each form is at least 1. If that is too long, the last row asks for a
    # shorter one still, and its ray is the proof.
    num_gaps = num_items - 1
    system = np.concatenate([chain(np.arange(num_items)), forms, [[0, 0, 0, num_gaps]]])
    floors = np.ones(len(system))
    floors[:num_gaps], floors[-1] = 0, -np.inf
    tableau = simplex.start_tableau(floors[:num_gaps], True)
    tableau.prices[:] = 1 + 1e-9 * tableau.prices  # Equal, but for what keeps the pivots from cycling.
    pivots = _pivots_per_call(len(system), num_items)
    for _ in range(2 + _PIVOTS_PER_ITEM * num_items // pivots):
        run.check()
        blocked = simplex.pivot_until_decided(system, floors, tableau, pivots)
        if blocked == simplex.FEASIBLE and floors[-1] == -np.inf:
            if (point := _vertex_with(margin, forms, tableau)) is not None:
                return point
            floors[-1] = -(1 - 1e-6) * tableau.point[-1]
        elif blocked != simplex.OUT_OF_PIVOTS:
            break
    rows, multipliers = np.empty((2, num_items), np.int64)
    length = simplex.integer_ray(system, blocked, tableau, rows, multipliers) if blocked >= 0 else 0
    ray = dict(zip(rows[:length].tolist(), multipliers[:length].tolist(), strict=True))
    return _beyond_the_line(ray, num_gaps, len(forms), margin) or _widest_in_integers(
        system, num_gaps, margin, run
    )


def _pivots_per_call(num_rows: int, num_items: int) -> int:
    return min(1 + _WORK_PER_CALL // (4 * num_rows + num_items**2), _PIVOTS_PER_ITEM * num_items)


def _vertex_with(margin: Fraction, forms: Ints, tableau: simplex.Tableau) -> Ints | None:
    """The tableau's point in integers, if it has the margin. The basis's determinant makes a vertex whole."""
    finest = _FINEST_VERTEX / max(1.0, tableau.point[-1])
    determinant = np.rint(np.exp(min(-np.linalg.slogdet(tableau.edges[1:])[1], 100.0)))
    if not finest >= 1:
        return None
    point = np.maximum.accumulate(np.rint(tableau.point * min(determinant, finest)).astype(np.int64))
    least = int(form_values(forms, point).min(initial=MACHINE_LIMIT))
    holds = least > 0 and least >= margin * int(point[-1] - point[0])
    return point // max(1, np.gcd.reduce(point)) if holds else None


def _widest_in_integers(system: Ints, num_gaps: int, margin: Fraction, run: Run) -> Positions | Ray:
    num_forms = len(system) - num_gaps - 1
    floors = [0] * num_gaps + [margin.numerator or 1] * num_forms + [-margin.denominator] * (margin > 0)
    # The exact simplex makes its first item least, so it gets the items from right to left.
    answer = solve_exactly(num_gaps - system[: len(floors)], num_gaps + 1, run, np.array(floors, object))
    if not isinstance(answer, dict):
        return as_positions(answer[::-1])
    ray = _beyond_the_line(answer, num_gaps, num_forms, margin)
    assert ray
    return ray


def _beyond_the_line(ray: dict[int, int], num_gaps: int, num_forms: int, margin: Fraction) -> Ray | None:
    """The ray's forms if they need more than the line, given multipliers for the gaps, forms and line."""
    own = {row - num_gaps: times for row, times in ray.items() if 0 <= row - num_gaps < num_forms}
    lines = ray.get(num_gaps + num_forms, 0)
    if not own or (lines and margin * sum(own.values()) <= lines):
        return None
    return Ray(np.array(list(own), np.int64), as_positions(list(own.values())))


def _confirmed(system: Ints, blocked: int, tableau: simplex.Tableau) -> Ray | None:
    rows, multipliers = np.empty((2, len(tableau.point)), np.int64)
    length = simplex.integer_ray(system, blocked, tableau, rows, multipliers)
    return Ray(rows[:length] - len(tableau.basis), multipliers[:length]) if length else None


def _finder_for(forms: Ints, num_items: int) -> Finder:
    finder = new_finder(num_items, len(forms), ordered=False, seed=0)
    finder.forms[:] = forms
    return finder


def _shortened(finder: Finder, support: Ints) -> Ray | None:
    items = sorted(set(finder.forms[support].ravel().tolist()))
    first = support[-1] % len(items)  # Rays differ more if their items are not dropped in one order.
    finder.items[: len(items)] = items[first:] + items[:first]
    length = shorten(finder, len(finder.forms), len(items))
    return Ray(finder.ray[:length].copy(), finder.multipliers[:length].copy()) if length else None


def _ray_among(forms: Ints, support: Ints, run: Run) -> Ray | None:
    items, renumbered = np.unique(forms[support].ravel(), return_inverse=True)
    answer = _in_integers(renumbered.reshape(-1, 4), len(items), run)
    return Ray(support[answer.rows], answer.multipliers) if isinstance(answer, Ray) else None


def _in_integers(forms: Ints, num_items: int, run: Run) -> Positions | Ray:
    answer = solve_exactly(forms, num_items, run)
    if isinstance(answer, dict):
        return Ray(np.array(list(answer), np.int64), as_positions(list(answer.values())))
    return as_positions(answer)

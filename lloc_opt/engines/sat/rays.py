"""Short Farkas rays. The simplex's own has about as many forms as items, and excludes few other models."""

import numpy as np

from lloc_opt.geometry.feasibility import Ray, find_point
from lloc_opt.geometry.forms import form_values
from lloc_opt.geometry.simplex import OUT_OF_PIVOTS, integer_ray, pivot_until_decided, star_tableau
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.runtime.jit import kernel
from lloc_opt.runtime.run import Run

# The tableau is dense in the items.
MAX_ITEMS = 4000

_RAYS = 3
_PIVOTS_PER_ITEM = 100
_FAILED_DROPS = 6
_WORK_PER_CALL = 100_000_000


def point_or_rays(forms: Ints, num_items: int, run: Run) -> Positions | list[Ray]:
    """Integer positions that make every form positive, or at least one proof that there are none."""
    # Item 0 of this system is an origin that all items lie right of. No ray can use those rows.
    system = np.zeros((num_items + len(forms), 4), np.int64)
    system[:num_items, 0], system[num_items:] = np.arange(1, num_items + 1), forms + 1
    floors = np.ones(len(system))
    floors[:num_items] = 0
    tableau = star_tableau(floors[:num_items])
    pivots = min(1 + _WORK_PER_CALL // (4 * len(system) + num_items**2), _PIVOTS_PER_ITEM * num_items)
    rays: list[Ray] = []
    for attempt in range(_RAYS):
        for _ in range(0, _PIVOTS_PER_ITEM * num_items, pivots):
            run.check()
            blocked = pivot_until_decided(system, floors, tableau, pivots)
            # Rounding can keep the simplex busy with a point that is good enough already.
            if blocked < 0 and not attempt and abs(tableau.point).max() < 2.0**55:
                point = np.rint(4 * tableau.point[1:]).astype(np.int64)
                if (form_values(forms, point) > 0).all():
                    return point
            if blocked != OUT_OF_PIVOTS:
                break
        if blocked < 0:
            break
        rows, multipliers = np.empty((2, num_items + 1), np.int64)
        support = np.append(tableau.basis[tableau.ray > 0], blocked)
        length = _on_fewer_items(system, num_items, support, rows, multipliers)
        if length := length or integer_ray(system, blocked, tableau, rows, multipliers):
            rays.append(Ray(rows[:length] - num_items, multipliers[:length]))
        floors[blocked] = -np.inf
    if rays:
        return rays
    answer = find_point(forms, num_items, run)
    return [answer] if isinstance(answer, Ray) else answer


@kernel
def _on_fewer_items(system: Ints, num_items: int, support: Ints, rows: Ints, multipliers: Ints) -> int:
    """Drop items of a ray while the forms on the rest hold another. Writes that one and returns its length.

    Returns 0 if no item can go, or if the multipliers do not cancel the forms exactly.
    """
    # For each item of the ray, its number in the smaller system; 0 for the others.
    local = np.zeros(num_items + 1, np.int64)
    for row in support:
        for term in range(4):
            local[system[row, term]] = 1
    smaller, sources = np.zeros((len(system), 4), np.int64), np.empty(len(system), np.int64)
    floors = np.empty(len(system))
    length = failures = work = 0
    for step in range(num_items):
        dropped = 1 + (support[-1] + step) % num_items
        if not local[dropped]:
            continue
        local[dropped] = size = 0
        for item in range(1, num_items + 1):
            if local[item]:
                smaller[size, 0], smaller[size, 1], smaller[size, 2], smaller[size, 3] = size + 1, 0, 0, 0
                floors[size], local[item], size = 0.0, size + 1, size + 1
        count = size
        for row in range(num_items, len(system)):
            p, q, r, s = (
                local[system[row, 0]],
                local[system[row, 1]],
                local[system[row, 2]],
                local[system[row, 3]],
            )
            if p and q and r and s:
                smaller[count, 0], smaller[count, 1], smaller[count, 2], smaller[count, 3] = p, q, r, s
                floors[count], sources[count], count = 1.0, row, count + 1
        work += 4 * len(system) + size * (4 * count + size * size)
        if work > _WORK_PER_CALL:
            break
        tableau = star_tableau(floors[:size])
        blocked = pivot_until_decided(smaller[:count], floors, tableau, 10 * size + 1)
        if blocked < 0:
            local[dropped], failures = 1, failures + 1
            if failures == _FAILED_DROPS:
                break
            continue
        for item in range(num_items + 1):
            local[item] = 0
        for place in range(size + 1):
            row = blocked if place == size else tableau.basis[place] if tableau.ray[place] > 0.0 else -1
            for term in range(4 if row >= size else 0):
                local[system[sources[row], term]] = 1
        length, failures = integer_ray(smaller, blocked, tableau, rows, multipliers), 0
        for entry in range(length):
            rows[entry] = sources[rows[entry]]
    return length

"""A dense dual simplex for systems of forms, in floats.

The form `(p, q, r, s)` is `x[p] + x[q] - x[r] - x[s]`. With so few columns and only four terms a row, a pivot
takes microseconds, and an infeasible system yields its Farkas ray at once.
"""

from typing import NamedTuple

import numpy as np

from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import kernel

FEASIBLE = -1
OUT_OF_PIVOTS = -2

_PIVOT_TOLERANCE = 1e-8
_FEASIBILITY_TOLERANCE = 1e-7
_MAX_MULTIPLIER = 2**40


class Tableau(NamedTuple):
    """A vertex: the rows `basis` are tight at `point`, and `edges[:, k]` loosens only the k-th of them."""

    basis: Ints
    edges: Floats
    prices: Floats
    point: Floats
    ray: Floats


@kernel
def chain_tableau(floors: Floats) -> Tableau:
    """The start for a system whose row i is `x[i + 1] - x[i] >= floors[i]`."""
    return _tableau(floors, len(floors))


@kernel
def star_tableau(floors: Floats) -> Tableau:
    """The start for a system whose row i is `x[i + 1] - x[0] >= floors[i]`."""
    return _tableau(floors, min(len(floors), 1))


@kernel
def _tableau(floors: Floats, reach: int) -> Tableau:
    """Loosening row k moves `reach` items, from k + 1 on."""
    size = len(floors)
    basis, edges = np.empty(size, np.int64), np.zeros((size + 1, size))
    prices, point = np.zeros(size), np.zeros(size + 1)
    for k in range(size):
        basis[k] = k
        # Prices with no simple ratios keep the pivots from cycling.
        prices[k] = 1 + (k * 0.6180339887498949) % 1
        for item in range(k + 1, min(k + reach, size) + 1):
            edges[item, k] = 1.0
            point[item] += floors[k]
    return Tableau(basis, edges, prices, point, np.zeros(size))


@kernel
def pivot_until_decided(forms: Ints, floors: Floats, tableau: Tableau, max_pivots: int) -> int:
    """Move towards a point where each form is at least its floor.

    Returns FEASIBLE, OUT_OF_PIVOTS, or a row that cannot hold: that row plus `tableau.ray` times the basis
    rows adds up to zero. To go on without that row, set its floor to minus infinity and call again.
    """
    basis, edges, prices, point, slopes = tableau
    size = len(basis)
    for _ in range(max_pivots):
        entering, shortfall = -1, _FEASIBILITY_TOLERANCE
        for row in range(len(forms)):
            p, q, r, s = forms[row, 0], forms[row, 1], forms[row, 2], forms[row, 3]
            missing = floors[row] - (point[p] + point[q] - point[r] - point[s])
            if missing > shortfall:
                entering, shortfall = row, missing
        if entering < 0:
            return FEASIBLE
        p, q, r, s = forms[entering, 0], forms[entering, 1], forms[entering, 2], forms[entering, 3]
        leaving, step = -1, np.inf
        for k in range(size):
            slopes[k] = edges[p, k] + edges[q, k] - edges[r, k] - edges[s, k]
            if slopes[k] > _PIVOT_TOLERANCE and prices[k] < step * slopes[k]:
                leaving, step = k, prices[k] / slopes[k]
        if leaving < 0:
            for k in range(size):
                slopes[k] = -slopes[k] if slopes[k] < -_PIVOT_TOLERANCE else 0.0
            return entering
        for k in range(size):
            prices[k] = max(prices[k] - step * slopes[k], 0.0)
        prices[leaving] = step
        for item in range(len(point)):
            along = edges[item, leaving] / slopes[leaving]
            if along != 0.0:
                point[item] += along * shortfall
                for k in range(size):
                    edges[item, k] -= along * slopes[k]
                edges[item, leaving] = along
        basis[leaving] = entering
    return OUT_OF_PIVOTS


@kernel
def integer_ray(forms: Ints, row: int, tableau: Tableau, rows: Ints, multipliers: Ints) -> int:
    """Write the ray of `row` with positive integer multipliers, and return its length.

    Returns 0 unless those multipliers cancel the forms exactly.
    """
    denominator, length = 1, 1
    for weight in tableau.ray:
        if weight > 0.0:
            denominator *= _denominator(weight * denominator)
            if not 0 < denominator * (1.0 + weight) < _MAX_MULTIPLIER:
                return 0
    rows[0], multipliers[0] = row, denominator
    for k in range(len(tableau.ray)):
        scaled = tableau.ray[k] * denominator + 0.5
        if scaled >= _MAX_MULTIPLIER:
            return 0
        if scaled >= 1.0:
            rows[length], multipliers[length] = tableau.basis[k], int(scaled)
            length += 1
    residue = np.zeros(len(tableau.point), np.int64)
    for entry in range(length):
        for term in range(4):
            residue[forms[rows[entry], term]] += multipliers[entry] if term < 2 else -multipliers[entry]
    for coefficient in residue:
        if coefficient:
            return 0
    return length


@kernel
def _denominator(value: float) -> int:
    """That of the first convergent of `value` that is close to it, or 0 if none is small."""
    previous, current, rest = 0, 1, value - np.floor(value)
    while abs(value * current - np.rint(value * current)) > 1e-7 + 1e-11 * value * current:
        rest = 1.0 / rest
        if rest * current > 2**22:
            return 0
        previous, current = current, int(rest) * current + previous
        rest -= np.floor(rest)
    return current


@kernel
def collect_rays(
    forms: Ints,
    floors: Floats,
    tableau: Tableau,
    max_pivots: int,
    starts: Ints,
    rows: Ints,
    multipliers: Ints,
) -> tuple[int, bool]:
    """Find integer rays, giving up the row that exposed each, until the rest is feasible or `starts` is full.

    Ray i takes the entries from `starts[i]` up to `starts[i + 1]`. Returns the number of rays, and whether
    `tableau.point` satisfies the rows that are left. The rows of the first basis are never given up.
    """
    count = 0
    starts[0] = 0
    for _ in range(len(starts) - 1):
        row = pivot_until_decided(forms, floors, tableau, max_pivots)
        if row < 0:
            return count, row == FEASIBLE
        length = integer_ray(forms, row, tableau, rows[starts[count] :], multipliers[starts[count] :])
        if length:
            starts[count + 1] = starts[count] + length
            count += 1
        if row >= len(tableau.basis):
            floors[row] = -np.inf
            continue
        # A basis row goes by sinking its floor, which slides the point along that row's edge.
        dropped = -1
        for k in range(len(tableau.basis)):
            if tableau.ray[k] > 0.0 and tableau.basis[k] >= len(tableau.basis):
                dropped = k
        if dropped < 0:
            break
        p, q, r, s = forms[row, 0], forms[row, 1], forms[row, 2], forms[row, 3]
        point = tableau.point
        slide = (floors[row] - (point[p] + point[q] - point[r] - point[s])) / tableau.ray[dropped]
        for item in range(len(point)):
            point[item] -= slide * tableau.edges[item, dropped]
        floors[tableau.basis[dropped]] = -np.inf
    return count, False

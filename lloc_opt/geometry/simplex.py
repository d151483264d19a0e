"""A dense dual simplex for systems of forms, in floats.

The form `(p, q, r, s)` is `x[p] + x[q] - x[r] - x[s]`. With so few columns and only four terms a row, a pivot
takes microseconds, and an infeasible system yields its Farkas ray at once. HiGHS needs 260 microseconds
to set up one LP.
"""

from typing import NamedTuple

import numpy as np

from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import kernel, lean_kernel

FEASIBLE = -1
OUT_OF_PIVOTS = -2

_PIVOT_TOLERANCE = 1e-8
_FEASIBILITY_TOLERANCE = 1e-7
_MAX_MULTIPLIER = 2**40
_GOLDEN = 0.6180339887498949
_NO_LIMIT = 1e300

# Unsigned indices spare numba the test for negative ones.
_u = np.uint64


class Tableau(NamedTuple):
    """A vertex: the rows `basis` are tight at `point`, and `edges[:, k]` loosens only the k-th of them."""

    basis: Ints
    edges: Floats
    prices: Floats
    point: Floats
    ray: Floats


@kernel
def start_tableau(floors: Floats, is_chain: bool) -> Tableau:
    """The start for a system whose row i is `x[i + 1] - x[i if is_chain else 0] >= floors[i]`."""
    size = len(floors)
    basis, edges = np.empty(size, np.int64), np.zeros((size + 1, size))
    prices, point = np.zeros(size), np.zeros(size + 1)
    for k in range(size):
        basis[k] = k
        # Prices with no simple ratios keep the pivots from cycling.
        prices[k] = 1 + k * _GOLDEN - np.floor(k * _GOLDEN)
        for item in range(k + 1, (size if is_chain else k + 1) + 1):
            edges[item, k] = 1.0
            point[item] += floors[k]
    return Tableau(basis, edges, prices, point, np.zeros(size))


@lean_kernel
def pivot_until_decided(forms: Ints, floors: Floats, tableau: Tableau, max_pivots: int) -> int:
    """Move towards a point where each form is at least its floor.

    Returns FEASIBLE, OUT_OF_PIVOTS, or a row that cannot hold: that row plus `tableau.ray` times the basis
    rows adds up to zero. To go on without that row, set its floor to minus infinity and call again.
    """
    basis, edges, prices, point, slopes = (
        tableau.basis,
        tableau.edges,
        tableau.prices,
        tableau.point,
        tableau.ray,
    )
    size = len(basis)
    for _ in range(max_pivots):
        # Both choices are made without `if`, as no processor could predict them.
        entering, shortfall = -1, _FEASIBILITY_TOLERANCE
        for row in range(len(forms)):
            missing = floors[row] - (
                (point[_u(forms[row, 0])] + point[_u(forms[row, 1])])
                - (point[_u(forms[row, 2])] + point[_u(forms[row, 3])])
            )
            entering, shortfall = entering + (missing > shortfall) * (row - entering), max(shortfall, missing)
        if entering < 0:
            return FEASIBLE
        p, q, r, s = (
            _u(forms[entering, 0]),
            _u(forms[entering, 1]),
            _u(forms[entering, 2]),
            _u(forms[entering, 3]),
        )
        leaving, step = -1, _NO_LIMIT
        for k in range(size):
            slopes[k] = edges[p, k] + edges[q, k] - edges[r, k] - edges[s, k]
            ratio = prices[k] / max(slopes[k], _PIVOT_TOLERANCE) + (slopes[k] <= _PIVOT_TOLERANCE) * _NO_LIMIT
            leaving, step = leaving + (ratio < step) * (k - leaving), min(step, ratio)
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
def find_ray(forms: Ints, floors: Floats, size: int, is_chain: bool, rows: Ints, multipliers: Ints) -> int:
    """As `integer_ray`, for a small system whose first `size` rows are those of `start_tableau`."""
    tableau = start_tableau(floors[:size], is_chain)
    row = pivot_until_decided(forms, floors, tableau, 20 * size)
    return integer_ray(forms, row, tableau, rows, multipliers) if row >= 0 else 0

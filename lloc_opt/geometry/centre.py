"""The most central placement of a cell.

The margin of a placement on [0, 1] is the least of its gaps and of its forms. An LP finds the widest margin.
Its vertex still leans on every wall that it can, so Newton's method moves on to the analytic centre of the
placements that keep nearly all of that margin, which is unique.
"""

import numpy as np

from lloc_opt.geometry.forms import form_values
from lloc_opt.geometry.simplex import FEASIBLE, pivot_until_decided, start_tableau
from lloc_opt.problem.arrays import Floats, Ints, Positions
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.runtime.jit import kernel

MAX_ITEMS = 300
MAX_ROWS = 200_000

# Shares of the widest margin: what the centre keeps, and what is left after rounding it to few digits.
_KEPT, _KEPT_WHEN_ROUNDED = 0.95, 0.9
_MAX_DIGITS = 15

# In multiplications, for each of the two stages: about a tenth of a second.
_WORK = 200_000_000
_MAX_PIVOTS_PER_ITEM = 50
_MAX_NEWTON_STEPS = 40


def cell_of(rows: Ints, positions: Positions) -> tuple[Ints, Ints]:
    """The items from left to right, and the forms over their ranks that keep that order and every row held.

    The first forms are the gaps. Rows that the order alone satisfies are left out.
    """
    order = positions.argsort(kind="stable")
    forms = np.empty((len(order) + len(rows), 4), np.int64)
    ends = order.argsort().take(rows.compress(~violated_rows(rows, positions), axis=0))
    return order, forms[: _write_forms(ends, len(order), forms)]


@kernel
def _write_forms(ends: Ints, num_items: int, forms: Ints) -> int:
    count = max(0, num_items - 1)
    for gap in range(count):
        forms[gap, 0], forms[gap, 1], forms[gap, 2], forms[gap, 3] = gap + 1, gap, gap, gap
    for row in range(len(ends)):
        a, b, c, d = ends[row, 0], ends[row, 1], ends[row, 2], ends[row, 3]
        forms[count, 0], forms[count, 1] = max(c, d), min(a, b)
        forms[count, 2], forms[count, 3] = min(c, d), max(a, b)
        count += forms[count, 0] < forms[count, 3] or forms[count, 1] < forms[count, 2]
    return count


def central_point(rows: Ints, positions: Positions) -> Positions | None:
    """Distinct integers in the same order that satisfy every row that these positions do.

    They run from 0 to a power of ten where floats allow. None if the cell is too large or too thin.
    """
    if not 1 < len(positions) <= MAX_ITEMS or len(rows) > MAX_ROWS:
        return None
    order, forms = cell_of(rows, positions)
    vertex, is_found = _widest_margin(forms, len(order))
    if not is_found:
        return None
    centre = vertex.copy()
    steps = min(_MAX_NEWTON_STEPS, _WORK // (len(order) ** 3 // 4 + 60 * len(forms)))
    _move_to_analytic_centre(forms, _KEPT, centre, steps)
    width = vertex[-1]
    for digits in range(max(2, int(np.log10(width)) + 1), _MAX_DIGITS + 1):
        point = np.rint(centre * (10**digits / width)).astype(np.int64)
        if form_values(forms, point).min() >= _KEPT_WHEN_ROUNDED * 10**digits / width:
            return point[order.argsort()]
    point = np.rint(4 * vertex).astype(np.int64)  # A margin of 4 survives the rounding of four terms.
    return point[order.argsort()] if form_values(forms, point).min() > 0 else None


@kernel
def _widest_margin(forms: Ints, num_items: int) -> tuple[Floats, bool]:
    """The shortest placement from 0 in which every form is at least 1, and whether it was found."""
    floors = np.ones(len(forms))
    tableau = start_tableau(floors[: num_items - 1], True)
    for gap in range(num_items - 1):  # Equal, but for what keeps the pivots from cycling.
        tableau.prices[gap] = 1 + 1e-4 * tableau.prices[gap]
    pivots = min(_MAX_PIVOTS_PER_ITEM * num_items, _WORK // (4 * len(forms) + num_items**2 // 2))
    solved = pivot_until_decided(forms, floors, tableau, pivots) == FEASIBLE
    return tableau.point, solved and 0 < tableau.point[-1] < 2.0**55


@kernel
def _move_to_analytic_centre(forms: Ints, floor: float, x: Floats, max_steps: int) -> None:
    """Maximise the sum of `log(form - floor)` with both ends held. Every step stays inside."""
    size = len(x)
    slack, change = np.empty(len(forms)), np.empty(len(forms))
    for _ in range(max_steps):
        hessian, step = np.zeros((size, size)), np.zeros(size)
        for row in range(len(forms)):
            slack[row] = x[forms[row, 0]] + x[forms[row, 1]] - x[forms[row, 2]] - x[forms[row, 3]] - floor
            for term in range(4):
                pull = (1.0 if term < 2 else -1.0) / slack[row]
                step[forms[row, term]] += pull
                for other in range(4):
                    hessian[forms[row, term], forms[row, other]] += (pull if other < 2 else -pull) / slack[
                        row
                    ]
        if not _solve_inner(hessian, step):
            return
        longest, decrement = np.inf, 0.0
        for row in range(len(forms)):
            p, q, r, s = forms[row, 0], forms[row, 1], forms[row, 2], forms[row, 3]
            change[row] = (step[p] + step[q] - step[r] - step[s]) / slack[row]
            decrement += change[row] * change[row]
            if change[row] * longest < -1.0:
                longest = -1.0 / change[row]
        if not (decrement > 1e-10 and longest < np.inf):
            return
        length = 1.0 if decrement < 0.25 else _best_length(change, longest)
        for item in range(size):
            x[item] += length * step[item]


@kernel
def _solve_inner(matrix: Floats, vector: Floats) -> bool:
    """Solve in place for all entries but the two ends, which become 0. False if rounding has ruined it.

    numba's own solver goes through SciPy's LAPACK, whose import would add a quarter to every start.
    """
    last = len(vector) - 1
    vector[0] = vector[last] = 0.0
    for k in range(1, last):
        if not matrix[k, k] > 0.0:
            return False
        for i in range(k + 1, last):
            factor = matrix[k, i] / matrix[k, k]
            if factor != 0.0:
                vector[i] -= factor * vector[k]
                target, source = matrix[i, i:last], matrix[k, i:last]
                for j in range(len(target)):
                    target[j] -= factor * source[j]
    for k in range(last - 1, 0, -1):
        for j in range(k + 1, last):
            vector[k] -= matrix[k, j] * vector[j]
        vector[k] /= matrix[k, k]
    return True


@kernel
def _best_length(change: Floats, longest: float) -> float:
    """Bisect on the slope of the sum of `log(1 + length * change)`."""
    low, high = 0.0, longest
    for _ in range(60):
        middle, slope = (low + high) / 2, 0.0
        for rate in change:
            slope += rate / (1.0 + middle * rate)
        if slope > 0.0:
            low = middle
        else:
            high = middle
        if high - low < 0.1 * low:
            break
    return low

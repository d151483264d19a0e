"""Decide a system of forms in integer arithmetic, for the cases that doubles cannot hold."""

import math

import numpy as np

from lloc_opt.geometry.forms import form_values
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.runtime.run import Run

_CANDIDATES = 500


def solve_exactly(
    forms: Ints, num_items: int, run: Run, floors: Ints | None = None
) -> Positions | dict[int, int]:
    """Integers that make every form positive, or multipliers by row that add the forms up to zero.

    With `floors`, the integers are a multiple of the point with the least x[0] at which each form reaches its
    floor.

    This is the dual simplex method for `form >= floor, x >= 0`, pivoting without fractions: all entries share
    one denominator, the determinant of the basis. The prices are the lexicographic ones of minimising x[0],
    then x[1] and so on, which rules out cycling.
    """
    least = np.ones(len(forms), object) if floors is None else floors.astype(object)
    # Column 0 is the point, and column k + 1 is the edge that loosens basis row k.
    table = np.eye(num_items, num_items + 1, 1, dtype=np.int64).astype(object)
    basis = [-1] * num_items
    determinant = 1
    watched = np.empty(0, np.int64)
    while True:
        run.check()
        slack = form_values(forms[watched], table[:, 0]) - determinant * least[watched]
        if not (slack < 0).any():
            # Big integers are slow, so price all rows only when the most violated ones hold.
            values = form_values(forms, table[:, 0])
            violated = np.flatnonzero(values < determinant * least)
            if not len(violated) or (floors is None and (values > 0).all()):
                return table[:, 0] // (math.gcd(*table[:, 0]) or 1)
            watched = violated[np.argsort(values[violated], kind="stable")[:_CANDIDATES]]
            continue
        entering = int(watched[slack.argmin()])
        p, q, r, s = forms[entering]
        slopes = table[p] + table[q] - table[r] - table[s]
        slopes[0] -= determinant * least[entering]
        rising = [column for column in range(1, num_items + 1) if slopes[column] > 0]
        if not rising:
            ray = {basis[k]: -slope for k, slope in enumerate(slopes[1:]) if slope} | {entering: determinant}
            divisor = math.gcd(*ray.values())
            return {row: multiplier // divisor for row, multiplier in ray.items()}
        leaving = rising[0]
        for column in rising[1:]:
            if _is_cheaper(table, slopes, column, leaving):
                leaving = column
        edge = table[:, leaving].copy()
        table = (table * slopes[leaving] - np.outer(edge, slopes)) // determinant
        table[:, leaving] = edge
        determinant, basis[leaving - 1] = slopes[leaving], entering


def _is_cheaper(table: Positions, slopes: Positions, column: int, rival: int) -> bool:
    for row in table:
        if difference := row[column] * slopes[rival] - row[rival] * slopes[column]:
            return bool(difference < 0)
    return False

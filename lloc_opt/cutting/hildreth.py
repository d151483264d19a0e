"""Hildreth's method inside proximal steps: coordinate ascent on an augmented Lagrangian.

A sweep is linear in the rows and factorises nothing.
"""

from typing import NamedTuple

import numpy as np

from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import kernel

# A row of up to three free variables. Most rows are such, and one loop without branches serves them all.
_SHORT_ROW = np.dtype(
    [
        ("dual", "f8"),
        ("variables", "u4", 3),
        ("coefficients", "f4", 3),
        ("pushes", "f4", 3),
        ("side", "f4"),
        ("step", "f4"),
        ("row", "u4"),
    ]
)
_LONG_ROW = np.dtype([("start", "u4"), ("end", "u4"), ("side", "f4"), ("step", "f4"), ("row", "u4")])
_ENTRY = np.dtype([("variable", "u4"), ("coefficient", "f4"), ("push", "f4")])


class Point(NamedTuple):
    """Sweeps keep `unclipped == values - mobility * reduced costs`. A fixed variable has no mobility."""

    values: Floats
    unclipped: Floats
    mobility: np.ndarray
    duals: Floats


@kernel
def sweep(
    starts: Ints,
    literals: Ints,
    coefficients: Ints,
    sides: Ints,
    point: Point,
    total_cost: float,
    sweeps: int,
) -> None:
    short, long = np.zeros(len(sides), _SHORT_ROW), np.empty(len(sides), _LONG_ROW)
    entries = np.empty(len(literals), _ENTRY)
    num_short = num_long = end = 0
    for row in range(len(sides)):
        start, side, stiffness = end, float(sides[row]), 0.0
        for at in range(starts[row], starts[row + 1]):
            variable = np.uint32(abs(literals[at]) - 1)
            coefficient = coefficients[at] if literals[at] > 0 else -coefficients[at]
            mobility, entry = point.mobility[variable], entries[end]
            side += min(coefficient, 0) - (mobility == 0) * coefficient * point.values[variable]
            entry.variable, entry.coefficient, entry.push = variable, coefficient, mobility * coefficient
            stiffness += entry.push * coefficient
            end += mobility > 0
        # If its variables are all fixed, a violated row lifts the bound past every cost at once.
        step = 1.0 / stiffness if stiffness else total_cost
        if end - start > 3:
            listed = long[num_long]
            listed.start, listed.end, listed.side, listed.step, listed.row = start, end, side, step, row
            num_long += 1
            continue
        packed = short[num_short]
        packed.dual, packed.side, packed.step, packed.row = point.duals[row], side, step, row
        for term in range(end - start):
            entry = entries[start + term]
            packed.variables[term], packed.coefficients[term] = entry.variable, entry.coefficient
            packed.pushes[term] = entry.push
        for term in range(end - start, 3):  # Spread out, so that no row waits for the one before it.
            packed.variables[term] = (3 * row + term) % len(point.values)
        num_short, end = num_short + 1, start
    values, unclipped = point.values, point.unclipped
    for _ in range(sweeps):
        _sweep_short(short[:num_short], unclipped)
        _sweep_long(long[:num_long], entries, point.duals, unclipped)
        for column in range(len(values)):
            value = _clipped(unclipped[column])
            unclipped[column] += value - values[column]
            values[column] = value
    for packed in short[:num_short]:
        point.duals[packed.row] = packed.dual


@kernel
def _clipped(value: float) -> float:
    """Written with `if`, this compiles to jumps that no processor can predict, which triple the time."""
    return min(max(value, 0.0), 1.0)


@kernel
def _sweep_short(rows: np.ndarray, unclipped: Floats) -> None:
    for index in range(len(rows)):
        row = rows[index]
        missing = np.float64(row.side)
        for term in range(3):
            missing -= row.coefficients[term] * _clipped(unclipped[row.variables[term]])
        change = max(missing * row.step, -row.dual)
        row.dual += change
        for term in range(3):
            unclipped[row.variables[term]] += row.pushes[term] * change


@kernel
def _sweep_long(rows: np.ndarray, entries: np.ndarray, duals: Floats, unclipped: Floats) -> None:
    for index in range(len(rows)):
        row = rows[index]
        missing = np.float64(row.side)
        for at in range(np.uint64(row.start), np.uint64(row.end)):
            missing -= entries[at].coefficient * _clipped(unclipped[entries[at].variable])
        change = max(-duals[row.row], missing * row.step)
        if change:
            duals[row.row] += change
            for at in range(np.uint64(row.start), np.uint64(row.end)):
                unclipped[entries[at].variable] += entries[at].push * change

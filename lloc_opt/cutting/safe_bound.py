"""Turn an LP's float duals into a bound that integers prove."""

import math
from dataclasses import dataclass

import numpy as np

from lloc_opt.cutting.rows import Rows
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import kernel

_MAX_SCALE_BITS = 20
_SAFE_MAGNITUDE = 2.0**60


@dataclass(frozen=True, eq=False)
class SafeBound:
    """Every 0/1 point in the box that satisfies the rows has `scale * cost >= total`.

    Moving a free variable off its cheaper side adds the size of its entry in `reduced_costs`. With a scale
    of 0, a positive total says that there is no such point.
    """

    scale: int
    total: int
    rows: Rows
    duals: Ints
    reduced_costs: Ints

    def room_under(self, cutoff: int) -> int:
        """How far `total` may rise before the bound reaches the cut-off. Negative if it has."""
        return self.scale * (cutoff - 1) - self.total

    @property
    def value(self) -> int:
        return -(-self.total // self.scale)

    @property
    def estimate(self) -> float:
        return self.total / self.scale


def safe_bound(rows: Rows, duals: Floats, costs: Ints, lower: np.ndarray, upper: np.ndarray) -> SafeBound:
    """Any non-negative duals give a valid bound, so rounding them can only weaken it."""
    magnitude = _magnitude(*rows.arrays, duals, costs)
    if not magnitude < _SAFE_MAGNITUDE:
        duals, magnitude = np.zeros(len(duals)), _SAFE_MAGNITUDE
    scale = 1 << min(_MAX_SCALE_BITS, int(math.log2(_SAFE_MAGNITUDE / magnitude)))
    integers, reduced_costs = np.rint(np.fmax(duals, 0) * scale).astype(np.int64), costs * scale
    total = _lagrangian(*rows.arrays, integers, reduced_costs, lower, upper)
    return SafeBound(scale, int(total), rows, integers, reduced_costs)


@kernel
def _magnitude(
    starts: Ints, literals: Ints, coefficients: Ints, sides: Ints, duals: Floats, costs: Ints
) -> float:
    """No partial sum of the Lagrangian is larger than this."""
    magnitude = 1.0
    for row in range(len(duals)):
        if duals[row] > 0:
            size = abs(np.int64(sides[row]))
            for entry in range(starts[row], starts[row + 1]):
                size += 2 * np.int64(coefficients[entry])
            magnitude += (duals[row] + 1) * size
    for cost in costs:
        magnitude += abs(cost)
    return magnitude


@kernel
def _lagrangian(
    starts: Ints,
    literals: Ints,
    coefficients: Ints,
    sides: Ints,
    duals: Ints,
    costs: Ints,
    lower: Ints,
    upper: Ints,
) -> int:
    """Reduce `costs` in place, and return the least value of the Lagrangian over the box."""
    total = 0
    for row in range(len(duals)):
        if duals[row]:
            total += duals[row] * sides[row]
            for entry in range(starts[row], starts[row + 1]):
                literal, amount = literals[entry], duals[row] * coefficients[entry]
                costs[abs(literal) - 1] -= amount if literal > 0 else -amount
                total -= 0 if literal > 0 else amount
    for variable in range(len(costs)):
        total += costs[variable] * (lower[variable] if costs[variable] > 0 else upper[variable])
    return total

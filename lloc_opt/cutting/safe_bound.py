"""Turn an LP's float duals into a bound that integers prove."""

from dataclasses import dataclass

import numpy as np

from lloc_opt.cutting.clauses import Clauses
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import kernel

_MAX_SCALE_BITS = 20
_SAFE_MAGNITUDE = 2.0**60


@dataclass(frozen=True, eq=False)
class SafeBound:
    """Every 0/1 point in the box that satisfies the clauses has `scale * cost >= total`.

    Moving a free variable off its cheaper side adds the size of its entry in `reduced_costs`.
    """

    scale: int
    total: int
    duals: Ints
    reduced_costs: Ints

    def reaches(self, cutoff: int) -> bool:
        return self.total > self.scale * (cutoff - 1)

    @property
    def value(self) -> int:
        return -(-self.total // self.scale)


def safe_bound(clauses: Clauses, duals: Floats, costs: Ints, lower: Ints, upper: Ints) -> SafeBound:
    """Any non-negative duals give a valid bound, so rounding them can only weaken it."""
    duals = np.where(duals > 0, duals, 0.0)
    magnitude = float(duals @ (np.diff(clauses.starts) + 1.0)) + float(abs(costs).sum()) + 1
    if not magnitude < _SAFE_MAGNITUDE:
        duals, magnitude = np.zeros(len(duals)), _SAFE_MAGNITUDE
    scale = 1 << min(_MAX_SCALE_BITS, int(np.log2(_SAFE_MAGNITUDE / magnitude)))
    integers = np.rint(duals * scale).astype(np.int64)
    reduced_costs = costs * scale
    total = _lagrangian(clauses.starts, clauses.literals, integers, reduced_costs, lower, upper)
    return SafeBound(scale, int(total), integers, reduced_costs)


@kernel
def _lagrangian(starts: Ints, literals: Ints, duals: Ints, costs: Ints, lower: Ints, upper: Ints) -> int:
    """Reduce `costs` in place, and return the least value of the Lagrangian over the box."""
    total = 0
    for clause in range(len(duals)):
        dual = duals[clause]
        if dual:
            total += dual
            for entry in range(starts[clause], starts[clause + 1]):
                literal = literals[entry]
                if literal > 0:
                    costs[literal - 1] -= dual
                else:
                    costs[-literal - 1] += dual
                    total -= dual
    for variable in range(len(costs)):
        total += costs[variable] * (lower[variable] if costs[variable] > 0 else upper[variable])
    return total

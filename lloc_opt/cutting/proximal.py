"""The LP relaxation of a set of clauses, by coordinate ascent on an augmented Lagrangian.

This is Hildreth's method inside proximal steps. A sweep is linear in the clauses and factorises nothing. The
duals are never exact, which does no harm: any duals give a bound, and integers recompute it.
"""

import copy
from typing import Self

import numpy as np

from lloc_opt.cutting.clauses import NO_CLAUSES, Clauses
from lloc_opt.cutting.safe_bound import SafeBound, safe_bound
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import kernel
from lloc_opt.runtime.run import Run

_WORK_BETWEEN_CHECKS = 20_000_000


class ProximalLP:
    """Minimise `costs` over the box. A clause stays while it has a dual."""

    def __init__(self, costs: Ints) -> None:
        self.costs, self.values = costs, np.zeros(len(costs))
        self.lower, self.upper = np.zeros_like(costs), np.ones_like(costs)
        self.clauses, self.duals = NO_CLAUSES, np.empty(0)
        self._total_cost = float(abs(costs).sum())
        # How far a unit of reduced cost moves a variable. Heavy ones move less, and fixed ones not at all.
        paid = np.sort(abs(costs[costs != 0]))
        typical = float(paid[len(paid) // 2])
        self._mobility = 2 / (typical * (abs(costs) / typical + 0.1) ** 0.75)
        self._unclipped = -self._mobility * costs

    @property
    def size(self) -> int:
        """The work of one sweep."""
        return len(self.costs) + len(self.clauses.literals)

    @property
    def fixed_literals(self) -> Ints:
        return np.concatenate([np.flatnonzero(self.lower) + 1, -np.flatnonzero(self.upper == 0) - 1])

    def with_true(self, literals: Ints) -> Self:
        """A warm copy in which these literals hold."""
        child = copy.copy(self)
        for name in ("values", "lower", "upper", "duals", "_mobility", "_unclipped"):
            setattr(child, name, getattr(self, name).copy())
        variables = abs(literals) - 1
        for array in (child.values, child.lower, child.upper, child._unclipped):
            array[variables] = literals > 0
        child._mobility[variables] = 0
        return child

    def add(self, cuts: Clauses) -> None:
        active = self.duals > 0
        self.clauses = self.clauses.select(active) + cuts
        self.duals = np.concatenate([self.duals[active], np.zeros(len(cuts))])

    def improve(self, sweeps: int, run: Run) -> SafeBound:
        clauses = self.clauses
        state = self.duals, self._mobility, self._unclipped, self.values, self._total_cost
        at_once = max(1, _WORK_BETWEEN_CHECKS // self.size)
        for done in range(0, sweeps, at_once):
            run.check()
            _ascend(clauses.starts, clauses.literals, *state, min(at_once, sweeps - done))
        return safe_bound(clauses, self.duals, self.costs, self.lower, self.upper)


@kernel
def _ascend(
    starts: Ints,
    literals: Ints,
    duals: Floats,
    mobility: Floats,
    unclipped: Floats,
    values: Floats,
    total_cost: float,
    sweeps: int,
) -> None:
    """Keeps `unclipped == values - mobility * reduced costs`."""
    steps = np.zeros(len(duals))
    for clause in range(len(duals)):
        total = 0.0
        for entry in range(starts[clause], starts[clause + 1]):
            total += mobility[abs(literals[entry]) - 1]
        # If its variables are all fixed, a violated clause lifts the bound past every cost at once.
        steps[clause] = 1.0 / total if total else total_cost
    for _ in range(sweeps):
        for clause in range(len(duals)):
            missing = 1.0
            for entry in range(starts[clause], starts[clause + 1]):
                value = min(max(unclipped[abs(literals[entry]) - 1], 0.0), 1.0)
                missing -= value if literals[entry] > 0 else 1.0 - value
            change = max(-duals[clause], missing * steps[clause])
            if change:
                duals[clause] += change
                for entry in range(starts[clause], starts[clause + 1]):
                    variable = abs(literals[entry]) - 1
                    unclipped[variable] += mobility[variable] * (change if literals[entry] > 0 else -change)
        for variable in range(len(values)):
            value = min(max(unclipped[variable], 0.0), 1.0)
            unclipped[variable] += value - values[variable]
            values[variable] = value

"""The LP by a first-order method, which is several times faster than HiGHS on all but the smallest problems.

It cannot resolve one unit of a very large cost. Its duals are never exact, which does no harm: any duals give
a bound, and integers recompute it.
"""

from typing import Self

import numpy as np

from lloc_opt.cutting.hildreth import Point, sweep
from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.pool import Pool, carrying_and_new
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.cutting.safe_bound import SafeBound, safe_bound
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.run import Run

_WORK_BETWEEN_CHECKS = 50_000_000
_WORK_OF_A_CALL = 30_000
_SWEEPS_OF_SETTING_UP = 14
_VISITS_TO_THE_POOL = 3


class ProximalLP(LP):
    """A row stays while it has a dual. With a pool, the others wait there and return when violated."""

    def __init__(self, costs: Ints, sweeps: int = 20, pool: Pool | None = None, step_size: float = 2) -> None:
        super().__init__(costs)
        self.rows, self.duals = NO_ROWS, np.empty(0)
        self.sweeps, self._pool = sweeps, pool
        self._total_cost = float(abs(costs).sum())
        # How far a unit of reduced cost moves a variable. Heavy ones move less.
        paid = np.sort(abs(costs[costs != 0]))
        typical = float(paid[len(paid) // 2])
        self._mobility = (step_size / (typical * (abs(costs) / typical + 0.1) ** 0.75)).astype(np.float32)
        self._unclipped = -self._mobility.astype(float) * costs

    @property
    def size(self) -> int:
        return 18 * len(self.costs) + 5 * len(self.rows.literals) + 20 * len(self.rows)

    def start_at(self, values: Floats) -> None:
        """From a point that obeys every row, only the rows that the costs push against have to be found."""
        self._unclipped += values - self.values
        self.values = values

    def state(self) -> dict[str, np.ndarray]:
        """What `resume` needs to go on from here."""
        rows, duals = carrying_and_new(self.rows, self.duals, NO_ROWS)
        return vars(rows) | {"duals": duals, "values": self.values.astype(np.float32)}

    def resume(self, state: dict[str, np.ndarray]) -> None:
        """For an LP that has not been used yet."""
        rows = self.rows = Rows(state["starts"], state["literals"], state["coefficients"], state["sides"])
        self.duals = state["duals"].copy()
        pulls = rows.per_entry(self.duals) * rows.coefficients * np.sign(rows.literals)
        self._unclipped += self._mobility * np.bincount(abs(rows.literals) - 1, pulls, len(self.costs))
        self.start_at(state["values"].astype(float))

    def with_true(self, literals: Ints) -> Self:
        child = super().with_true(literals)
        child.duals, child._unclipped = self.duals.copy(), self._unclipped.copy()
        child._unclipped[abs(literals) - 1] = literals > 0
        return child

    def add(self, cuts: Rows) -> None:
        self.rows, self.duals = carrying_and_new(self.rows, self.duals, cuts)
        if self._pool is not None:
            self._pool.add(cuts)

    def improve(self, run: Run) -> SafeBound:
        for visit in range(1 if self._pool is None else _VISITS_TO_THE_POOL):
            if self._pool is not None and (visit or not len(self.rows)):
                violated = self._pool.violated_by(self.values)
                self.rows, self.duals = carrying_and_new(self.rows, self.duals, violated)
            self._sweep(run)
        return safe_bound(self.rows, self.duals, self.costs, self.lower, self.upper)

    def _sweep(self, run: Run) -> None:
        point = Point(self.values, self._unclipped, self._mobility * self.is_free, self.duals)
        work = len(self.costs) // 4 + 3 * len(self.rows.literals) // 4 + 1
        at_once = max(1, _WORK_BETWEEN_CHECKS // work)
        for done in range(0, self.sweeps, at_once):
            run.check()
            sweep(*self.rows.arrays, point, self._total_cost, min(at_once, self.sweeps - done))
        self.work += (self.sweeps + _SWEEPS_OF_SETTING_UP) * work + _WORK_OF_A_CALL

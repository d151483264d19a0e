"""The LP by the simplex method of HiGHS, for small problems and for costs of many digits."""

from dataclasses import replace

import numpy as np

from lloc_opt.backends.highs import LinearProgram
from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.cutting.safe_bound import SafeBound, safe_bound
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.run import Run

_TOLERANCE = 1e-6
_WORK_PER_SOLVE, _WORK_PER_ROW = 100_000, 1500

# HiGHS's tolerances are absolute, and it struggles with costs much larger than this.
_LARGEST_COST = 2.0**20


class SimplexLP(LP):
    """The permanent rows stay; a cut goes after `patience` solves in which it was slack.

    All copies share one warm HiGHS model, so they belong to one thread.
    """

    def __init__(self, costs: Ints, permanent: Rows = NO_ROWS, patience: int = 20) -> None:
        super().__init__(costs)
        self._cost_unit = max(1.0, float(abs(costs).max(initial=0)) / _LARGEST_COST)
        self._model = _Model(costs / self._cost_unit, permanent, patience)

    def add(self, cuts: Rows) -> None:
        self._model.add(cuts)

    def improve(self, run: Run) -> SafeBound:
        model, highs = self._model, self._model.highs
        model.set_box(self.lower, self.upper)
        outcome = highs.solve(run)
        self.work += _WORK_PER_SOLVE + _WORK_PER_ROW * len(model.rows)
        if outcome == "infeasible" and (ray := highs.dual_ray()) is not None and ray.any():
            no_costs = np.zeros_like(self.costs)
            bound = safe_bound(model.rows, abs(ray) / abs(ray).max(), no_costs, self.lower, self.upper)
            if bound.total > 0:
                return replace(bound, scale=0)
        if outcome == "optimal":
            self.values, duals = highs.values_and_duals()
        else:
            highs.forget_basis()
            self.values, duals = (self.lower + self.upper) / 2, np.zeros(len(model.rows))
        model.age_cuts(self.values)
        return safe_bound(model.rows, duals * self._cost_unit, self.costs, self.lower, self.upper)


class _Model:
    def __init__(self, costs: Floats, permanent: Rows, patience: int) -> None:
        self._lower, self._upper = np.zeros(len(costs)), np.ones(len(costs))
        self.highs = LinearProgram(self._lower, self._upper, simplex_scale_strategy=0)
        self.highs.set_costs(costs)
        self.rows, self._idle = NO_ROWS, np.empty(0, np.int64)
        self._patience, self._num_permanent = patience, len(permanent)
        self.add(permanent)

    def set_box(self, lower: np.ndarray, upper: np.ndarray) -> None:
        if len(changed := np.flatnonzero((lower != self._lower) | (upper != self._upper))):
            self._lower, self._upper = lower.astype(float), upper.astype(float)
            self.highs.set_bounds(changed, self._lower[changed], self._upper[changed])

    def add(self, cuts: Rows) -> None:
        if not len(cuts):
            return
        self._drop_idle_cuts()
        signed = np.copysign(cuts.coefficients, cuts.literals, dtype=float)
        at_least = cuts.sides + np.add.reduceat(np.minimum(signed, 0), cuts.starts[:-1])
        self.highs.add_rows(cuts.starts, abs(cuts.literals) - 1, signed, at_least, np.full(len(cuts), np.inf))
        self.rows += cuts
        self._idle = np.concatenate([self._idle, np.zeros(len(cuts), np.int64)])

    def age_cuts(self, values: Floats) -> None:
        if len(self.rows) > self._num_permanent:
            self._idle = np.where(self.rows.slack(values) > _TOLERANCE, self._idle + 1, 0)

    def _drop_idle_cuts(self) -> None:
        drop = self._idle >= self._patience
        drop[: self._num_permanent] = False
        # Deleting rows costs HiGHS its factorisation, so wait until it pays.
        if np.count_nonzero(drop) > 20 + len(drop) // 10:
            self.highs.delete_rows(np.flatnonzero(drop))
            self.rows, self._idle = self.rows.select(~drop), self._idle[~drop]

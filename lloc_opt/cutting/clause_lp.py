"""The LP relaxation of a cheapest 0/1 point that satisfies a changing set of clauses."""

from dataclasses import dataclass, replace

import numpy as np

from lloc_opt.backends.highs import LinearProgram
from lloc_opt.cutting.clauses import NO_CLAUSES, Clauses
from lloc_opt.cutting.safe_bound import SafeBound, safe_bound
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.proofs import ProofNode
from lloc_opt.runtime.run import Run

_TOLERANCE = 1e-6

# HiGHS's tolerances are absolute, and it struggles with costs much larger than this.
_LARGEST_COST = 2.0**20


@dataclass(frozen=True, eq=False)
class Relaxation:
    values: Floats
    bound: SafeBound


class ClauseLP:
    """One warm LP. The permanent clauses stay; a cut goes after `patience` solves in which it was slack."""

    def __init__(self, num_variables: int, permanent: Clauses = NO_CLAUSES, patience: int = 20) -> None:
        self.lower = np.zeros(num_variables, np.int64)
        self.upper = np.ones(num_variables, np.int64)
        self.costs = np.zeros(num_variables, np.int64)
        self.clauses = NO_CLAUSES
        self._lp = LinearProgram(np.zeros(num_variables), np.ones(num_variables), simplex_scale_strategy=0)
        self._cost_unit = 1.0
        self._patience = patience
        self._num_permanent = len(permanent)
        self._idle = np.empty(0, np.int64)
        self._records = np.empty(0, object)
        self.add(permanent)

    def set_costs(self, costs: Ints) -> None:
        self.costs = costs
        self._cost_unit = max(1.0, float(abs(costs).max(initial=0)) / _LARGEST_COST)
        self._lp.set_costs(costs / self._cost_unit)

    def warm_start(self) -> None:
        """HiGHS goes on from whichever basis it has."""

    def fix(self, literals: Ints, start: None = None) -> None:
        """Make these literals true, and free every other variable."""
        lower, upper = np.zeros_like(self.lower), np.ones_like(self.upper)
        lower[literals[literals > 0] - 1] = 1
        upper[-literals[literals < 0] - 1] = 0
        changed = np.flatnonzero((lower != self.lower) | (upper != self.upper))
        if len(changed):
            self._lp.set_bounds(changed, lower[changed].astype(float), upper[changed].astype(float))
            self.lower, self.upper = lower, upper

    def add(self, cuts: Clauses) -> None:
        if not len(cuts):
            return
        self._drop_idle_cuts()
        at_least = 1.0 - np.add.reduceat(cuts.literals < 0, cuts.starts[:-1], dtype=np.int64)
        signs = np.sign(cuts.literals).astype(float)
        self._lp.add_rows(cuts.starts, abs(cuts.literals) - 1, signs, at_least, np.full(len(cuts), np.inf))
        self.clauses += cuts
        self._idle = np.concatenate([self._idle, np.zeros(len(cuts), np.int64)])
        self._records = np.concatenate([self._records, np.empty(len(cuts), object)])

    def solve(self, run: Run) -> Relaxation:
        """A valid bound whatever HiGHS does; a scale of 0 in it proves that no point is left."""
        outcome = self._lp.solve(run)
        if outcome == "infeasible" and (ray := self._lp.dual_ray()) is not None and ray.any():
            no_costs = np.zeros_like(self.costs)
            bound = safe_bound(self.clauses, abs(ray) / abs(ray).max(), no_costs, self.lower, self.upper)
            if bound.total > 0:
                return Relaxation(self.lower.astype(float), replace(bound, scale=0))
        if outcome == "optimal":
            values, duals = self._lp.values_and_duals()
        else:
            self._lp.forget_basis()
            values, duals = (self.lower + self.upper) / 2, np.zeros(len(self.clauses))
        if len(self.clauses) > self._num_permanent:
            self._idle = np.where(self.clauses.coverage(values) > 1 + _TOLERANCE, self._idle + 1, 0)
        bound = safe_bound(self.clauses, duals * self._cost_unit, self.costs, self.lower, self.upper)
        return Relaxation(values, bound)

    def record(self, bound: SafeBound, node: ProofNode) -> None:
        write_bound(bound, self.clauses, np.arange(len(self.clauses)), self._records, node)

    def _drop_idle_cuts(self) -> None:
        drop = self._idle >= self._patience
        drop[: self._num_permanent] = False
        # Deleting rows costs HiGHS its factorisation, so wait until it pays.
        if drop.sum() > 20 + len(drop) // 10:
            self._lp.delete_rows(np.flatnonzero(drop))
            self.clauses = self.clauses.select(~drop)
            self._idle, self._records = self._idle[~drop], self._records[~drop]


def write_bound(bound: SafeBound, clauses: Clauses, rows: Ints, records: np.ndarray, node: ProofNode) -> None:
    """Put a bound on these rows into a proof. Through `records`, nodes share one object for each clause."""
    used = rows[bound.duals != 0]
    for row in used.tolist():
        if records[row] is None:
            records[row] = clauses[row]
    node.scale, node.clauses, node.duals = bound.scale, records[used].tolist(), bound.duals[bound.duals != 0]

"""A first-order stand-in for the warm HiGHS LP, for large problems with small integer costs.

Few clauses carry a dual at any time. The others wait in a pool, and come back when they are violated.
"""

from typing import NamedTuple

import numpy as np

from lloc_opt.cutting.clause_lp import Relaxation, write_bound
from lloc_opt.cutting.clauses import Clauses
from lloc_opt.cutting.proximal import ProximalLP
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.proofs import ProofNode
from lloc_opt.runtime.jit import kernel
from lloc_opt.runtime.run import Run

_ROUNDS_PER_SOLVE = 4
_SWEEPS_PER_ROUND = 30
_ENOUGH = 0.98


class _Start(NamedTuple):
    lp: ProximalLP
    active: Ints


class PooledLP:
    """It has the methods of `ClauseLP`, but `clauses` are only those now in use."""

    def __init__(self, costs: Ints, permanent: Clauses) -> None:
        self.costs = costs
        self._pool = permanent
        self._records = np.empty(len(permanent), object)
        self._lp = ProximalLP(costs)
        self._active = np.empty(0, np.int64)
        self._cold = self.warm_start()

    @property
    def lower(self) -> Ints:
        return self._lp.lower

    @property
    def upper(self) -> Ints:
        return self._lp.upper

    @property
    def clauses(self) -> Clauses:
        return self._lp.clauses

    def warm_start(self) -> _Start:
        return _Start(self._lp, self._active)

    def fix(self, literals: Ints, start: _Start | None = None) -> None:
        parent, self._active = start or self._cold
        self._lp = parent.with_true(literals)

    def add(self, cuts: Clauses) -> None:
        first = len(self._pool)
        self._pool += cuts
        self._records = np.concatenate([self._records, np.empty(len(cuts), object)])
        self._activate(np.arange(first, len(self._pool)))

    def solve(self, run: Run) -> Relaxation:
        pool, lp = self._pool, self._lp
        violated = np.empty(len(pool), np.int64)
        for round_number in range(_ROUNDS_PER_SOLVE):
            if round_number or not len(self._active):
                carrying = self._active[lp.duals > 0]
                self._activate(
                    violated[: _violated(pool.starts, pool.literals, lp.values, carrying, violated)]
                )
            bound = lp.improve(_SWEEPS_PER_ROUND, run)
        return Relaxation(lp.values, bound)

    def record(self, bound: SafeBound, node: ProofNode) -> None:
        write_bound(bound, self._pool, self._active, self._records, node)

    def _activate(self, rows: Ints) -> None:
        self._active = np.concatenate([self._active[self._lp.duals > 0], rows])
        self._lp.add(self._pool.take(rows))


@kernel
def _violated(starts: Ints, literals: Ints, values: Floats, skipped: Ints, found: Ints) -> int:
    """List the violated clauses, except those skipped. `found` first serves to mark those."""
    for clause in range(len(found)):
        found[clause] = 0
    for clause in skipped:
        found[clause] = 1
    count = 0
    for clause in range(len(found)):
        coverage = float(found[clause])
        for entry in range(starts[clause], starts[clause + 1]):
            value = values[abs(literals[entry]) - 1]
            coverage += value if literals[entry] > 0 else 1 - value
            if coverage >= _ENOUGH:
                break
        else:
            found[count] = clause
            count += 1
    return count

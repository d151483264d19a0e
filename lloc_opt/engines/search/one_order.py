"""What the gap problems with and without a margin have in common."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.policy import Policy
from lloc_opt.cutting.pool import Pool, selected
from lloc_opt.cutting.proximal_lp import ProximalLP
from lloc_opt.cutting.recorder import Recorder
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.cutting.simplex_lp import SimplexLP
from lloc_opt.cutting.tree import Tree
from lloc_opt.engines.search.sharing import MOST_CUTS, Shared
from lloc_opt.geometry.short_rays import Finder
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.proofs import GapProof
from lloc_opt.runtime.run import Run

# The first-order LP resolves about this part of a cost. The simplex method takes over where more is needed.
_RESOLUTION = 1e-3
WIDEST_SPREAD = 10_000
_NODES_BEFORE_SIMPLEX = 30

_SWEEPS = 20
_ROUNDS_BETWEEN_SAMPLES = 4
_WORK_PER_FINDER_WORK = 2
_WORK_OF_SETTING_UP = 200_000


class OneOrder(ABC):
    """A tree for one order of the items. Its cost plus `_constant` is the violated weight.

    `best` is a fork, so that orders can be solved side by side.
    """

    _constant: int
    _finder: Finder

    def __init__(self, best: Incumbent, order: Ints, run: Run, shared: Shared[Any]) -> None:
        self.best, self._order, self._ranks = best.fork(), order, np.argsort(order)
        self._run, self._shared = run, shared
        self._variables, self._multipliers = shared.variables_for(self._ranks), shared.multipliers()
        self._useful, self._pool = NO_ROWS, Pool(self._variables.clauses + shared.cuts)
        self._rounds = self._turns = 0

    def _plant(self, costs: Ints, policy: type[Policy], table: dict[str, Ints]) -> None:
        """`table` says what the variables mean in a certificate."""
        paid = np.sort(abs(costs[costs != 0]))
        typical = int(paid[len(paid) // 2]) if len(paid) else 0
        self._costs, self._policy, self._resolved = costs, policy, _RESOLUTION * typical
        self._table = self.best.proof and self.best.proof.spool.write(table | {"orders": self._order})
        is_even = typical and paid[-1] <= WIDEST_SPREAD * typical
        self._start(ProximalLP(costs, _SWEEPS, self._pool) if is_even else self._simplex())

    def _simplex(self) -> LP:
        self._resolved = 0
        return SimplexLP(self._costs, self._variables.clauses)

    def _start(self, lp: LP) -> None:
        recorder = self.best.proof and Recorder(self.best.proof.spool, self._multipliers)
        self.tree = Tree(lp, self._policy(memory=self._shared.memory_for_a_tree), self._run, recorder)
        self.proof = self._table and GapProof(self._table, self._constant, self.tree.proof)

    @property
    def cutoff(self) -> int:
        return self.best.cutoff - self._constant

    @property
    def bound(self) -> int:
        return self._constant + self.tree.bound

    @property
    def work(self) -> int:
        return _WORK_OF_SETTING_UP + self.tree.work + _WORK_PER_FINDER_WORK * int(self._finder.work[0])

    def separate(self, lp: LP) -> Rows:
        self._rounds += 1
        if isinstance(lp, ProximalLP) and self._rounds % _ROUNDS_BETWEEN_SAMPLES == 0:
            self._useful += selected(lp.rows, np.diff(lp.rows.starts) > 2)
        cuts = self._cuts(lp)
        self._useful += cuts
        return cuts

    @abstractmethod
    def _cuts(self, lp: LP) -> Rows:
        """As `LazyProblem.separate`."""

    def end_turn(self) -> None:
        """Called between batches and in a fixed sequence."""
        is_close = self.tree.num_open and self.cutoff - self.tree.bound < self._resolved
        if is_close and self.tree.num_nodes > _NODES_BEFORE_SIMPLEX:
            self._start(self._simplex())
        cuts, clauses = self._shared.exchange(self._useful), self._variables.clauses
        if self.tree.num_open:
            self._pool.refresh(clauses + cuts, len(clauses) + MOST_CUTS)
            self._shared.num_trees += not self._turns
        self._useful, self._turns = NO_ROWS, self._turns + 1

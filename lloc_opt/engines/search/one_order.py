"""What the gap problems with and without a margin have in common."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.policy import Policy
from lloc_opt.cutting.pool import Pool
from lloc_opt.cutting.proximal_lp import ProximalLP
from lloc_opt.cutting.recorder import Recorder
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.cutting.simplex_lp import SimplexLP
from lloc_opt.cutting.tree import Tree
from lloc_opt.engines.search.sharing import MOST_CUTS, Shared
from lloc_opt.geometry.short_rays import Finder, work_of
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.proofs import GapProof
from lloc_opt.runtime.run import Run

# The first-order LP resolves about this part of a cost. The simplex method takes over where more is needed.
_RESOLUTION = 1e-3
WIDEST_SPREAD = 10_000
_NODES_BEFORE_SIMPLEX = 30

_NUM_CLONES, _NODES_FOR_CLONES, _VARIABLES_FOR_CLONES = 8, 100, 1500

_SWEEPS = 16
_WORK_OF_SETTING_UP = 200_000


class OneOrder(ABC):
    """A tree for one order of the items. Its cost plus `_constant` is the violated weight.

    `best` is a fork, so that orders can be solved side by side. The tree covers the points in which the
    literals `given` hold.
    """

    _constant: int
    _finder: Finder

    def __init__(
        self, best: Incumbent, order: Ints, run: Run, shared: Shared[Any], given: Ints | None = None
    ) -> None:
        self.best, self._order, self._ranks = best.fork(), order, np.argsort(order)
        self._run, self._shared, self._given = run, shared, given
        self._variables, self._multipliers = shared.variables_for(self._ranks), shared.multipliers()
        self._useful, self._pool = NO_ROWS, Pool(self._variables.clauses + shared.cuts)
        self._turns = self._nodes_until_close = 0

    def _set_up_tree(self, costs: Ints, policy: Callable[..., Policy], table: dict[str, Ints]) -> None:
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
        self._clones: list[OneOrder] = []
        self._is_proximal = isinstance(lp, ProximalLP)
        lp = lp if self._given is None else lp.with_true(self._given)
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
        return _WORK_OF_SETTING_UP + self.tree.work + work_of(self._finder)

    def solve(self, max_nodes: int, is_alone: bool = False) -> None:
        """A large tree that no other runs beside has its nodes dealt to clones."""
        tree, is_worth_clones = self.tree, self._is_proximal and len(self._costs) >= _VARIABLES_FOR_CLONES
        if not (is_alone and is_worth_clones and tree.num_nodes >= _NODES_FOR_CLONES):
            tree.solve(self, max_nodes)
            return
        self._clones = clones = self._clones or [self._new_clone(number) for number in range(_NUM_CLONES)]
        last, self._pool.is_open = tree.num_nodes + max_nodes, False
        while tree.num_open and tree.num_nodes < last:
            with self.best.lent_to([clone.best for clone in clones]):
                tree.advance(clones)
        for clone in clones:
            self._useful, clone._useful = self._useful + clone._useful, NO_ROWS
            self._finder.work[0], clone._finder.work[0] = self._finder.work[0] + clone._finder.work[0], 0
        self._pool.is_open = True

    def _new_clone(self, number: int) -> Self:
        clone = copy.copy(self)
        clone.best, clone._finder, clone._useful = self.best.fork(), copy.deepcopy(self._finder), NO_ROWS
        clone._finder.random_state[0], clone._finder.work[0] = self._run.seed % 2**31 + number + 1, 0
        return clone

    def separate(self, lp: LP) -> Rows:
        cuts = self._cuts(lp)
        self._useful += cuts
        return cuts

    @abstractmethod
    def _cuts(self, lp: LP) -> Rows:
        """As `LazyProblem.separate`."""

    def end_turn(self) -> None:
        """Called between batches and in a fixed sequence."""
        if not self.tree.num_open or self.cutoff - self.tree.bound >= self._resolved:
            self._nodes_until_close = self.tree.num_nodes
        elif self.tree.num_nodes > 2 * self._nodes_until_close + _NODES_BEFORE_SIMPLEX:
            self._start(self._simplex())
        cuts, clauses = self._shared.exchange(self._useful), self._variables.clauses
        if self.tree.num_open:
            self._pool.refresh(clauses + cuts, len(clauses) + MOST_CUTS)
            self._shared.num_trees += not self._turns
        self._useful, self._turns = NO_ROWS, self._turns + 1

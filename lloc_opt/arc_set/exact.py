"""Solve one strong component, a step at a time, so that all components advance together."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lloc_opt.arc_set import subsets
from lloc_opt.arc_set.component import Component
from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.policy import Policy, fractionality
from lloc_opt.cutting.proximal_lp import ProximalLP
from lloc_opt.cutting.recorder import Recorder
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.cutting.tree import Tree
from lloc_opt.problem.arrays import Bools
from lloc_opt.problem.spool import Spool
from lloc_opt.runtime.run import Run

_ROUNDS_PER_NODE = 3
_MAX_ROOT_ROUNDS = 300
_ROOT_WINDOW = 4
_LEAST_GAP = 0.25
_NODES_BETWEEN_ROUNDINGS = 4
_TREE_MEMORY = 100_000_000

# A proof must be accurate to one unit of weight. Past this many, the simplex method needs far fewer nodes.
_PROXIMAL_PRECISION = 10**9
# With a tolerance that holds only where the heaviest arc is this many times the median.
_UNEVEN = 100

# With a gap of this many mean weights no proof is in sight, and most work should go into a better order.
_HOPELESS_GAP = 30
_WORK_OF_A_FIRST_BOUND = 10**8


class ExactSearch:
    def __init__(self, component: Component, run: Run, spool: Spool | None) -> None:
        self._component, self._run = component, run
        self._recorder = Recorder(spool) if spool else None
        self._root = ProximalLP(component.arcs.weights)
        self._root.add(component.separate(self._root))
        self.tree = Tree(self._root, _RemoveArcs(dives=True, memory=_TREE_MEMORY), run, self._recorder)
        self._hopeless_gap = _HOPELESS_GAP * float(component.arcs.weights.mean())

    def steps(self, max_nodes: int | None) -> Iterator[None]:
        component = self._component
        size, searched = component.arcs.num_nodes, 10 * len(component.arcs)
        while self.tree.num_open and self.tree.num_nodes != max_nodes:
            self._advance()
            # A recorded tree has to close its remaining nodes, even if a better order has met the bound.
            if component.lower_bound >= component.cutoff and not self._recorder:
                return
            work = self.tree.work + component.cut_work
            if size <= subsets.MAX_NODES and work > size << size and not self._recorder:
                component.offer(subsets.best_order(component.arcs, self._run))
                component.raise_bound(component.weight)
                return
            if searched < work // (2 if self._is_hopeless and work > _WORK_OF_A_FIRST_BOUND else 8):
                # Each search is as long as all before it, because one slow annealing beats many quick ones.
                component.search(searched)
                searched *= 2
            yield

    @property
    def _is_hopeless(self) -> bool:
        return self._component.cutoff - self._component.lower_bound > self._hopeless_gap

    @property
    def _is_too_fine(self) -> bool:
        component, weights = self._component, self._component.arcs.weights
        is_uneven = weights.max() > _UNEVEN * np.median(weights)
        return component.weight > _PROXIMAL_PRECISION and bool(is_uneven or not component.tolerance)

    def _advance(self) -> None:
        component, tree = self._component, self.tree
        for lp in tree.advance([component]):
            is_due = tree.num_nodes % _NODES_BETWEEN_ROUNDINGS == 0
            if is_due and (tree.num_nodes or lp.cost < component.weight - 0.5):
                component.round(lp.values)
            if lp is self._root and tree.num_nodes and self._is_too_fine and not self._is_hopeless:
                self._restart_on_simplex()
        component.raise_bound(tree.bound)

    def _restart_on_simplex(self) -> None:
        from lloc_opt.cutting.simplex_lp import SimplexLP  # It loads HiGHS.

        lp = SimplexLP(self._root.costs)
        lp.add(self._root.rows.select(self._root.duals > 0))
        self.tree = Tree(lp, Policy(), self._run, self._recorder)


class _RemoveArcs(Policy):
    """Dives by removing a fractional arc that lies in many tight cycles."""

    def should_split(self, lp: LP, bounds: list[float], gap: float, is_root: bool) -> bool:
        if len(bounds) > (_MAX_ROOT_ROUNDS if is_root else _ROUNDS_PER_NODE):
            return True
        if not is_root or len(bounds) <= _ROOT_WINDOW:
            return False
        gap = max(gap, _LEAST_GAP)
        stalled = bounds[-1] - bounds[-1 - _ROOT_WINDOW] <= min(gap / 5, bounds[-1] / 500)
        return stalled and abs(lp.cost - bounds[-1]) <= gap / 2

    def is_settled_without_cuts(self) -> bool:
        return False

    def branching_literal(self, lp: LP, bound: SafeBound, allowed: Bools, problem: Any) -> int:
        cycles = np.bincount(
            abs(bound.rows.literals) - 1, bound.rows.per_entry(bound.duals > 0), len(allowed)
        )
        return int(np.where(allowed, fractionality(lp.values) * cycles, -1).argmax()) + 1

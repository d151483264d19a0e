"""Solve one strong component, a step at a time, so that all components advance together."""

from collections.abc import Iterator
from itertools import chain, islice

from lloc_opt.arc_set import subsets
from lloc_opt.arc_set.component import Component
from lloc_opt.arc_set.tree import Tree
from lloc_opt.problem.proofs import ProofNode
from lloc_opt.runtime.run import Run

# A proof must be accurate to one unit of weight. Past this many, the simplex method needs far fewer nodes.
_PROXIMAL_PRECISION = 10**9

# With a gap of this many mean weights no proof is in sight, and most work should go into a better order.
_HOPELESS_GAP = 30
_WORK_OF_A_FIRST_BOUND = 10**8


class ExactSearch:
    def __init__(self, component: Component, run: Run, record: bool) -> None:
        self._component, self._run, self._record = component, run, record
        self._tree = Tree(component, run, record)
        self._hopeless_gap = _HOPELESS_GAP * float(component.arcs.weights.mean())
        self.proof: ProofNode = self._tree.proof

    def steps(self, max_nodes: int | None) -> Iterator[None]:
        component, tree = self._component, self._tree
        size, searched = component.arcs.num_nodes, 10 * len(component.arcs)
        nodes = islice(self._nodes(), None if max_nodes is None else max_nodes - 1)
        for _ in chain(tree.root_rounds(), nodes):
            work = tree.work + component.cut_work
            if size <= subsets.MAX_NODES and work > size << size and not self._record:
                component.offer(subsets.best_order(component.arcs, self._run))
                component.raise_bound(component.weight)
                return
            if searched < work // (2 if self._is_hopeless and work > _WORK_OF_A_FIRST_BOUND else 8):
                # Each search is as long as all before it, because one slow annealing beats many quick ones.
                component.search(searched)
                searched *= 2
            # A recorded tree has to close its remaining nodes, even if a better order has met the bound.
            if component.lower_bound >= component.cutoff and not self._record:
                return
            yield

    @property
    def _is_hopeless(self) -> bool:
        return self._component.cutoff - self._component.lower_bound > self._hopeless_gap

    def _nodes(self) -> Iterator[None]:
        if self._tree.root_is_closed:
            return
        if self._component.weight > _PROXIMAL_PRECISION and not self._is_hopeless:
            yield from self._simplex_nodes()
        else:
            yield from self._tree.nodes()

    def _simplex_nodes(self) -> Iterator[None]:
        from lloc_opt.cutting.clause_lp import ClauseLP
        from lloc_opt.cutting.tree import BranchAndCut

        component = self._component
        lp = ClauseLP(len(component.arcs))
        lp.set_costs(component.arcs.weights)
        lp.add(self._tree.root.clauses.select(self._tree.root.duals > 0))
        search = BranchAndCut(lp, component, self._run, self._record)
        self.proof = search.tree
        while not search.solve(max_nodes=1):
            self._tree.work += 1000 * len(lp.clauses)
            yield

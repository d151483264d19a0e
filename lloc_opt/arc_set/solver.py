"""A minimum feedback arc set of any digraph on the nodes 0, 1, 2, ..."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from lloc_opt.arc_set import subsets
from lloc_opt.arc_set.component import Component, component_of
from lloc_opt.arc_set.exact import ExactSearch
from lloc_opt.arc_set.network import Network
from lloc_opt.arc_set.proof import ComponentProof
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.spool import Spool
from lloc_opt.runtime.run import Run, Stopped

# Up to this size the subset programme is over before an LP has begun.
_FEW_NODES = 13

_FIRST_WORK_PER_ARC = 200


class Ordering:
    """The best order so far. The arcs that point backward in it weigh `weight`, and in none less than
    `lower_bound`."""

    def __init__(self, num_nodes: int, tails: Ints, heads: Ints, weights: Ints) -> None:
        network, self._settled_bound = Network.netted(num_nodes, tails, heads, weights)
        self._order, self._unseen = network.condensed()
        self._other_weight = self._settled_bound + int(network.weights @ network.backward(self._order))
        self._parts: list[tuple[slice, Component]] = []
        self._spool: Spool | None = None
        self._proofs: list[ComponentProof] = []
        self._is_recorded = True
        self.proofs: tuple[ComponentProof, ...] | None = None

    @property
    def order(self) -> Ints:
        order = self._order.copy()
        for stretch, component in self._parts:
            order[stretch] = order[stretch][component.order]
        return order

    @property
    def weight(self) -> int:
        return self._other_weight + sum(component.weight for _, component in self._parts)

    @property
    def lower_bound(self) -> int:
        return self._settled_bound + sum(component.lower_bound for _, component in self._parts)

    @property
    def proved(self) -> bool:
        return self.lower_bound == self.weight

    def solve(
        self,
        run: Run,
        max_nodes: int | None = None,
        cutoff: int | None = None,
        record: bool = False,
        tolerance: int = 0,
    ) -> None:
        """Returns with the best so far when the run is over or the bound reaches `cutoff`.

        Only a call with `max_nodes=0` may be followed by another.

        Each strong component gets at most `max_nodes` nodes of branch and cut: with 0, local search only.
        With `record` and neither limit, a search that reaches its end leaves `proofs`. It may end with
        the bound `tolerance` under the weight.
        """
        with suppress(Stopped):
            self._spool = Spool() if record else None
            self._start(run, record)
            if max_nodes == 0:
                return
            for _, component in self._parts:
                component.tolerance = tolerance // len(self._parts)
            turns = [(part[1], self._steps(*part, run, max_nodes)) for part in self._parts]
            while turns and (cutoff is None or self.lower_bound < cutoff):
                if cutoff is not None:
                    room = cutoff - self.lower_bound
                    for component, _ in turns:
                        component.limit = component.lower_bound + room
                turns = [(component, steps) for component, steps in turns if next(steps, False)]
            if record and self._is_recorded:
                self.proofs = tuple(self._proofs)

    def _start(self, run: Run, record: bool) -> None:
        """Every component gets a fair order, however little time there is."""
        num_started = len(self._parts)
        for stretch, network in self._unseen:
            if network.num_nodes <= _FEW_NODES and not (record and run.remaining):
                self._is_recorded = False
                order = subsets.best_order(network, run.without_limit())
                least = int(network.weights @ network.backward(order))
                self._order[stretch] = self._order[stretch][order]
                self._other_weight += least - int(network.weights @ (network.tails > network.heads))
                self._settled_bound += least
                continue
            component = component_of(network, run, record)
            self._parts.append((stretch, component))
            self._other_weight -= component.weight
            component.start()
        for _, component in self._parts[num_started:]:
            component.search(_FIRST_WORK_PER_ARC * len(component.arcs))

    def _steps(self, stretch: slice, component: Component, run: Run, max_nodes: int | None) -> Iterator[bool]:
        search = ExactSearch(component, run, self._spool)
        for _ in search.steps(max_nodes):
            yield True
        if self._spool:
            pairs = np.stack([component.arcs.tails, component.arcs.heads], axis=1)
            self._proofs.append(
                ComponentProof(self._order[stretch][pairs], component.cutoff, search.tree.proof, self._spool)
            )


def order_arcs(
    num_nodes: int,
    tails: Ints,
    heads: Ints,
    weights: Ints,
    run: Run,
    max_nodes: int | None = None,
    cutoff: int | None = None,
) -> Ordering:
    """Order the nodes for the arcs `tails[k] -> heads[k]`. See `Ordering.solve` for the options."""
    ordering = Ordering(num_nodes, tails, heads, weights)
    ordering.solve(run, max_nodes, cutoff)
    return ordering


def order_matrix(
    weights: Ints, run: Run, max_nodes: int | None = None, cutoff: int | None = None
) -> Ordering:
    """The same, where `weights[i, j]` weighs the arc from i to j."""
    tails, heads = np.nonzero(weights)
    return order_arcs(len(weights), tails, heads, weights[tails, heads], run, max_nodes, cutoff)

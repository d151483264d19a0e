"""A digraph as the solver sees it: at most one arc between two nodes, and no loops."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from lloc_opt.arc_set.adjacency import grouped, strong_components
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.pairs import pair_keys
from lloc_opt.problem.weights import netted


@dataclass(frozen=True, eq=False)
class Network:
    num_nodes: int
    tails: Ints
    heads: Ints
    weights: Ints

    @classmethod
    def netted(cls, num_nodes: int, tails: Ints, heads: Ints, weights: Ints) -> tuple[Self, int]:
        """Add up parallel arcs and cancel opposite ones. Also returns the weight that every order pays."""
        loops = 0
        if (is_loop := tails == heads).any():
            loops = int(weights[is_loop].sum())
            tails, heads, weights = tails[~is_loop], heads[~is_loop], weights[~is_loop]
        keys = pair_keys(tails, heads, num_nodes)
        first, is_outvoted, surplus, outvoted = netted(keys, tails < heads, weights)
        ends = np.where(is_outvoted, [heads[first], tails[first]], [tails[first], heads[first]])
        return cls(num_nodes, ends[0], ends[1], surplus), loops + outvoted

    def backward(self, order: Ints) -> Bools:
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order))
        return ranks[self.tails] > ranks[self.heads]

    def margins(self) -> Ints:
        """The matrix of the weight from i to j less that from j to i."""
        matrix = np.zeros((self.num_nodes, self.num_nodes), np.int64)
        matrix[self.tails, self.heads] = self.weights
        return matrix - matrix.T

    def stand_ins(self) -> Ints:
        """For each arc of a strong component, one that is no heavier and lies on all of its cycles.

        That holds for the only arc out of its head, and for the only arc into its tail.
        """
        arcs, tails, heads, weights = np.arange(len(self)), self.tails, self.heads, self.weights
        leaving, entering = np.empty((2, self.num_nodes), np.int64)
        leaving[tails], entering[heads] = arcs, arcs
        one_out, one_in = np.bincount(tails) == 1, np.bincount(heads) == 1
        after, before = leaving[heads], entering[tails]
        # Equal arcs in series must not stand in for each other, nor all the arcs of a ring.
        stand_in = np.where(one_in[tails] & (weights[before] + one_out[tails] <= weights), before, arcs)
        stand_in = np.where(one_out[heads] & (weights[after] <= weights), after, stand_in)
        stand_in[weights.argmin()] = weights.argmin()
        while ((shortcut := stand_in[stand_in]) != stand_in).any():
            stand_in = shortcut
        return stand_in

    def condensed(self) -> tuple[Ints, Iterator[tuple[slice, "Network"]]]:
        """An order in which only arcs inside strong components point backward, and those components.

        Each comes with its stretch of the order, and numbers its nodes along that stretch.
        """
        component = strong_components(self.num_nodes, self.tails, self.heads)
        starts, order = grouped(component, self.num_nodes)
        local = np.argsort(order) - starts[component]
        inner = np.flatnonzero(component[self.tails] == component[self.heads])
        arc_starts, arcs = grouped(component[self.tails[inner]], self.num_nodes)
        arcs = inner[arcs]
        columns = local[self.tails[arcs]], local[self.heads[arcs]], self.weights[arcs]

        def components() -> Iterator[tuple[slice, Network]]:
            for k in np.flatnonzero(np.diff(arc_starts)).tolist():
                first, last = starts[k : k + 2].tolist()
                own = slice(arc_starts[k], arc_starts[k + 1])
                yield slice(first, last), Network(last - first, *(column[own] for column in columns))

        return order, components()

    def __len__(self) -> int:
        return len(self.weights)

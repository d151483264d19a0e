"""One strong component: its best order, its bound, and the clauses that describe its orders."""

import math
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from lloc_opt.arc_set.annealing import Neighbours
from lloc_opt.arc_set.cycles import NO_VARIABLE, CycleFinder
from lloc_opt.arc_set.insertion import iterated_insertion
from lloc_opt.arc_set.network import Network
from lloc_opt.arc_set.triangles import violated_triangles
from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.rows import Rows
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.limits import MAX_TOTAL_WEIGHT
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Run

_WORK_BETWEEN_CHECKS = 20_000_000
_ARC_PENALTY = 0.004


class Component(ABC):
    """Variable v is true where arc v of `arcs` points backward. Only orders under `cutoff` are of interest.

    `limit` and `tolerance` lower that, as for an `Incumbent`. Work is counted as for a `Method`.
    """

    def __init__(self, arcs: Network, run: Run) -> None:
        self.arcs, self._run = arcs, run
        self._rng = np.random.default_rng(run.seed)
        self.order = np.arange(arcs.num_nodes)
        self.backward = arcs.backward(self.order)
        self.weight = int(arcs.weights @ self.backward)
        self.lower_bound = 0
        self.limit = MAX_TOTAL_WEIGHT + 1
        self.tolerance = self.cut_work = 0

    @property
    def cutoff(self) -> int:
        return min(self.weight - self.tolerance, self.limit)

    def offer(self, order: Ints) -> None:
        backward = self.arcs.backward(order)
        if (weight := int(self.arcs.weights @ backward)) <= self.weight:
            self.order, self.backward, self.weight = order, backward, weight

    def start(self) -> None:
        """Find a first order. This is not cut short."""
        run, self._run = self._run, self._run.without_limit()
        self.round(np.zeros(len(self.arcs)))
        self._run = run

    def raise_bound(self, bound: int) -> None:
        if bound > self.weight:
            raise SolverError(f"an order weighs {self.weight}, under the bound {bound}")
        self.lower_bound = max(self.lower_bound, bound)

    def separate(self, lp: LP) -> Rows:
        """Clauses that the values violate. Integral values yield one, or bring the cut-off to their cost."""
        cuts = self._violated(lp.values)
        if not len(cuts):
            self.round(lp.values)
        return cuts

    @abstractmethod
    def search(self, work: int) -> None:
        """Look for a better order."""

    @abstractmethod
    def round(self, values: Floats) -> None:
        """Offer an order near the values. If they are integral and acyclic, it costs no more than they."""

    @abstractmethod
    def _violated(self, values: Floats) -> Rows: ...


def component_of(network: Network, run: Run, record: bool) -> Component:
    """Triangles win where over half of the pairs have an arc."""
    return Dense(network, run) if 4 * len(network) > network.num_nodes**2 else Sparse(network, run, record)


class Dense(Component):
    """A variable for every pair of nodes, and a clause for every triangle."""

    def __init__(self, network: Network, run: Run) -> None:
        self._margins = margins = network.margins()
        tails, heads = np.nonzero((margins > 0) | np.triu(margins == 0, 1))
        super().__init__(Network(network.num_nodes, tails, heads, margins[tails, heads]), run)
        self._literal_of = Network(network.num_nodes, tails, heads, np.arange(1, len(tails) + 1)).margins()

    def search(self, work: int) -> None:
        size = len(self.order)
        per_kick = 12 * size**2
        at_once = max(_WORK_BETWEEN_CHECKS, per_kick)
        for done in range(0, work, at_once):
            num_kicks = min(work - done, at_once) // per_kick
            self._descend(self.order.copy(), self._rng.integers(size, size=(num_kicks, 6 + size // 10 * 2)))

    def round(self, values: Floats) -> None:
        size, arcs = len(self.order), self.arcs
        lateness = np.bincount(arcs.tails, values, size) + np.bincount(arcs.heads, 1 - values, size)
        self._descend(np.argsort(lateness, kind="stable"), np.empty((0, 0), np.int64))

    def _violated(self, values: Floats) -> Rows:
        self.cut_work += len(self.order) ** 3 // 10
        return violated_triangles(self._literal_of, values, self.order, self._run)

    def _descend(self, order: Ints, kicks: Ints) -> None:
        iterated_insertion(self._margins, order, kicks, 5 * _WORK_BETWEEN_CHECKS // len(order))
        self.offer(order)
        self._run.check()


class Sparse(Component):
    """A variable for every arc, and a clause for every cycle.

    Unless a proof needs whole cycles, clauses leave out each arc that another can stand in for.
    """

    def __init__(self, network: Network, run: Run, whole_cycles: bool) -> None:
        super().__init__(network, run)
        self._neighbours = Neighbours(network)
        self._stand_ins = np.arange(len(network)) if whole_cycles else network.stand_ins()
        self._reach = 1000

    @cached_property
    def _cycles(self) -> CycleFinder:
        variables = np.where(self._stand_ins == np.arange(len(self.arcs)), self._stand_ins, NO_VARIABLE)
        return CycleFinder(self.arcs.num_nodes, self.arcs.tails, self.arcs.heads, variables)

    def search(self, work: int) -> None:
        weights = self.arcs.weights
        hot = 0.1 * math.sqrt(len(weights) / len(self.order)) * weights.mean()
        cold = 0.06 * np.sort(weights)[len(weights) // 10]
        temperatures = np.geomspace(hot, cold, 1 + work // (30 * len(weights)))
        self._descend(self._neighbours.anneal(self.order, temperatures, self._rng, self._run))

    def round(self, values: Floats) -> None:
        order = self._neighbours.greedy(
            np.rint(1024 * (1 - values) ** 2).astype(np.int64) * self.arcs.weights
        )
        self.offer(order)
        self._descend(order)

    def _violated(self, values: Floats) -> Rows:
        arcs, cycles = self.arcs, self._cycles
        # Every cycle has a backward arc.
        backward = self._rng.permutation(self._stand_ins[self.backward])
        seeds = np.stack([backward, arcs.heads[backward], arcs.tails[backward]], axis=1)
        self._reach += self._reach // 16 if self._reach < 10 * len(arcs) else 0
        cuts = cycles.violated(seeds, values, _ARC_PENALTY, self._reach, self._run)
        if not len(cuts):
            cuts = cycles.violated(seeds, values, 0.01 / arcs.num_nodes, 10 * len(arcs), self._run)
        self.cut_work = cycles.work
        return cuts

    def _descend(self, order: Ints) -> None:
        self.offer(self._neighbours.anneal(order, np.full(6, 1e-3), self._rng, self._run))

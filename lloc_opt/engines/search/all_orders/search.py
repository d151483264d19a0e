"""The tree over all orders, with its nodes dealt to lanes that work side by side."""

from collections.abc import Iterator

import numpy as np

from lloc_opt.cutting.pool import Pool
from lloc_opt.cutting.proximal_lp import ProximalLP
from lloc_opt.cutting.recorder import Recorder
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.cutting.tree import Tree
from lloc_opt.engines.search.all_orders.branching import OrderFirst
from lloc_opt.engines.search.all_orders.lane import SWEEPS, Lane
from lloc_opt.engines.search.all_orders.local_cuts import patterns_for
from lloc_opt.engines.search.all_orders.reasons import Reasons
from lloc_opt.engines.search.all_orders.variables import Variables
from lloc_opt.engines.search.sources import Survivors
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.run import Run

_POOLED_CUTS = 80_000

# Longer strides raise the bound sooner, but shake the point so that more rows have to be found.
_STRIDE = 1.3

# The number of lanes follows the size of the tree, so that the answer does not depend on the threads.
_NODES_PER_LANE = 12
_MAX_LANES = 32


class AllOrders:
    def __init__(self, best: Incumbent, run: Run) -> None:
        self._best, self._run, self._variables = best, run, Variables(best.net)
        self._patterns, self._pool = patterns_for(self._variables), Pool(NO_ROWS)
        self._policy = OrderFirst(self._variables)
        self._lanes: list[Lane] = []
        self._handed_out: set[bytes] = set()
        self._other_orders = Pool(NO_ROWS)
        # One of two mirror images is enough, and the two ends tell them apart most firmly.
        self.mirror = int(self._variables.left[best.positions.argmin(), best.positions.argmax()])
        lp = ProximalLP(self._variables.costs, SWEEPS, stride=_STRIDE)
        lp.start_at(self._variables.centre())
        self._max_lanes = max(2, min(_MAX_LANES, self._policy.memory // (4 * lp.size)))
        self.reasons = Reasons(self._variables, best.proof.spool) if best.proof else None
        recorder = Recorder(self.reasons.spool, self.reasons) if self.reasons else None
        self.tree = Tree(lp.with_true(np.array([self.mirror])), self._policy, run, recorder)

    @property
    def work(self) -> int:
        return self.tree.work + sum(lane.work for lane in self._lanes)

    @property
    def threshold(self) -> int:
        """For the orders that have not been handed out."""
        return min(self.tree.bound, self._best.cutoff) if self._handed_out else self.tree.bound

    def lines(self, bound: int) -> Iterator[bytes]:
        assert self.reasons
        return self.reasons.lines(np.array([self.mirror]), self.tree.proof, bound)

    def advance(self) -> Survivors:
        """Orders that the tree covers no longer. Their bounds must pass the threshold before it goes on."""
        # Close to the end, what is missing is more often the best placement than the bound.
        self._policy.dives = self._best.cutoff - self.tree.bound <= self._policy.least_gap
        lanes = self._lanes
        while len(lanes) < min(2 + 2 * (self.tree.num_nodes // (2 * _NODES_PER_LANE)), self._max_lanes):
            lanes.append(
                Lane(
                    self._best,
                    self._variables,
                    self._patterns,
                    [self._pool, self._other_orders],
                    self._run,
                    len(lanes),
                )
            )
        for lane in lanes:
            lane.best.merge(self._best)
        try:
            self.tree.advance(lanes)
        finally:
            for lane in lanes:
                self._best.merge(lane.best)
        if len(useful := sum((lane.hand_over_cuts() for lane in lanes), NO_ROWS)):
            self._pool.refresh(useful, _POOLED_CUTS)
        return [(0, order) for lane in lanes if (order := self._hand_out(lane)) is not None]

    def _hand_out(self, lane: Lane) -> Ints | None:
        order, lane.settled_order = lane.settled_order, None
        if order is None or order.tobytes() in self._handed_out or not self.tree.num_open:
            return None
        self._handed_out.add(order.tobytes())
        another_order = Rows.of_lists([self._variables.left[order[1:], order[:-1]].astype(np.int64)])
        self._other_orders.add(another_order)
        if self.reasons:
            self.reasons.set_apart(order, another_order)
        return order

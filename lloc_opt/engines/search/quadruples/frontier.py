"""The partial orders that may still beat the incumbent, least bound first."""

import heapq
from dataclasses import dataclass, field

import numpy as np

from lloc_opt.engines.search.order_source import Survivors
from lloc_opt.engines.search.quadruples.conflict_log import log_order, new_log, take_record
from lloc_opt.engines.search.quadruples.pairing import Workspace, new_workspace, pairing_bound, words_for
from lloc_opt.engines.search.quadruples.ray_packing import farkas_gain
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.proofs import row_numbers
from lloc_opt.runtime.jit import kernel

_WORK_PER_BATCH = 5_000_000
_LARGEST_BATCH = 32
_WORK_PER_ORDER_AND_ROW = 15

# Past this many waiting batches the search goes depth first, which needs no more memory.
_MAX_BATCHES = 200_000


@dataclass(order=True, slots=True)
class _PartialOrders:
    """Orders in which `num_unplaced` items in the middle may yet be in any order."""

    least_bound: int
    num_unplaced: int
    orders: np.ndarray = field(compare=False)
    bounds: Ints = field(compare=False)


class Frontier:
    """Items are placed at the left end and the right end in turn."""

    aim = estimate = 0

    def __init__(self, best: Incumbent) -> None:
        self._best, net = best, best.net
        work_per_order = net.num_items * len(net) * (10 + words_for(len(net)))
        self._batch_size = max(1, min(_LARGEST_BATCH, _WORK_PER_BATCH // work_per_order))
        log = new_log(net, self._batch_size * net.num_items if best.proof else 0)
        self._space = new_workspace(net.num_items, len(net), log)
        if best.proof:
            best.proof.listed.cover, self._row_numbers = {"cover": "ends"}, row_numbers(net)
        root = _PartialOrders(
            0, net.num_items, np.arange(net.num_items, dtype=np.int8)[None], np.zeros(1, np.int64)
        )
        self._heap = [root]
        self._stack: list[_PartialOrders] = []
        self.work = 0

    @property
    def threshold(self) -> int:
        return min([self._best.cutoff] + [batch.least_bound for batch in self._heap[:1] + self._stack])

    def advance(self) -> Survivors:
        batch, cutoff = self._stack.pop() if self._stack else heapq.heappop(self._heap), self._best.cutoff
        if batch.num_unplaced > 1:
            self._expand(batch, cutoff)
            return []
        complete = zip(batch.bounds.tolist(), batch.orders.astype(np.int64), strict=True)
        return [(bound, order) for bound, order in complete if bound < cutoff]

    def _expand(self, batch: _PartialOrders, cutoff: int) -> None:
        """Place one more item in every way, and keep what stays under the cut-off."""
        net, unplaced = self._best.net, batch.num_unplaced
        orders = np.empty((len(batch.orders) * unplaced, net.num_items), np.int8)
        bounds = np.empty(len(orders), np.int64)
        count = _place_next(
            net.rows, net.weights, batch.orders, batch.bounds, unplaced, cutoff, self._space, orders, bounds
        )
        self.work += _WORK_PER_ORDER_AND_ROW * len(orders) * (len(net) + 100)
        if proof := self._best.proof:
            proof.listed.keep(take_record(self._space.log, net.num_items - unplaced + 1, self._row_numbers))
        best_first = np.argsort(bounds[:count], kind="stable")
        for start in reversed(range(0, count, self._batch_size)):
            chosen = best_first[start : start + self._batch_size]
            child = _PartialOrders(int(bounds[chosen[0]]), unplaced - 1, orders[chosen], bounds[chosen])
            if len(self._heap) < _MAX_BATCHES and not self._stack:
                heapq.heappush(self._heap, child)
            else:
                self._stack.append(child)


@kernel
def _place_next(
    rows: Ints,
    weights: Ints,
    parents: np.ndarray,
    parent_bounds: Ints,
    unplaced: int,
    cutoff: int,
    space: Workspace,
    orders: np.ndarray,
    bounds: Ints,
) -> int:
    size = parents.shape[1]
    placed = size - unplaced
    start, stop = (placed + 1) // 2, size - placed // 2
    target, next_start, next_stop = (stop - 1, start, stop - 1) if placed % 2 else (start, start + 1, stop)
    count = 0
    for parent in range(len(parents)):
        for source in range(start, stop if parent_bounds[parent] < cutoff else start):
            order = orders[count]
            for place in range(size):
                order[place] = parents[parent, place]
            order[source], order[target] = order[target], order[source]
            if placed == 1 and order[0] > order[size - 1]:  # One of two mirror images is enough.
                continue
            log_order(space.log, order)
            bound = pairing_bound(rows, weights, order, next_start, next_stop, cutoff, space)
            if placed and bound < cutoff:
                bound += farkas_gain(order, next_start, next_stop, cutoff - bound, space)
            bounds[count] = max(bound, parent_bounds[parent])
            count += bound < cutoff
    return count

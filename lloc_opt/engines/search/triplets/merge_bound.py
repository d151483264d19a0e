"""Walk the orders from left to right, pruning on the order bound plus the merge bound.

An anchor's other triplets ask how its left and right neighbours interleave by distance. A right neighbour is
in slot j when j left neighbours are nearer than it, and slots never fall from left to right. So:

- a placed anchor pays the cheapest slots for the placed items on its right, and for each unplaced item the
  cheapest slot from there on;
- of two unplaced items one will be the anchor, and pays the other's cheapest slot among the placed items;
- the unplaced items pay their completion cost: the order bound, and what `tighten` has added for the
  interleavings among themselves alone.

The first two only grow along a branch, and for a whole order they are its merge bound.
"""

from typing import NamedTuple

import numpy as np

from lloc_opt.engines.search.triplets.set_table import EMPTY, slot_of
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.bits import wrapped
from lloc_opt.runtime.jit import kernel, lean_kernel

_NODES_PER_CALL = 100_000
_ORDERS_PER_CALL = 256


class _Stack(NamedTuple):
    """The first index is the depth, which is the number of items placed, or the rank of a placed anchor."""

    order: Ints
    next_choice: Ints
    mask: Ints
    order_cost: Ints
    merge_cost: Ints
    rest: Ints  # The unplaced items.
    slot_cost: Ints  # [anchor's rank, item, slot]
    later_slot_cost: Ints  # The same, at the cheapest slot from this one on.
    placed_cost: Ints  # [depth, anchor's rank, slot]: the placed items, in slots up to this one.
    unplaced_cost: Ints  # The unplaced items, in slots from this one on.
    nearest_cost: Ints  # [depth, anchor, item], both unplaced: the item is nearer than all placed ones.
    cheapest_cost: Ints  # The same at the item's cheapest slot.


class _Options(NamedTuple):
    base: int  # The items up to this depth stay where they are.
    shard: int
    num_shards: int
    at_least: int
    below: int


class OrderWalk:
    """Lists, in batches, the orders whose bound is in a given range.

    Of each mirror pair it takes the one that has the two ends of `guess` the same way round. Walks in
    different shards, numbered from 0 to `num_shards - 1`, share the orders out among them.
    """

    def __init__(
        self, pay: Ints, between: Ints, completions: Ints, guess: Ints, shard: int = 0, num_shards: int = 1
    ) -> None:
        n = len(pay)
        self._problem = pay, between, completions
        self._shard, self._num_shards = shard, num_shards
        self._guess = guess.tolist()
        by_depth, tables = np.zeros((5, n + 1), np.int64), np.zeros((6, n + 1, n, n), pay.dtype)
        self._stack = _Stack(
            order=by_depth[0],
            next_choice=by_depth[1],
            mask=by_depth[2],
            order_cost=by_depth[3],
            merge_cost=by_depth[4],
            rest=np.zeros((n + 1, n), np.uint32),
            slot_cost=tables[0],
            later_slot_cost=tables[1],
            placed_cost=tables[2],
            unplaced_cost=tables[3],
            nearest_cost=tables[4],
            cheapest_cost=tables[5],
        )
        self._stack.rest[0] = guess
        self._found = np.empty((_ORDERS_PER_CALL, n + 1), np.int64)  # Each order, and then its bound.
        self._depth = self.work = 0

    @property
    def finished(self) -> bool:
        return self._depth < 0

    def advance(self, at_least: int, below: int) -> tuple[Ints, Ints]:
        """The next batch, one order a row, and their bounds."""
        count, _ = self._resume(0, at_least, below)
        return self._found[:count, :-1].copy(), self._found[:count, -1].copy()

    def least_completion(self, rest: int, below: int) -> int | None:
        """The least bound, up to `below`, for these items last, leaving out the others' interleavings.

        None if that takes more than one batch of work. It uses up the walk.
        """
        stack, items = self._stack, [item for item in self._guess if rest >> item & 1]
        base = self._depth = len(self._guess) - len(items)
        stack.order[:base] = [item for item in self._guess if not rest >> item & 1]
        stack.rest[base, : len(items)] = items
        stack.mask[base] = rest ^ ((1 << len(self._guess)) - 1)
        stack.next_choice[base] = stack.order_cost[base] = stack.merge_cost[base] = 0
        stack.nearest_cost[base] = stack.cheapest_cost[base] = 0
        _, least = self._resume(base, 0, below)
        return least if self._depth < base else None

    def _resume(self, base: int, at_least: int, below: int) -> tuple[int, int]:
        options = _Options(base, self._shard, self._num_shards, at_least, below)
        self._depth, count, nodes, below = _walk(
            *self._problem, self._stack, self._depth, options, self._found
        )
        self.work += nodes
        return count, below


@kernel
def _walk(
    pay: Ints,
    between: Ints,
    completions: Ints,
    stack: _Stack,
    depth: int,
    options: _Options,
    found: Ints,
) -> tuple[int, int, int, int]:
    """From a `base` above 0 it lists nothing, and lowers `below` to each better completion instead."""
    n = len(pay)
    base, num_shards, below = options.base, options.num_shards, options.below
    order, next_choice, masks, rest = stack.order, stack.next_choice, stack.mask, stack.rest
    order_cost, merge_cost = stack.order_cost, stack.merge_cost
    count = nodes = 0
    while depth >= base and count < len(found) and nodes < _NODES_PER_CALL:
        choice, size = next_choice[depth], n - depth - 1
        if choice > size:
            depth -= 1
            continue
        next_choice[depth] += 1
        item = rest[depth, choice]
        mask = masks[depth] | 1 << item
        if not base and item == rest[0, n - 1] and not mask >> rest[0, 0] & 1:
            continue
        # Earlier, a few prefixes hold most of the work. Later, each shard would repeat too much.
        if num_shards > 1 and depth == (n + 1) // 4:
            digest = np.int64(item)
            for rank in range(depth):
                digest = wrapped(37 * digest + order[rank])
            if (wrapped(digest * 2654435761) >> 16) % num_shards != options.shard:
                continue
        slot = slot_of(completions, mask ^ ((1 << n) - 1))
        if completions[slot, 0] == EMPTY:
            continue
        nodes += 1
        cost, room = order_cost[depth], below - completions[slot, 1]
        if cost + merge_cost[depth] >= room:
            continue
        for i in range(size):
            rest[depth + 1, i] = rest[depth, i + (i >= choice)]
        for rank in range(depth):
            left = np.uint32(order[rank])
            for i in range(size):
                cost += between[left, item, rest[depth + 1, i]]
        if cost + merge_cost[depth] >= room:
            continue
        order[depth] = item
        merged = _place(pay, stack, base, depth, room - cost)
        if cost + merged >= room:
            continue
        if size:
            depth += 1
            next_choice[depth], masks[depth], order_cost[depth], merge_cost[depth] = 0, mask, cost, merged
        elif base:
            below = cost + merged
        elif cost + merged >= options.at_least:
            for rank in range(n):
                found[count, rank] = order[rank]
            found[count, n], count = cost + merged, count + 1
    return depth, count, nodes, below


@lean_kernel
def _place(pay: Ints, stack: _Stack, base: int, depth: int, room: int) -> int:
    """Fill the next level for `order[depth]` and return its merge cost, or give up on reaching `room`.

    Indices are unsigned, which spares numba a test for negative ones in every innermost step.
    """
    order, item = stack.order, np.uint32(stack.order[depth])
    rest, slot_cost, later_slot_cost = stack.rest, stack.slot_cost, stack.later_slot_cost
    placed, unplaced = stack.placed_cost, stack.unplaced_cost
    nearest, cheapest = stack.nearest_cost, stack.cheapest_cost
    here, after, size = np.uint32(depth), np.uint32(depth + 1), np.uint32(len(pay) - depth - 1)
    total = 0
    for rank in range(np.uint32(base + 1), here):
        path = least = 2**62
        for slot in range(np.uint32(rank - base + 1)):
            path = min(path, placed[here, rank, slot] + slot_cost[rank, item, slot])
            waiting = unplaced[here, rank, slot] - later_slot_cost[rank, item, slot]
            placed[after, rank, slot], unplaced[after, rank, slot] = path, waiting
            least = min(least, path + waiting)
        total += least
    for i in range(size):
        total += cheapest[here, item, rest[after, i]]
    for i in range(size):
        if total >= room:
            return total
        u = rest[after, i]
        for j in range(i):
            v = rest[after, j]
            near_u, near_v = nearest[here, u, v] + pay[u, v, item], nearest[here, v, u] + pay[v, u, item]
            at_u = min(near_u, cheapest[here, u, v] + pay[u, item, v])
            at_v = min(near_v, cheapest[here, v, u] + pay[v, item, u])
            nearest[after, u, v], nearest[after, v, u] = near_u, near_v
            cheapest[after, u, v], cheapest[after, v, u] = at_u, at_v
            total += min(at_u, at_v)
    if total >= room:
        return total
    lefts = depth - base
    for slot in range(lefts + 1):
        placed[after, here, slot] = unplaced[after, here, slot] = 0
    for i in range(size):
        other = rest[after, i]
        cost = slot_cost[here, other, 0] = nearest[here, item, other]
        for nearer in range(1, lefts + 1):
            left = np.uint32(order[depth - nearer])
            cost += pay[item, left, other] - pay[item, other, left]
            slot_cost[here, other, nearer] = cost
        for nearer in range(lefts, -1, -1):
            cost = min(cost, slot_cost[here, other, nearer])
            later_slot_cost[here, other, nearer] = cost
            unplaced[after, here, nearer] += cost
    return total

"""List the orders that the order bound and the merge bound together do not rule out.

The merge bound: an anchor's other triplets ask how its left and right neighbours interleave by distance, and
it pays at least for its best interleaving. A right neighbour is in slot s if s left neighbours are nearer
than it, and slots never fall from left to right. `pay[anchor, a, b]` is the weight violated if a is nearer
than b.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from lloc_opt.certificate.prefixes import Prefixes, prefixes_under
from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.jit import kernel

_STEPS_PER_CALL = 200_000
_STEPS_PER_SEARCH = 100
_BATCH = 1024


class _Walk(NamedTuple):
    """Tables are indexed by the depth, which is the number of items placed, and anchors by their rank."""

    orders: np.ndarray  # [depth]: the placed items, then the others.
    tried: Ints
    prefix: Ints
    order_cost: Ints
    merge_cost: Ints
    slots: Ints  # [anchor, item, slot]: what the anchor pays for the item in this slot.
    from_slot: Ints  # The same in the cheapest slot from this one on.
    placed: Ints  # [depth, anchor, slot]: the least for the placed items, in slots up to this one.
    unplaced: Ints  # The least for each of the others, in slots from this one on.
    nearest: Ints  # [depth, u, v], both unplaced: what u pays with the placed items if v is nearer than all.
    cheapest: Ints  # The same, wherever v falls among them.
    found: Ints


def open_orders(
    pay: Ints, bound: int, first: int, second: int, tell: Callable[[str], None]
) -> Iterator[Ints]:
    """Batches, one order a row, of those with `first` left of `second` whose two bounds add up to less."""
    between = pay + pay.transpose(2, 1, 0)
    prefixes = prefixes_under(np.ascontiguousarray(between), bound, tell)
    if not len(prefixes.sets):
        return
    prefixes.following[prefixes.sets >> first & 1 == 0, second] = -1
    walk, depth = _new_walk(len(pay)), 0
    sharpening = _sharpen(pay, between, prefixes, bound)
    while depth >= 0:
        tell("listing orders")
        depth, count, _, _ = _walk_on(pay, between, prefixes, walk, 0, depth, bound)
        yield walk.found[:count].copy()
        if depth >= 0 and count < _BATCH:
            next(sharpening, None)


def _sharpen(pay: Ints, between: Ints, prefixes: Prefixes, bound: int) -> Iterator[None]:
    """Add to the cost after each set what the rest must pay for interleavings among themselves alone.

    It only saves time. Large sets go first, as the searches for the smaller ones gain from them.
    """
    size, walk, steps = len(pay), _new_walk(len(pay)), 0
    depths = np.bitwise_count(prefixes.sets).astype(np.int64)
    for place in np.argsort(-depths, kind="stable")[:-1].tolist():
        base = depth = int(depths[place])
        if base > size - 3:
            continue
        walk.orders[base] = np.argsort(~prefixes.sets[place] >> np.arange(size) & 1, kind="stable")
        walk.prefix[base], least = place, bound - int(prefixes.before[place])
        for table in (walk.tried, walk.order_cost, walk.merge_cost, walk.nearest, walk.cheapest):
            table[base] = 0
        while depth >= base:
            depth, _, least, taken = _walk_on(pay, between, prefixes, walk, base, depth, least)
            steps += taken + _STEPS_PER_SEARCH
            if steps >= _STEPS_PER_CALL:
                steps = 0
                yield
        prefixes.after[place] = least


def _new_walk(size: int) -> _Walk:
    orders = np.tile(np.arange(size, dtype=np.uint8), (size + 1, 1))
    tables = [*np.zeros((4, size + 1), np.int64), *np.zeros((6, size + 1, size, size), np.int64)]
    return _Walk._make([orders, *tables, np.empty((_BATCH, size), np.int64)])


@kernel
def _walk_on(
    pay: Ints, between: Ints, prefixes: Prefixes, walk: _Walk, base: int, depth: int, limit: int
) -> tuple[int, int, int, int]:
    """Go on depth first for a while. From a `base` above 0, each order found only lowers the limit."""
    size, orders, count, steps = len(pay), walk.orders, 0, 0
    while depth >= base and count < len(walk.found) and steps < _STEPS_PER_CALL:
        choice = depth + walk.tried[depth]
        if choice == size:
            depth -= 1
            continue
        walk.tried[depth] += 1
        item = orders[depth, choice]
        prefix = prefixes.following[walk.prefix[depth], item]
        if prefix < 0:
            continue
        steps += 1
        cost, room = walk.order_cost[depth], limit - prefixes.after[prefix]
        if cost + walk.merge_cost[depth] >= room:
            continue
        order = orders[depth + 1]
        for rank in range(size):
            order[rank] = orders[depth, rank]
        order[choice], order[depth] = order[depth], item
        for left in order[:depth]:
            for right in order[depth + 1 :]:
                cost += between[left, item, right]
        if cost + walk.merge_cost[depth] >= room:
            continue
        merge_cost = _merge_cost(pay, walk, base, depth, room - cost)
        if cost + merge_cost >= room:
            continue
        if depth + 1 < size:
            depth += 1
            walk.tried[depth], walk.prefix[depth] = 0, prefix
            walk.order_cost[depth], walk.merge_cost[depth] = cost, merge_cost
        elif base:
            limit = cost + merge_cost
        else:
            for rank in range(size):
                walk.found[count, rank] = order[rank]
            count += 1
    return depth, count, limit, steps


@kernel
def _merge_cost(pay: Ints, walk: _Walk, base: int, depth: int, room: int) -> int:
    """The least for the interleavings whose left item is placed, from `base` up to and with `depth`.

    It fills the tables of the next depth, unless the cost reaches `room`.
    """
    order = walk.orders[depth + 1]
    item, rest, total = order[depth], order[depth + 1 :], 0
    for anchor in range(base + 1, depth):
        best_path = least = 2**62
        for slot in range(anchor - base + 1):
            best_path = min(best_path, walk.placed[depth, anchor, slot] + walk.slots[anchor, item, slot])
            others = walk.unplaced[depth, anchor, slot] - walk.from_slot[anchor, item, slot]
            walk.placed[depth + 1, anchor, slot], walk.unplaced[depth + 1, anchor, slot] = best_path, others
            least = min(least, best_path + others)
        total += least
    for other in rest:
        total += walk.cheapest[depth, item, other]
    # Of two unplaced items, one will be the anchor and the other its right neighbour.
    for place in range(len(rest)):
        if total >= room:
            return total
        for v in rest[:place]:
            total += min(
                _pass(pay, walk, depth, item, rest[place], v), _pass(pay, walk, depth, item, v, rest[place])
            )
    if total < room:
        _start_anchor(pay, walk, base, depth)
    return total


@kernel
def _pass(pay: Ints, walk: _Walk, depth: int, item: int, anchor: int, other: int) -> int:
    """The newly placed item is the anchor's nearest on the left. The other is nearer still, or it is not."""
    nearest = walk.nearest[depth, anchor, other] + pay[anchor, other, item]
    cheapest = min(nearest, walk.cheapest[depth, anchor, other] + pay[anchor, item, other])
    walk.nearest[depth + 1, anchor, other], walk.cheapest[depth + 1, anchor, other] = nearest, cheapest
    return cheapest


@kernel
def _start_anchor(pay: Ints, walk: _Walk, base: int, depth: int) -> None:
    order, num_slots = walk.orders[depth + 1], depth - base + 1
    anchor = order[depth]
    for slot in range(num_slots):
        walk.placed[depth + 1, depth, slot] = walk.unplaced[depth + 1, depth, slot] = 0
    for other in order[depth + 1 :]:
        cost = walk.slots[depth, other, 0] = walk.nearest[depth, anchor, other]
        for slot in range(1, num_slots):
            cost += pay[anchor, order[depth - slot], other] - pay[anchor, other, order[depth - slot]]
            walk.slots[depth, other, slot] = cost
        for slot in range(num_slots - 1, -1, -1):
            cost = walk.from_slot[depth, other, slot] = min(cost, walk.slots[depth, other, slot])
            walk.unplaced[depth + 1, depth, slot] += cost

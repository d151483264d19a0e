"""The order bound: what an order pays, whatever its gaps, once a set of items is its prefix.

An order violates `(anchor, near, far)` when far lies between the other two. Charged to that middle item, the
cost of placing an item depends only on the set before it. By mirror symmetry, the cheapest completion of a
set costs as much as the cheapest prefix made of its complement, so one table serves both ends.
"""

from collections.abc import Generator

import numpy as np

from lloc_opt.engines.search.order_source import OutOfMemory
from lloc_opt.engines.search.triplets.set_table import EMPTY, slot_of, table_of
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.bits import count_bits
from lloc_opt.problem.net import Net
from lloc_opt.runtime.jit import kernel

_NODES_PER_SET = 4
_SETS_PER_CALL = 20_000
_FIRST_ROOM = 255

# So many fit the memory budget, and moving them to a larger table does not hold up Ctrl-C.
_MAX_SETS = 2**22

_DROPPED = 2**62


def pay_costs(net: Net) -> Ints:
    """`[anchor, a, b]`: the weight violated if a is nearer to the anchor than b."""
    pay = np.zeros((net.num_items,) * 3, np.int32 if net.weights.sum() < 2**30 else np.int64)
    pay[net.rows[:, 0], net.rows[:, 3], net.rows[:, 1]] = net.weights
    return pay


def between_costs(pay: Ints) -> Ints:
    """`[end, middle, other end]`: what the two ends' triplets cost when the items lie so."""
    return np.ascontiguousarray(pay + pay.transpose(2, 1, 0))


def prefix_costs(between: Ints, threshold: int) -> Generator[int, None, Ints]:
    """A table with a least prefix cost for each prefix of each order whose bound is under the threshold.

    Other sets are missing or cost more than any threshold. It yields the work of each batch, in nodes of
    the walk over orders.
    """
    table = table_of(np.zeros((1, 2), np.int64), _FIRST_ROOM)
    # The sets in the order in which they are met: by size, and with few items between one and the next.
    queue, done, count = np.zeros(len(table) // 2, np.int64), 0, 1
    while done < count:
        if count + len(between) > len(queue):
            kept, waiting = _kept(table), queue[done:count]
            if len(kept) > _MAX_SETS:
                raise OutOfMemory
            yield 0
            table = table_of(kept, len(kept) // 2 + len(between))
            done, count = len(kept) - len(waiting), len(kept)
            queue = np.empty(len(table) // 2, np.int64)
            queue[done:count] = waiting
        before = done
        done, count = _expand(between, threshold, table, queue, done, count)
        yield _NODES_PER_SET * (done - before)
    return table


def _kept(table: Ints) -> Ints:
    return table.compress((table[:, 0] != EMPTY) & (table[:, 1] != _DROPPED), axis=0)


@kernel
def _expand(
    between: Ints, threshold: int, table: Ints, queue: Ints, done: int, count: int
) -> tuple[int, int]:
    """Drop the waiting sets that cannot stay under the threshold, and offer the children of the others."""
    n = len(between)
    flat = between.reshape(n, n * n)
    # `ahead[v * n + w]` is what the set's items cost with v and w if v comes before w.
    ahead = np.zeros(n * n, between.dtype)
    rest, step, spared = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    current = 0
    for _ in range(_SETS_PER_CALL):
        if done == count or count + n > len(queue):
            break
        mask, done = queue[done], done + 1
        own = slot_of(table, mask)
        cost = table[own, 1]
        if 2 * count_bits(mask) >= n:
            slot = slot_of(table, mask ^ ((1 << n) - 1))
            if table[slot, 0] == EMPTY or table[slot, 1] >= threshold - cost:
                table[own, 1] = _DROPPED
                continue
        size = 0
        for item in range(n):
            inside = mask >> item & 1
            if inside != current >> item & 1:
                costs = flat[item]
                if inside:
                    for pair in range(n * n):
                        ahead[pair] += costs[pair]
                else:
                    for pair in range(n * n):
                        ahead[pair] -= costs[pair]
            rest[size] = item
            step[size] = spared[size] = 0
            size += 1 - inside
        current = mask
        # Each remaining pair pays for one of its two orders.
        bound = cost
        for i in range(size):
            for j in range(i):
                forward, backward = ahead[rest[i] * n + rest[j]], ahead[rest[j] * n + rest[i]]
                cheaper = min(forward, backward)
                bound += cheaper
                step[i] += forward
                step[j] += backward
                spared[i] += cheaper
                spared[j] += cheaper
        if bound >= threshold:
            table[own, 1] = _DROPPED
            continue
        for i in range(size):
            if bound + step[i] - spared[i] < threshold:
                child = mask | 1 << rest[i]
                slot = slot_of(table, child)
                if table[slot, 0] == EMPTY:
                    table[slot, 0], table[slot, 1] = child, cost + step[i]
                    queue[count], count = child, count + 1
                else:
                    table[slot, 1] = min(table[slot, 1], cost + step[i])
    return done, count

"""The order bound: what an order pays, whatever its gaps, once a set of items is its prefix.

An order violates `(anchor, near, far)` when far lies between the other two. Charged to that middle item, the
cost of placing an item depends only on the set before it. By mirror symmetry, the cheapest completion of a
set costs as much as the cheapest prefix made of its complement, so one table serves both ends.
"""

from collections.abc import Generator

import numpy as np

from lloc_opt.engines.search.sources import OutOfMemory
from lloc_opt.engines.search.triplets.set_table import EMPTY, entries_of, slot_of, table_of
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.net import Net
from lloc_opt.runtime.jit import kernel

_NODES_PER_SET = 4
_SETS_PER_CALL = 20_000
_SETS_WITHOUT_GROWTH = 200
_SETS_WORTH_FILTERING = 2000

# Of one size. All sizes together then fit the memory budget, and sorting one does not hold up Ctrl-C.
_MAX_SETS = 2**22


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

    It yields the work of each batch, in nodes of the walk over orders.
    """
    num_items = len(between)
    layers = [np.zeros((1, 2), np.int64)]
    nothing = table_of(layers[0][:0], 0)
    for size in range(num_items + 1):
        sets = layers[size]
        past_middle = 2 * size >= num_items
        complements = table_of(layers[num_items - size], 0) if past_middle else nothing
        keep = np.zeros(len(sets), bool)
        expected = max(min(2 * len(sets), _MAX_SETS // 2), min(num_items * len(sets), _SETS_WITHOUT_GROWTH))
        children, count, done = table_of(sets[:0], expected + num_items), 0, 0
        while done < len(sets):
            if count + num_items > len(children) // 2:
                if count + num_items > _MAX_SETS:
                    raise OutOfMemory
                children = table_of(entries_of(children), num_items)
            batch = slice(done, done + _SETS_PER_CALL)
            expanded, count = _expand(
                between, sets[batch], threshold, past_middle, complements, keep[batch], children, count
            )
            done += expanded
            yield _NODES_PER_SET * expanded
        layers[size] = sets.compress(keep, axis=0)
        following = entries_of(children)
        yield 0
        # In this order, consecutive sets differ in few items.
        layers.append(following.take(following[:, 0].argsort(), axis=0))
    if sum(map(len, layers)) > _SETS_WORTH_FILTERING:
        # Most small sets have no completion, and would only crowd the table out of the processor's cache.
        for size in range((num_items + 1) // 2):
            completed = layers[num_items - size][:, 0] ^ ((1 << num_items) - 1)
            layers[size] = layers[size][np.isin(layers[size][:, 0], completed)]
            yield 0
    if sum(map(len, layers)) > _MAX_SETS:
        raise OutOfMemory
    return table_of(np.concatenate(layers), 0)


@kernel
def _expand(
    between: Ints,
    sets: Ints,
    threshold: int,
    past_middle: bool,
    complements: Ints,
    keep: np.ndarray,
    children: Ints,
    count: int,
) -> tuple[int, int]:
    """Mark the sets that can stay under the threshold and offer their children, while the table has room."""
    n = len(between)
    flat = between.reshape(n, n * n)
    # `ahead[v * n + w]` is what the set's items cost with v and w if v comes before w.
    ahead = np.zeros(n * n, between.dtype)
    rest, step, spared = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    current = 0
    for index in range(len(sets)):
        if count + n > len(children) // 2:
            return index, count
        mask, cost = sets[index, 0], sets[index, 1]
        if past_middle:
            slot = slot_of(complements, mask ^ ((1 << n) - 1))
            if complements[slot, 0] == EMPTY or cost + complements[slot, 1] >= threshold:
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
            continue
        keep[index] = True
        for i in range(size):
            if bound + step[i] - spared[i] < threshold:
                child = mask | 1 << rest[i]
                slot = slot_of(children, child)
                if children[slot, 0] == EMPTY:
                    children[slot, 0], children[slot, 1] = child, cost + step[i]
                    count += 1
                else:
                    children[slot, 1] = min(children[slot, 1], cost + step[i])
    return len(sets), count

"""Find where a choice of pair orders is not transitive."""

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.jit import kernel

_CYCLES_PER_ITEM = 20
_WORK_PER_CALL = 5_000_000
_MOST_TRIANGLES = 200_000


def triangles_of_pairs(pairs: Ints, num_old: int, num_items: int) -> Ints:
    """The triples whose three pairs are all listed, not all among the first `num_old`. None if very many."""
    if num_items * max(num_items, len(pairs)) > 10 * _WORK_PER_CALL:
        return np.empty((0, 3), np.int64)
    # Each triple is found once, from its latest pair.
    listed_at = np.full((num_items, num_items), len(pairs), np.int32)
    listed_at[pairs[:, 0], pairs[:, 1]] = listed_at[pairs[:, 1], pairs[:, 0]] = np.arange(len(pairs))
    new, places = pairs[num_old:], np.arange(num_old, len(pairs))[:, None]
    closes = (listed_at[new[:, 0]] < places) & (listed_at[new[:, 1]] < places)
    if np.count_nonzero(closes) > _MOST_TRIANGLES:
        return np.empty((0, 3), np.int64)
    pair, third = np.nonzero(closes)
    return np.column_stack([new[pair], third])


def triangles_of_cycles(arcs: Ints, num_items: int) -> Ints:
    """Triples of items that tile some short cycles of the arcs. Those of one cycle are not all transitive."""
    arcs = arcs[np.argsort(arcs[:, 0], kind="stable")]
    starts = np.searchsorted(arcs[:, 0], np.arange(num_items + 1))
    triples = np.empty((40 * num_items, 3), np.int64)
    scratch = np.zeros((5, num_items), np.int64)
    return triples[: _fans(starts, arcs[:, 1].copy(), triples, scratch)]


@kernel
def _fans(starts: Ints, heads: Ints, triples: Ints, scratch: Ints) -> int:
    """Search breadth first from each item, and then remove it with all that only it led to."""
    entering, queue, parent, depth, seen = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    size, count, work, waiting = len(queue), 0, 0, 0
    for head in heads:
        entering[head] += 1
    for item in range(size):
        if entering[item] == 0:
            queue[waiting] = item
            waiting += 1
    for root in range(size):
        while waiting:
            waiting -= 1
            item = queue[waiting]
            for arc in range(starts[item], starts[item + 1]):
                entering[heads[arc]] -= 1
                if entering[heads[arc]] == 0:
                    queue[waiting] = heads[arc]
                    waiting += 1
        if entering[root] <= 0:
            continue
        queue[0], depth[root] = root, 0
        done, reached, shortest, cycles = 0, 1, size, 0
        while done < reached and depth[queue[done]] <= shortest and cycles < _CYCLES_PER_ITEM:
            item = queue[done]
            done += 1
            work += starts[item + 1] - starts[item]
            for arc in range(starts[item], starts[item + 1]):
                head = heads[arc]
                if head == root:
                    if count + depth[item] > len(triples):
                        return count
                    shortest, cycles, last = depth[item], cycles + 1, item
                    while parent[last] != root:
                        triples[count, 0], triples[count, 1], triples[count, 2] = root, parent[last], last
                        count, last = count + 1, parent[last]
                elif entering[head] > 0 and seen[head] <= root:
                    seen[head], parent[head], depth[head] = root + 1, item, depth[item] + 1
                    queue[reached] = head
                    reached += 1
        if work > _WORK_PER_CALL:
            break
        entering[root], queue[0], waiting = 0, root, 1
    return count

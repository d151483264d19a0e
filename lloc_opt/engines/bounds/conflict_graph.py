"""A digraph whose cycles are conflicts: sets of net rows that cannot all hold.

Distances: a row is an arc from its near pair to its far pair, and distances cannot rise round a cycle. In a
known order a pair is also shorter than any pair around it, whatever the rows say.

Sides: the triplet (u, v, w) puts u and v on one side of w, so it makes "u is left of w" and "v is left of w"
equivalent. No chain of equivalences can lead from a statement to its opposite.
"""

from typing import NamedTuple

import numpy as np

from lloc_opt.arc_set.cycles import NO_VARIABLE
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.net import Net
from lloc_opt.problem.pairs import pair_keys

# A known order gets a node for every pair where that makes no more than this many for each row.
_PAIRS_PER_ROW = 4


class ConflictGraph(NamedTuple):
    """Arc k stands for row `rows[k]`, or for none. A seed `(row, source, target)` conflicts with the rows of
    any path from source to target. The rows of `lost` are in no conflict: each fails on its own."""

    num_nodes: int
    tails: Ints
    heads: Ints
    rows: Ints
    seeds: Ints
    lost: Bools


def conflict_graph(net: Net) -> ConflictGraph:
    return _in_known_order(net) if net.ordered else _in_free_order(net)


def _in_free_order(net: Net) -> ConflictGraph:
    a, b, c, d = net.rows.T
    far_pairs = pair_keys(c, d, net.num_items)
    rows, near, far, num_distances = _core(np.arange(len(net)), pair_keys(a, b, net.num_items), far_pairs)
    shared = np.flatnonzero(a == c)
    triplets, first, second, num_sides = _core(
        shared, far_pairs[shared], pair_keys(b, d, net.num_items)[shared]
    )
    # Nodes 2k and 2k + 1 are the two orders of one pair.
    offset = num_distances + num_distances % 2
    first = offset + 2 * first + (a < d)[triplets]
    second = offset + 2 * second + (b < d)[triplets]
    return ConflictGraph(
        num_nodes=offset + 2 * num_sides,
        tails=np.concatenate([near, first, second, first ^ 1, second ^ 1]),
        heads=np.concatenate([far, second, first, second ^ 1, first ^ 1]),
        rows=np.concatenate([rows, np.tile(triplets, 4)]),
        seeds=np.hstack([[rows, far, near], [triplets, second, first ^ 1]]).T,
        lost=np.zeros(len(net), bool),
    )


def _in_known_order(net: Net) -> ConflictGraph:
    size = net.num_items
    left, right = (
        np.minimum(net.rows[:, ::2], net.rows[:, 1::2]),
        np.maximum(net.rows[:, ::2], net.rows[:, 1::2]),
    )
    left_shift, right_shift = left[:, 1] - left[:, 0], right[:, 1] - right[:, 0]
    rows = np.flatnonzero(left_shift * right_shift > 0)
    # A row that is not nested also compares how far its left ends and its right ends lie apart.
    turned = rows[(net.rows[rows, 0] != net.rows[rows, 2])]
    shifts = np.stack([pair_keys(ends[turned, 0], ends[turned, 1], size) for ends in (left, right)], axis=1)
    shifts = np.where(left_shift[turned, None] > 0, shifts, shifts[:, ::-1])
    keys = np.concatenate([(left * size + right)[rows], shifts]).ravel()
    rows = np.concatenate([rows, turned])
    if size**2 <= 2 * _PAIRS_PER_ROW * len(net):
        keys = np.concatenate([keys, np.flatnonzero(~np.tri(size, dtype=bool))])
    pairs, nodes = np.unique(keys, return_inverse=True)
    near, far = nodes[: 2 * len(rows)].reshape(-1, 2).T
    inner, outer = _nestings(*np.divmod(pairs, size))
    return ConflictGraph(
        num_nodes=len(pairs),
        tails=np.concatenate([near, inner]),
        heads=np.concatenate([far, outer]),
        rows=np.concatenate([rows, np.full(len(inner), NO_VARIABLE)]),
        seeds=np.stack([rows, far, near], axis=1),
        lost=(left_shift >= 0) & (right_shift <= 0),
    )


def _nestings(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Each of these sorted pairs, with the next longer one that shares its left end and its right end."""
    by_right = np.argsort(right, kind="stable")
    same_left, same_right = np.flatnonzero(np.diff(left) == 0), np.flatnonzero(np.diff(right[by_right]) == 0)
    return np.append(same_left, by_right[same_right + 1]), np.append(same_left + 1, by_right[same_right])


def _core(rows: Ints, first: Ints, second: Ints) -> tuple[Ints, Ints, Ints, int]:
    """Drop most rows that dangle from the graph of edges `first[k]`, `second[k]`, and renumber its nodes."""
    nodes, ends = np.unique(np.concatenate([first, second]), return_inverse=True)
    ends = ends.reshape(2, -1)
    while True:
        degrees = np.bincount(ends.ravel(), minlength=len(nodes))
        kept = (degrees[ends] > 1).all(axis=0)
        if 10 * kept.sum() >= 9 * len(rows):
            first, second = (np.cumsum(degrees > 0) - 1)[ends]
            return rows, first, second, int(np.count_nonzero(degrees))
        rows, ends = rows[kept], ends[:, kept]

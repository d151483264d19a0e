"""Parts of a scale that the questions leave free to face either way, whatever the answers.

Join two items wherever some question asks about their distance. If one item alone joins a part of this graph
to the rest, reflecting that part about it changes no such distance.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, depth_first_order

from lloc_opt.analysis.model.likelihood import Model
from lloc_opt.problem.arrays import Bools, Floats, Ints


class Mirror(NamedTuple):
    pivot: int
    items: Ints

    def reflect(self, lines: Floats) -> Floats:
        """In place. The items lie along the last axis."""
        lines[..., self.items] = 2 * lines[..., [self.pivot]] - lines[..., self.items]
        return lines


class Joints(NamedTuple):
    """Items that are not `connected` with the largest group may lie anywhere.

    `anchor` is set where every distance is from that one item.
    """

    connected: Bools
    mirrors: list[Mirror]
    anchor: int | None = None


def joints_of(model: Model) -> Joints:
    size = model.num_items
    if model.signed:
        return Joints(np.ones(size, bool), [])
    pairs = model.rows[model.weights > 0].reshape(-1, 2)
    tails, heads = pairs[pairs[:, 0] != pairs[:, 1]].T
    graph = sparse.csr_array((np.ones(len(tails)), (tails, heads)), (size, size))
    graph = graph + graph.T
    group, degrees = connected_components(graph)[1], np.diff(graph.indptr)
    connected = group == np.bincount(group).argmax()
    root = int(np.where(connected, degrees, -1).argmax())
    is_star = degrees[root] > 1 and degrees.sum() == 2 * degrees[root]
    return Joints(connected, _mirrors(graph, root), root if is_star else None)


def _mirrors(graph: sparse.csr_array, root: int) -> list[Mirror]:
    """Hopcroft and Tarjan's articulation points. A subtree is a stretch of the depth-first order."""
    order, parents = depth_first_order(graph, root)
    visit, sizes = np.zeros(len(parents), np.int64), np.ones(len(parents), np.int64)
    visit[order] = np.arange(len(order))
    low, found = visit.copy(), []
    np.minimum.at(low, np.repeat(np.arange(len(low)), np.diff(graph.indptr)), visit[graph.indices])
    for item in order[:0:-1].tolist():
        parent = int(parents[item])
        if low[item] >= visit[parent]:
            found.append(Mirror(parent, order[visit[item] : visit[item] + sizes[item]]))
        low[parent], sizes[parent] = min(low[parent], low[item]), sizes[parent] + sizes[item]
    # The largest part, which hangs from the root, stands still. With it the whole scale would be mirrored.
    return sorted(found, key=lambda mirror: -len(mirror.items))[1:]

"""Decide with no search if the order is given or every triplet is answered (Fan et al., Theorem 2.1)."""

import numpy as np

from lloc_opt.geometry.farkas import Ray, find_point
from lloc_opt.geometry.forms import chain, forms_in_order
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

# A placement that satisfies every row, or else indices of rows that conflict.
Verdict = tuple[Positions | None, Ints | None]


def is_complete(net: Net) -> bool:
    size = net.num_items
    return net.is_triplets and len(net) == size * (size - 1) * (size - 2) // 2


def nested_rows(rows: Ints, ranks: Ints) -> Ints:
    """The rows whose far pair lies within their near pair."""
    a, b, c, d = ranks[rows].T
    return np.flatnonzero((np.minimum(a, b) <= np.minimum(c, d)) & (np.maximum(c, d) <= np.maximum(a, b)))


def decide_in_order(net: Net, order: Ints, run: Run) -> Verdict:
    ranks = np.argsort(order)
    forms = np.concatenate([forms_in_order(net.rows, ranks), chain(order)])
    answer = find_point(forms, net.num_items, run)
    return (None, answer.rows[answer.rows < len(net)]) if isinstance(answer, Ray) else (answer, None)


def decide_complete(net: Net, run: Run) -> Verdict:
    """The item farthest from any anchor is an end, and its own ranking is the order.

    Complete triplets on any few items force their order too, so a conflict lies among the rows on the items
    that show it.
    """
    anchors = [0]
    for _ in range(2):
        order, cycle = _ranking(net, anchors[-1])
        if cycle:
            return None, _rows_among(net, [anchors[-1], *cycle])
        anchors.append(int(order[-1]))
    if len(nested := nested_rows(net.rows, np.argsort(order))):
        return None, _rows_among(net, anchors[:2] + net.rows[nested[0]].tolist())
    positions, rows = decide_in_order(net, order, run)
    return positions, None if rows is None else _rows_among(net, net.rows[rows].ravel().tolist())


def _ranking(net: Net, anchor: int) -> tuple[Ints, list[int]]:
    """The items by distance from the anchor, and three that its answers put in a cycle, if there are any."""
    rows = net.rows[net.rows[:, 0] == anchor]
    nearer = np.zeros((net.num_items, net.num_items), bool)
    nearer[rows[:, 1], rows[:, 3]] = nearer[anchor] = True
    wins = nearer.sum(axis=1)
    order = np.argsort(-wins, kind="stable")
    if not len(upsets := np.flatnonzero(wins[rows[:, 1]] <= wins[rows[:, 3]])):
        return order, []
    near, far = rows[upsets[0], [1, 3]].tolist()
    return order, [near, far, int((nearer[far] & nearer[:, near]).argmax())]


def _rows_among(net: Net, items: list[int]) -> Ints:
    return np.flatnonzero(np.isin(net.rows, items).all(axis=1))

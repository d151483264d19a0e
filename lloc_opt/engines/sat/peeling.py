"""Remove items that can be placed whatever becomes of the others. Sparse data has many."""

from typing import NamedTuple

import numpy as np

from lloc_opt.problem.arrays import Ints, Positions, as_positions
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

# Each layer adds digits to every position.
_MAX_LAYERS = 40


class Layer(NamedTuple):
    """`distant` items are in no near pair. Each row of a `close` item has it and its partner as near pair."""

    distant: Ints
    close: Ints
    partners: Ints


def peel(net: Net, run: Run) -> tuple[Ints, list[Layer]]:
    """The indices of the rows that are left, which hold every conflict, and what was removed."""
    left, layers, size = np.arange(len(net)), [], net.num_items
    for _ in range(_MAX_LAYERS):
        run.check()
        a, b, c, d = net.rows[left].T
        ends, others = np.concatenate([a, b]), np.concatenate([b, a])
        partner = np.full(size, -1)
        partner[ends] = others
        only_far = np.zeros(size, bool)
        only_far[c[c != a]] = only_far[d] = True
        distant, close = only_far & (partner < 0), ~only_far & (partner >= 0)
        close[ends[partner[ends] != others]] = False
        close &= ~(close[partner] & (partner < np.arange(size)))
        if not (distant.any() or close.any()):
            break
        layers.append(Layer(np.flatnonzero(distant), np.flatnonzero(close), partner[close]))
        left = left[~(distant | close)[net.rows[left]].any(axis=1)]
    return left, layers


def unpeel(positions: Positions, layers: list[Layer], run: Run) -> Positions:
    """Extend a placement that satisfies the rows that were left to one that satisfies all."""
    size = len(positions)
    # From here on no two items coincide, so every far pair is at least 1 apart.
    placed = (positions - positions.min()).astype(object) * 2 * size + np.arange(size).astype(object)
    for distant, close, partners in reversed(layers):
        run.check()
        by_partner = np.argsort(partners, kind="stable")
        close, partners = close[by_partner], partners[by_partner]
        offsets = 1 + np.arange(len(close)) - np.searchsorted(partners, partners)
        placed *= 2 * int(offsets.max(initial=0)) + 1
        placed[close] = placed[partners] + offsets.astype(object)
        placed[distant] = (placed.max() + 1) * np.arange(2, len(distant) + 2).astype(object)
    return as_positions(placed)

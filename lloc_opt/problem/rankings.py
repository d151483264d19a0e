"""What rankings say about pairs. Row i of `ranks` has a rank for each place, or NaN where it is empty."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np

from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.limits import MAX_ROWS, require_at_most


def ordered_pairs(ranks: Floats) -> Iterator[tuple[Ints, int, Ints]]:
    """For each place: the rows, and the places in them, that it is ahead of. A tie says nothing."""
    for better in range(ranks.shape[1]):
        rows, worse = np.nonzero(ranks[:, better, None] < ranks)
        yield rows, better, worse


def as_ranks(rankings: Iterable[Iterable[Iterable[Hashable]]]) -> tuple[list[Any], Ints, Floats]:
    """From tiers of tied labels: the labels, and the item and the rank in each place.

    An empty place repeats the first item of its row.
    """
    index: dict[Hashable, int] = {}
    items: list[int] = []
    ranks: list[int] = []
    ends = []
    for tiers in rankings:
        for rank, tier in enumerate(tiers):
            for label in tier:
                items.append(index.setdefault(label, len(index)))
                ranks.append(rank)
        ends.append(len(items))
    lengths = np.diff(np.array(ends, np.int64), prepend=0)
    width = int(lengths.max(initial=1))
    require_at_most(width * len(lengths), 2 * MAX_ROWS, "places in rankings")
    filled = np.arange(width) < lengths[:, None]
    item_rows, rank_rows = np.zeros(filled.shape, np.int64), np.full(filled.shape, np.nan)
    item_rows[filled], rank_rows[filled] = items, ranks
    return list(index), np.where(filled, item_rows, item_rows[:, :1]), rank_rows

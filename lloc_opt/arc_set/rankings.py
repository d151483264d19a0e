"""The graph of Kemeny's problem."""

from collections.abc import Hashable, Sequence

import numpy as np

from lloc_opt.arc_set.graph import MAX_ARCS, Graph
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.limits import require_at_most
from lloc_opt.problem.rankings import ordered_pairs
from lloc_opt.runtime.errors import InputError


def graph_of_ranks(
    labels: Sequence[Hashable], items: Ints, ranks: Floats, votes: Ints | None = None
) -> Graph:
    """Each ranking casts its votes for an arc from each of its items to each item of a later rank."""
    size = len(labels)
    require_at_most(size * (size - 1), MAX_ARCS, "ordered pairs of ranked items")
    votes = np.ones(len(items), np.int64) if votes is None else votes
    require_at_most(int(votes.sum(dtype=float)), 2**62, "votes")
    ranked = np.sort(np.where(np.isnan(ranks), np.nan, items))
    for row, place in np.argwhere(ranked[:, 1:] == ranked[:, :-1])[:1].tolist():
        raise InputError(f"{labels[int(ranked[row, place])]!r} is ranked twice", row)
    matrix = np.zeros(size * size, np.int64)
    for rows, better, worse in ordered_pairs(ranks):
        np.add.at(matrix, items[rows, better] * size + items[rows, worse], votes[rows])
    return Graph.from_matrix(matrix.reshape(size, size), labels)

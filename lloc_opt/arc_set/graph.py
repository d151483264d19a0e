"""A weighted digraph as the user gave it, with labels turned into indices."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from operator import itemgetter
from typing import Any, Self

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.limits import MAX_ITEMS, require_at_most
from lloc_opt.problem.weights import ExactWeights, Weighted, exact_weights
from lloc_opt.runtime.errors import InputError

MAX_ARCS = 5_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Graph(Weighted):
    """Arc k leads from node `tails[k]` to node `heads[k]`. Loops and parallel arcs are allowed."""

    labels: tuple[Hashable, ...]
    tails: Ints
    heads: Ints
    weights: Ints
    unit: Fraction = Fraction(1)
    notes: tuple[str, ...] = ()
    exact: ExactWeights | None = None

    @classmethod
    def from_indices(cls, labels: Sequence[Hashable], tails: Any, heads: Any, weights: Any = None) -> Self:
        require_at_most(len(labels), MAX_ITEMS, "nodes")
        require_at_most(len(tails), MAX_ARCS, "arcs")
        given = exact_weights(np.ones(len(tails), np.int64) if weights is None else weights)
        ends = (np.ascontiguousarray(nodes, np.int64) for nodes in (tails, heads))
        return cls(tuple(labels), next(ends), next(ends), **given.as_fields())

    @classmethod
    def from_arcs(cls, arcs: Iterable[Sequence[Any]], nodes: Iterable[Hashable] = ()) -> Self:
        """From rows `(tail, head)` or `(tail, head, weight)`. Nodes are numbered as they first appear."""
        rows = list(arcs)
        try:
            if not {2, 3}.issuperset(map(len, rows)):
                raise TypeError
            cells = list(chain.from_iterable(map(itemgetter(0, 1), rows)))
            index = {label: node for node, label in enumerate(dict.fromkeys(chain(nodes, cells)))}
        except TypeError:
            row = next(row for row, arc in enumerate(rows) if not _is_arc(arc))
            raise InputError("an arc is (tail, head) or (tail, head, weight)", row) from None
        ends = np.fromiter(map(index.__getitem__, cells), np.int64, len(cells))
        weights = [arc[2] if len(arc) == 3 else 1 for arc in rows]
        for node, label in enumerate(index):
            if label is None or (isinstance(label, float | np.floating) and np.isnan(label)):
                raise InputError("a node is missing", int((ends == node).argmax()) // 2)
        labels = [label.item() if isinstance(label, np.generic) else label for label in index]
        return cls.from_indices(labels, ends[::2], ends[1::2], weights)

    @classmethod
    def from_entries(cls, labels: Sequence[Hashable], rows: Ints, columns: Ints, entries: np.ndarray) -> Self:
        """From some entries of a square matrix. A zero is no arc."""
        try:
            graph = cls.from_indices(labels, rows, columns, entries)
        except InputError as error:
            if error.row is None:
                raise
            raise InputError(f"entry [{rows[error.row]}][{columns[error.row]}]: {error.cause}") from None
        return graph.without_weightless_arcs()

    @classmethod
    def from_matrix(cls, matrix: np.ndarray, labels: Sequence[Hashable] | None = None) -> Self:
        arcs = matrix != 0
        require_at_most(int(np.count_nonzero(arcs)), MAX_ARCS, "arcs")
        rows, columns = np.nonzero(arcs)
        return cls.from_entries(range(len(matrix)) if labels is None else labels, rows, columns, matrix[arcs])

    @property
    def num_nodes(self) -> int:
        return len(self.labels)

    @property
    def rows(self) -> Ints:
        """One row `(tail, head)` for each arc."""
        return np.stack([self.tails, self.heads], axis=1)

    def without_weightless_arcs(self) -> Self:
        if (arcs := self.weights > 0).all():
            return self
        amounts, unit = self.as_given
        fields = ExactWeights(amounts[arcs], unit).as_fields()
        return replace(self, tails=self.tails[arcs], heads=self.heads[arcs], **fields)

    def __repr__(self) -> str:
        return f"<Graph: {self.num_nodes} nodes, {len(self.weights)} arcs>"


def _is_arc(arc: Any) -> bool:
    try:
        hash((arc[0], arc[1]))
    except (TypeError, LookupError):
        return False
    return len(arc) <= 3

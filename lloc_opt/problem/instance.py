"""The comparisons as the user gave them, with labels turned into indices."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from typing import Any, Self

import numpy as np

from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.limits import MAX_ITEMS, MAX_ROWS, MAX_TOTAL_WEIGHT, require_at_most
from lloc_opt.problem.weights import Weight, scale_weights, unscale
from lloc_opt.runtime.errors import InputError

_TRIPLET_AS_QUADRUPLE = [0, 1, 0, 2]


@dataclass(frozen=True, eq=False, repr=False)
class Instance:
    """Weighted comparisons. Row `(a, b, c, d)` says that items a and b are closer than c and d.

    The triplet `(anchor, near, far)` is the row `(anchor, near, anchor, far)`. A row weighs its entry of
    `weights` times `unit`. `presumes_order` marks a design that takes the natural order for granted.

    `counts` says how many times each row's answer was given, and is a factor of its weight; None means once
    each. `trials` has equal numbers for the rows that come from one answer, such as a ranking, and those rows
    have equal counts; None means that each row is a trial of its own.
    """

    labels: tuple[Hashable, ...]
    rows: Ints
    weights: Ints
    unit: Fraction = Fraction(1)
    notes: tuple[str, ...] = ()
    presumes_order: bool = False
    counts: Ints | None = None
    trials: Ints | None = None

    @classmethod
    def from_rows(cls, data: Iterable[Sequence[Hashable]], weights: Iterable[Any] | None = None) -> Self:
        """From an (m, 3) or (m, 4) array, or rows of labels. Items are numbered as they first appear."""
        is_numeric = isinstance(data, np.ndarray) and data.dtype.kind in "iuf" and data.ndim == 2
        labels, rows = _index_array(np.asarray(data)) if is_numeric else _index_labels(data)
        return cls.from_indices(labels, rows, weights)

    @classmethod
    def from_indices(
        cls, labels: Iterable[Hashable], rows: Ints, weights: Iterable[Any] | None = None
    ) -> Self:
        """From an (m, 3) or (m, 4) array of indices into `labels`."""
        labels = tuple(labels)
        if not len(rows):
            raise InputError("there are no comparisons")
        if rows.shape[1] not in (3, 4):
            raise InputError(f"a comparison has 3 or 4 items, not {rows.shape[1]}")
        require_at_most(len(labels), MAX_ITEMS, "items")
        require_at_most(len(rows), MAX_ROWS, "comparisons")
        rows = np.ascontiguousarray(rows[:, _TRIPLET_AS_QUADRUPLE] if rows.shape[1] == 3 else rows, np.int64)
        instance = cls(labels, rows, np.ones(len(rows), np.int64))
        return instance if weights is None else instance.reweighted(weights)

    @property
    def num_items(self) -> int:
        return len(self.labels)

    @property
    def is_triplets(self) -> bool:
        return bool((self.rows[:, 0] == self.rows[:, 2]).all())

    @property
    def total_weight(self) -> Weight:
        return self.weight_of(int(self.weights.sum()))

    def weight_of(self, amount: int) -> Weight:
        """A sum of entries of `weights`, in the user's terms."""
        return unscale(amount, self.unit)

    def reweighted(self, weights: Iterable[Any]) -> Self:
        if isinstance(weights, str) or not isinstance(weights, Iterable):
            raise InputError("weights must be a sequence with one number for each comparison")
        integers, unit = scale_weights(weights)
        if len(integers) != len(self):
            raise InputError(f"there are {len(self)} comparisons but {len(integers)} weights")
        instance = replace(self, weights=integers, unit=unit, counts=None)
        return instance if self.counts is None else instance.repeated(self.counts)

    def repeated(self, counts: Ints) -> Self:
        """The instance in which each row's answer was given this many times as often."""
        require_at_most(int(self.weights @ counts.astype(float)), MAX_TOTAL_WEIGHT, "units of weight")
        total = counts if self.counts is None else self.counts * counts
        return replace(self, weights=self.weights * counts, counts=total)

    @property
    def importance(self) -> Floats:
        """What one answer of each row weighs, up to a common factor."""
        return self.weights / (1 if self.counts is None else np.maximum(self.counts, 1))

    def select(self, rows: Any) -> Self:
        """The instance of some rows, given as indices or a mask. It keeps every item."""
        counts, trials = (None if column is None else column[rows] for column in (self.counts, self.trials))
        return replace(self, rows=self.rows[rows], weights=self.weights[rows], counts=counts, trials=trials)

    def label_rows(self) -> list[tuple[Hashable, ...]]:
        """The comparisons under the user's labels: triplets where every row is one."""
        rows = self.rows[:, [0, 1, 3]] if self.is_triplets else self.rows
        return [tuple(self.labels[item] for item in row) for row in rows.tolist()]

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        kind = "triplets" if self.is_triplets else "quadruples"
        return f"<Instance: {self.num_items} items, {len(self)} {kind}>"


def _index_array(array: np.ndarray) -> tuple[list[Hashable], Ints]:
    if array.dtype.kind == "f" and np.isnan(array).any():
        raise InputError("an item is missing", int(np.isnan(array).any(axis=1).argmax()))
    values, first_seen, codes = np.unique(array.ravel(), return_index=True, return_inverse=True)
    by_appearance = np.argsort(first_seen)
    return values[by_appearance].tolist(), np.argsort(by_appearance)[codes].reshape(array.shape)


def _index_labels(data: Iterable[Sequence[Hashable]]) -> tuple[list[Hashable], Ints]:
    shape_help = "comparisons must be rows of 3 or 4 hashable labels; read a file with lloc_opt.read(path)"
    try:
        rows = data.tolist() if isinstance(data, np.ndarray) else list(data)
        if any(isinstance(row, str | bytes | set | frozenset | dict) for row in rows):
            raise InputError(shape_help)
        widths = np.fromiter(map(len, rows), np.int64, len(rows))
        cells = list(chain.from_iterable(rows))
        index = {label: item for item, label in enumerate(dict.fromkeys(cells))}
    except TypeError:
        raise InputError(shape_help) from None
    if not rows:
        return [], np.empty((0, 3), np.int64)
    width = int(widths[0])
    if (widths != width).any():
        row = int((widths != width).argmax())
        raise InputError(f"it has {widths[row]} items, but the first has {width}", row)
    codes = np.fromiter(map(index.__getitem__, cells), np.int64, len(cells)).reshape(len(rows), width)
    labels = [label.item() if isinstance(label, np.generic) else label for label in index]
    for item, label in enumerate(labels):
        if label is None or (isinstance(label, float) and np.isnan(label)):
            raise InputError("an item is missing", int((codes == item).any(axis=1).argmax()))
    return labels, codes

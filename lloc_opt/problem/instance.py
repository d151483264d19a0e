"""The comparisons as the user gave them, with labels turned into indices."""

from collections.abc import Hashable, Iterable, Sequence, Sized
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np

from lloc_opt.problem.arrays import Bools, Floats, Ints
from lloc_opt.problem.design import Design, design_of
from lloc_opt.problem.indexing import TRIPLET_AS_QUADRUPLE, index_array, index_labels
from lloc_opt.problem.limits import MAX_ANSWERS, MAX_ITEMS, MAX_ROWS, require_at_most
from lloc_opt.problem.weights import ExactWeights, Weighted, exact_weights
from lloc_opt.runtime.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Instance(Weighted):
    """Weighted comparisons. Row `(a, b, c, d)` says that items a and b are closer than c and d.

    The triplet `(anchor, near, far)` is the row `(anchor, near, anchor, far)`. `design` is set where the
    questions take an order for granted. Change weights only through the methods here.

    `counts` says how many times each row's answer was given, and is a factor of its weight; None means once
    each. `trials` has equal numbers for the rows that come from one answer, such as a ranking, and those rows
    have equal counts; None means that each row is a trial of its own. `swapped` marks the rows whose closer
    side was shown second; None means that the sides are not known. `same` marks the rows whose two sides were
    judged the same. They stand as they were shown, and weigh nothing.
    """

    labels: tuple[Hashable, ...]
    rows: Ints
    weights: Ints
    unit: Fraction = Fraction(1)
    notes: tuple[str, ...] = ()
    design: Design | None = None
    counts: Ints | None = None
    trials: Ints | None = None
    exact: ExactWeights | None = None
    swapped: Bools | None = None
    same: Bools | None = None

    @classmethod
    def from_rows(cls, data: Iterable[Sequence[Hashable]], weights: Iterable[Any] | None = None) -> Self:
        """From an (m, 3) or (m, 4) array, or rows of 3 or 4 labels. Items are numbered as they appear."""
        if isinstance(data, Sized) and getattr(data, "shape", None) != ():
            require_at_most(len(data), MAX_ROWS, "comparisons")
        is_numeric = isinstance(data, np.ndarray) and data.dtype.kind in "iuf" and data.ndim == 2
        labels, rows = index_array(np.asarray(data)) if is_numeric else index_labels(data)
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
        rows = rows.take(TRIPLET_AS_QUADRUPLE, axis=1) if rows.shape[1] == 3 else rows
        rows = np.ascontiguousarray(rows, np.int64)
        instance = cls(labels, rows, np.ones(len(rows), np.int64))
        return instance if weights is None else instance.reweighted(weights)

    @property
    def num_items(self) -> int:
        return len(self.labels)

    @property
    def is_triplets(self) -> bool:
        return bool((self.rows[:, 0] == self.rows[:, 2]).all())

    def reweighted(self, weights: Iterable[Any]) -> Self:
        """The instance in which one answer of each row has this weight."""
        given = self._one_for_each_row(weights)
        return self._with(given if self.counts is None else given.times(self.counts), self.counts)

    def scaled(self, factors: Iterable[Any]) -> Self:
        """The instance in which each row weighs this many times as much."""
        return self._with(self.as_given.times(*self._one_for_each_row(factors)), self.counts)

    def repeated(self, counts: Ints) -> Self:
        """The instance in which each row's answer was given this many times as often."""
        before = np.ones(len(self), np.int64) if self.counts is None else self.counts
        require_at_most(int(before @ counts.astype(float)), MAX_ANSWERS, "answers")
        return self._with(self.as_given.times(counts), before * counts)

    @property
    def importance(self) -> Floats:
        """What one answer of each row weighs, up to a common factor."""
        each = self.as_given.amounts // (1 if self.counts is None else np.maximum(self.counts, 1))
        return (each / each.max() if self.exact else each).astype(float)

    def select(self, rows: Any) -> Self:
        """The instance of some rows, given as indices or a mask. It keeps every item."""
        columns = (self.counts, self.trials, self.swapped, self.same)
        counts, trials, swapped, same = (None if column is None else column[rows] for column in columns)
        amounts, unit = self.as_given
        fields = ExactWeights(amounts[rows], unit).as_fields(counts)
        return replace(
            self, rows=self.rows[rows], counts=counts, trials=trials, swapped=swapped, same=same, **fields
        )

    def with_design(self) -> Self:
        """The instance whose default order is the one that its rows state."""
        design = design_of(self.labels, self.rows, self.swapped)
        return replace(self, design=design, notes=(*[design.note] * bool(design.order), *self.notes))

    def _one_for_each_row(self, weights: Iterable[Any]) -> ExactWeights:
        if isinstance(weights, str) or not isinstance(weights, Iterable):
            raise InputError("weights must be a sequence with one number for each comparison")
        given = exact_weights(weights)
        if len(given.amounts) != len(self):
            raise InputError(f"there are {len(self)} comparisons but {len(given.amounts)} weights")
        return given

    def _with(self, weights: ExactWeights, counts: Ints | None) -> Self:
        weights = weights if self.same is None else weights.times((~self.same).astype(np.int64))
        return replace(self, counts=counts, **weights.as_fields(counts))

    def label_rows(self) -> list[tuple[Hashable, ...]]:
        """The comparisons under the user's labels: triplets where every row is one."""
        rows = self.rows[:, [0, 1, 3]] if self.is_triplets else self.rows
        return [tuple(self.labels[item] for item in row) for row in rows.tolist()]

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        kind = "triplets" if self.is_triplets else "quadruples"
        return f"<Instance: {self.num_items} items, {len(self)} {kind}>"

"""The answers, with who gave each and where it stands in its file."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from lloc_opt.analysis.data.trials import FEWEST_OBSERVERS, Trials
from lloc_opt.api.inputs import as_instance
from lloc_opt.formats.labels import by_appearance
from lloc_opt.formats.reading import Answers, read_answers
from lloc_opt.formats.sources import paths_in
from lloc_opt.formats.table import is_frame
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.sorting import natural_order
from lloc_opt.runtime.errors import InputError

# The name of a column, "none", or a value for each row. None looks for a column with a usual name.
Observer = str | Sequence[Hashable] | None

_OBSERVER_COLUMN = re.compile(
    r"((obs|observer|participant|subj|subject|worker|rater)[ ._-]?(u?id)?|puid)", re.I
)


class Factor(NamedTuple):
    """A column such as the observer: its values in natural order, and each row's place among them."""

    names: list[Hashable]
    of_row: Ints

    @classmethod
    def of(cls, values: Sequence[Hashable]) -> "Factor":
        by_text = {str(value): value for value in values}
        texts = list(by_text)
        rank = {texts[code]: place for place, code in enumerate(natural_order(texts))}
        return cls([by_text[text] for text in rank], np.array([rank[str(value)] for value in values]))

    def select(self, rows: Bools) -> "Factor":
        present, of_row = np.unique(self.of_row[rows], return_inverse=True)
        return Factor([self.names[code] for code in present], of_row)


@dataclass(frozen=True, eq=False)
class Observed:
    instance: Instance
    observers: Factor | None = None
    groups: Factor | None = None
    source: Answers | None = None
    source_rows: Ints | None = None

    @classmethod
    def of(cls, data: Any, weights: Iterable[Any] | None, observer: Observer, by: Observer = None) -> Self:
        if paths_in(data):
            data = read_answers(data)
        instance = as_instance(data.instance if isinstance(data, Answers) else data, weights)
        if observer is None:
            observer = next(filter(_OBSERVER_COLUMN.fullmatch, _header(data)), "none")
        is_unknown = isinstance(observer, str) and observer == "none"
        observers = None if is_unknown else _factor(data, observer, "observer", len(instance))
        groups = None if by is None else _factor(data, by, "by", len(instance))
        if groups and "" in groups.names:
            raise InputError("the column to group by is empty", int(groups.of_row.argmin()))
        return cls(
            instance, observers, groups, data if isinstance(data, Answers) else None, np.arange(len(instance))
        )

    @property
    def num_observers(self) -> int:
        return len(self.observers.names) if self.observers else 0

    @property
    def group_noun(self) -> str:
        are_observers = self.groups and self.observers and (self.groups.of_row == self.observers.of_row).all()
        return "observers" if are_observers else "groups"

    @cached_property
    def trials(self) -> Trials:
        resampled = self.observers if self.num_observers >= FEWEST_OBSERVERS else None
        return Trials.of(self.instance, resampled.of_row if resampled else None)

    @property
    def notes(self) -> tuple[str, ...]:
        note = (
            f"{self.num_observers} observers are too few to show how observers vary (it takes "
            f"{FEWEST_OBSERVERS}): the intervals describe these observers, not others like them."
        )
        return (note,) * (1 < self.num_observers < FEWEST_OBSERVERS)

    def places(self, rows: Ints) -> list[str]:
        """Where these rows stand in their file, or else their numbers from 1."""
        assert self.source_rows is not None
        rows = self.source_rows[rows]
        return self.source.places(rows) if self.source else list(map(str, rows + 1))

    def select(self, rows: Bools) -> "Observed":
        """Some rows, with only their own items."""
        part = self.instance.select(rows)
        labels, items = by_appearance(part.labels, part.rows)
        return Observed(
            replace(part, labels=labels, rows=items),
            self.observers.select(rows) if self.observers else None,
            self.groups.select(rows) if self.groups else None,
            self.source,
            None if self.source_rows is None else self.source_rows[rows],
        )

    def without(self, names: Sequence[Hashable]) -> "Observed":
        """Without these observers or, where no observers are known, these groups."""
        if not names:
            return self
        if not (factor := self.observers or self.groups):
            raise InputError("no observer can be left out, as no column is known to name the observers")
        code = {str(name): place for place, name in enumerate(factor.names)}
        for name in names:
            if str(name) not in code:
                raise InputError(f"there is no observer {name!r} to leave out")
        kept = ~np.isin(factor.of_row, [code[str(name)] for name in names])
        if not kept.any():
            raise InputError("every observer is left out")
        return self.select(kept)


def _header(data: Any) -> list[str]:
    return (
        data.header if isinstance(data, Answers) else list(map(str, data.columns)) if is_frame(data) else []
    )


def _factor(data: Any, column: Any, keyword: str, num_rows: int) -> Factor:
    if isinstance(column, str):
        if not _header(data):
            raise InputError(f"these data have no column {column!r}; give {keyword} a value for each row")
        column = (data if isinstance(data, Answers) else read_answers(data)).column(column)
    if not isinstance(column, Iterable):
        raise InputError(f"{keyword} must be a column's name or a value for each row, not {column!r}")
    values = column.tolist() if isinstance(column, np.ndarray) else list(column)
    if len(values) != num_rows:
        raise InputError(f"there are {num_rows:,} comparisons but {len(values):,} entries of {keyword}")
    return Factor.of(values)

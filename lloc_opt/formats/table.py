"""Named columns, wherever they come from, and some rows of them."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress
from typing import Any, Self

import numpy as np

from lloc_opt.formats.cells import as_text, cleaned, code_key, listing, name_key
from lloc_opt.formats.grids import Row
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.limits import MAX_ROWS
from lloc_opt.runtime.errors import InputError


class Listed(tuple[Any, ...]):
    """A list in a cell of a DataFrame. A plain tuple may be a label."""


@dataclass(frozen=True)
class Column:
    """Row i holds `values[codes[i]]`, so work on cells is done once for each value. "" is an empty cell."""

    values: list[Any]
    codes: Ints

    def test(self, holds: Callable[[Any], bool]) -> Bools:
        return np.fromiter(map(holds, self.values), bool, len(self.values))[self.codes]

    def mapped(self, number_of: Callable[[Any], int]) -> Ints:
        return np.fromiter(map(number_of, self.values), np.int64, len(self.values))[self.codes]

    def first_row_with(self, value: Any) -> int:
        return int(self.test(lambda cell: cell == value).argmax())

    def select(self, rows: Any) -> Self:
        """Some rows, with only the values that they hold."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.values)) > 0
        return type(self)(list(compress(self.values, used.tolist())), (used.cumsum() - 1)[codes])

    def to_list(self) -> list[Any]:
        return [self.values[code] for code in self.codes.tolist()]

    def __getitem__(self, row: int) -> Any:
        return self.values[self.codes[row]]


class Table(ABC):
    """With no header, the columns are numbered from 1. `first_rows` are the first rows of data, as text.

    `passed_over` has the line and cells of each title or comment that `read` has met.
    """

    first_rows: list[Row]
    has_header = True
    separator: str | None = None
    most_rows = MAX_ROWS
    notes: Sequence[str] = ()

    def __init__(self, name: str, header: Row, unit: str) -> None:
        self.name = name
        self.header = header
        self.unit = unit
        self.passed_over: dict[int, Row] = {}

    @abstractmethod
    def read(self, places: Sequence[int], num_items: int = 0) -> tuple[list[Column], Ints]:
        """These columns, and the line of each row. The limit on items holds for the first `num_items`."""

    def rows(
        self, names: Iterable[str], where: Mapping[str, Collection[Any]] | None = None, num_items: int = 0
    ) -> "Rows":
        """These columns, in the rows that hold one of the wanted values in each column of `where`."""
        names = list(dict.fromkeys([*names, *(where or {})]))
        columns, lines = self.read(list(map(self.place_of, names)), 0 if where else num_items)
        rows = Rows(self, dict(zip(names, columns, strict=True)), lines, np.arange(len(lines)))
        wanted = np.ones(len(rows), bool)
        for name, values in (where or {}).items():
            for_values = [self._holding(rows[name], name, cleaned(as_text(value))) for value in values]
            wanted &= np.any(for_values, axis=0)
        return rows.select(wanted)

    def place_of(self, column: str) -> int:
        places = places_named(self.header, str(column))
        if len(places) > 1:
            raise self.error(f"{len(places)} columns are named {column!r}")
        if not places:
            raise self.error(f"there is no column {column!r}, only {listing(self.header, 40)}")
        return places[0]

    def places_beside(self, names: Iterable[str]) -> list[int]:
        """The other columns that have a name."""
        taken = set(map(self.place_of, names))
        return [place for place, name in enumerate(self.header) if name and place not in taken]

    def spelt(self, column: str) -> str:
        """The column's name as the header has it."""
        return self.header[self.place_of(column)]

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name if line is None else self.where(line)}: {cause}")

    def where(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line}"

    def files_of(self, lines: Ints) -> tuple[Column, Ints]:
        """The file of each line, and its number there."""
        return Column([os.path.basename(self.name)], np.zeros_like(lines)), lines

    def _holding(self, column: Column, name: str, text: str) -> Bools:
        for key in (as_text, code_key):  # 2 finds 2.0, unless the column has 2 too.
            keys = Column(list(map(key, column.values)), column.codes)
            if (found := keys.test({key(text)}.__contains__)).any():
                return found
        raise self.error(f"column {name!r} never holds {text!r}, only {listing(map(as_text, column.values))}")


@dataclass(frozen=True)
class Rows:
    """Some columns of some rows. Row i is row `indices[i]` of the table, and stands on `lines[i]`."""

    table: Table
    columns: dict[str, Column]
    lines: Ints
    indices: Ints

    def select(self, rows: Any) -> Self:
        if rows.dtype == bool and rows.all():
            return self
        columns = {name: column.select(rows) for name, column in self.columns.items()}
        return type(self)(self.table, columns, self.lines[rows], self.indices[rows])

    @contextmanager
    def located(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.table.error(
                error.cause, None if error.row is None else self.lines[error.row]
            ) from None

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def __len__(self) -> int:
        return len(self.lines)


def is_frame(data: Any) -> bool:
    return hasattr(data, "columns") and hasattr(data, "to_numpy")


def places_named(header: Iterable[str], column: str) -> list[int]:
    """The columns of exactly this name or, failing that, of this name in another case or punctuation."""
    names, key = list(enumerate(header)), name_key(column)
    exact = [place for place, name in names if name == column]
    return exact or [place for place, name in names if name_key(name) == key]

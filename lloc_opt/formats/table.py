"""Named columns, from a file or from a DataFrame."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from operator import itemgetter
from typing import Any, Self

import numpy as np

from lloc_opt.formats.cells import cleaned, listing, name_key
from lloc_opt.formats.grids import Grid, Row
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.limits import MAX_ROWS
from lloc_opt.runtime.errors import InputError

_COMMENT_MARKS = ("#", "```")


@dataclass(frozen=True)
class Column:
    """Row i holds `values[codes[i]]`, so work on cells is done once for each value. "" is an empty cell."""

    values: list[Any]
    codes: Ints

    def test(self, holds: Callable[[Any], bool]) -> Bools:
        return np.fromiter(map(holds, self.values), bool, len(self.values))[self.codes]

    def select(self, rows: Any) -> Self:
        """Some rows, with only the values that they hold."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.values)) > 0
        return type(self)([self.values[code] for code in np.flatnonzero(used)], (used.cumsum() - 1)[codes])

    def to_list(self) -> list[Any]:
        return [self.values[code] for code in self.codes.tolist()]

    def __getitem__(self, row: int) -> Any:
        return self.values[self.codes[row]]


class Table(ABC):
    """`passed_over` has the line and cells of each title or comment that `read` has met."""

    def __init__(self, name: str, header: list[str], unit: str, separator: str | None = None) -> None:
        self.name = name
        self.header = header
        self.unit = unit
        self.separator = separator
        self.passed_over: dict[int, Row] = {}

    @abstractmethod
    def read(self, places: Sequence[int]) -> tuple[list[Column], Ints]:
        """These columns, and the line of each row."""

    def place_of(self, column: str | int) -> int:
        places = places_named(self.header, str(column))
        if len(places) > 1:
            raise self.error(f"{len(places)} columns are named {column!r}")
        if not places:
            raise self.error(f"there is no column {column!r}, only {listing(self.header, 40)}")
        return places[0]

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{'' if line is None else f', {self.unit} {line}'}: {cause}")


class FileTable(Table):
    """The rows of a grid from index `start` on."""

    def __init__(self, grid: Grid, header: list[str], start: int) -> None:
        super().__init__(grid.name, header, grid.unit, grid.separator)
        self._grid = grid
        self._start = start

    def read(self, places: Sequence[int]) -> tuple[list[Column], Ints]:
        indexes: list[dict[str, int]] = [defaultdict(count().__next__) for _ in places]
        parts: list[list[Ints]] = [[np.empty(0, np.int64)] for _ in range(len(places) + 1)]
        start, num_rows = self._start, 0
        for rows, lines in self._grid.chunks():
            if start or set(map(len, rows)) != {len(self.header)} or _may_hold_comments(rows):
                rows, lines = self._regular(rows, lines, start)
                start = 0
            if (num_rows := num_rows + len(rows)) > MAX_ROWS:
                raise self.error(f"there are more rows than the limit of {MAX_ROWS:,}")
            for place, index, codes in zip(places, indexes, parts, strict=False):
                cells = map(itemgetter(place), rows)
                codes.append(np.fromiter(map(index.__getitem__, cells), np.int64, len(rows)))
            parts[-1].append(lines)
        *codes, lines = map(np.concatenate, parts)
        return [Column(list(map(cleaned, index)), codes[k]) for k, index in enumerate(indexes)], lines

    def _regular(self, rows: list[Row], lines: Ints, start: int) -> tuple[list[Row], Ints]:
        """The rows that hold data, each at least as wide as the header."""
        width, kept = len(self.header), []
        for place, row in enumerate(rows):
            if place < start or is_comment(row, self.separator):
                self.passed_over[int(lines[place])] = row
            elif len(row) > width and any(map(cleaned, row[width:])):
                cause = f"it has {len(row)} cells, but the table has {width} columns"
                raise self.error(f"{cause}; put quotes around a cell that holds the separator", lines[place])
            elif len(row) > 1 or (row and cleaned(row[0])):
                row += [""] * (width - len(row))
                kept.append(place)
        return [rows[place] for place in kept], lines[kept]


class FrameTable(Table):
    """A DataFrame. Cells keep their types, and rows count from 0 as in `iloc`."""

    def __init__(self, frame: Any) -> None:
        super().__init__("DataFrame", [cleaned(str(name)) for name in frame.columns], "row")
        self._frame = frame

    def read(self, places: Sequence[int]) -> tuple[list[Column], Ints]:
        names = list(self._frame.columns)
        return [self._column(self._frame[names[place]]) for place in places], np.arange(len(self._frame))

    def _column(self, series: Any) -> Column:
        cells = series.to_list()
        if str(series.dtype).lower() in ("float16", "float32"):  # Widened, 0.1 has invented digits.
            cells = [
                cell and float(str(np.float32(cell))) if isinstance(cell, float) else cell for cell in cells
            ]
        index: dict[Any, int] = defaultdict(count().__next__)
        try:
            codes = np.fromiter(map(index.__getitem__, cells), np.int64, len(cells))
        except TypeError:
            raise self.error(f"column {series.name!r} holds values that cannot be labels") from None
        return Column(list(map(_frame_value, index)), codes)


def is_frame(data: Any) -> bool:
    return hasattr(data, "columns") and hasattr(data, "to_numpy")


def is_comment(row: Row, separator: str | None) -> bool:
    """A label may start with #, as colours do, so a full row is a comment only if a space follows it."""
    if not row or not row[0].startswith(_COMMENT_MARKS):
        return False
    return len(row) == 1 or row[0].lstrip("#").startswith(" ") or (separator == " " and row[0] == "#")


def places_named(header: Iterable[str], column: str) -> list[int]:
    """The columns of exactly this name or, failing that, of this name in another case or punctuation."""
    names, key = list(enumerate(header)), name_key(column)
    exact = [place for place, name in names if name == column]
    return exact or [place for place, name in names if name_key(name) == key]


def _may_hold_comments(rows: list[Row]) -> bool:
    first_cells = "".join(map(itemgetter(0), rows))
    return any(mark in first_cells for mark in _COMMENT_MARKS)


def _frame_value(cell: Any) -> Any:
    if isinstance(cell, np.generic):
        cell = cell.item()
    if isinstance(cell, str):
        return cleaned(cell)
    if cell is None or type(cell).__name__ in ("NAType", "NaTType") or cell != cell:
        return ""
    # One empty cell turns a whole column of ids into floats.
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell

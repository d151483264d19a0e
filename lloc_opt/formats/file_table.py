"""The table in a file."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from operator import itemgetter

import numpy as np

from lloc_opt.formats.cells import cleaned
from lloc_opt.formats.grids import COMMENT_MARKS, Grid, Row, is_comment
from lloc_opt.formats.table import Column, Table
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.limits import MAX_ITEMS


class FileTable(Table):
    """The rows of a grid from index `start` on, under a header or in a number of columns."""

    def __init__(self, grid: Grid, header: Row | int, start: int) -> None:
        self.has_header = not isinstance(header, int)
        names = [str(place + 1) for place in range(header)] if isinstance(header, int) else header
        super().__init__(grid.name, names, grid.unit)
        self.separator, self.notes = grid.separator, grid.notes
        rows = (row for place, row in grid.data_head.items() if place >= start)
        self.first_rows = [row + [""] * (len(names) - len(row)) for row in rows]
        self.grid = grid
        self.start = start

    def read(self, places: Sequence[int], num_items: int = 0) -> tuple[list[Column], Ints]:
        indexes: list[dict[str, int]] = [defaultdict(count().__next__) for _ in places]
        indexes[:num_items] = indexes[:1] * min(num_items, len(places))  # One index is quicker to search.
        parts: list[list[Ints]] = [[np.empty(0, np.int64)] for _ in range(len(places) + 1)]
        start, num_rows = self.start, 0
        for rows, lines in self.grid.chunks():
            if start or set(map(len, rows)) != {len(self.header)} or _may_hold_comments(rows):
                start, (rows, lines) = max(0, start - len(rows)), self._regular(rows, lines, start)
            if max(num_rows := num_rows + len(rows), self.grid.size - self.start) > self.most_rows:
                raise self.error(f"there are more rows than the limit of {self.most_rows:,}")
            for place, index, codes in zip(places, indexes, parts, strict=False):
                cells = map(itemgetter(place), rows)
                codes.append(np.fromiter(map(index.__getitem__, cells), np.int64, len(rows)))
            if num_items and len(indexes[0]) > MAX_ITEMS + 1:  # One may be the empty cell.
                raise self.error(f"there are more items than the limit of {MAX_ITEMS:,}")
            parts[-1].append(lines)
        *codes, lines = map(np.concatenate, parts)
        items = list(map(cleaned, indexes[0]))
        values = (items if index is indexes[0] else list(map(cleaned, index)) for index in indexes)
        return [Column(*column).select(np.s_[:]) for column in zip(values, codes, strict=True)], lines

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


def _may_hold_comments(rows: list[Row]) -> bool:
    first_cells = "".join(map(itemgetter(0), rows))
    return any(mark in first_cells for mark in COMMENT_MARKS)

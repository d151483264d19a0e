"""The tables of several files as one."""

import os
from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np

from lloc_opt.formats.table import Column, Table, places_named
from lloc_opt.problem.arrays import Ints

_LINES_PER_FILE = 2**32


class JoinedTable(Table):
    """Columns are matched by name, and are empty in a file that lacks them. A line tells its file too."""

    def __init__(self, tables: Sequence[Table], paths: Sequence[str]) -> None:
        header = list(tables[0].header)
        for table in tables[1:]:
            header += [name for name in table.header if name and not places_named(header, name)]
        super().__init__(f"{tables[0].name} and {len(tables) - 1:,} more", header, tables[0].unit)
        self._tables, self.has_header = tables, tables[0].has_header
        self._places = [[[*places_named(one.header, name), None][0] for name in header] for one in tables]
        names = list(map(os.path.basename, paths))
        self._names = names if len(set(names)) == len(names) else list(paths)
        self.separator = ";" if any(table.separator == ";" for table in tables) else tables[0].separator
        self.notes = list(dict.fromkeys(chain.from_iterable(table.notes for table in tables)))
        self.first_rows = [
            ["" if place is None else row[place] for place in places]
            for table, places in zip(tables, self._places, strict=True)
            for row in table.first_rows
        ]

    def read(self, places: Sequence[int], num_items: int = 0) -> tuple[list[Column], Ints]:
        parts, lines = [], []
        for number, (table, own) in enumerate(zip(self._tables, self._places, strict=True)):
            present = [place for place in map(own.__getitem__, places) if place is not None]
            columns, own_lines = table.read(present or [0], num_items)
            found, empty = iter(columns), Column([""], np.zeros_like(own_lines))
            parts.append([empty if own[place] is None else next(found) for place in places])
            lines.append(own_lines + number * _LINES_PER_FILE)
            if sum(map(len, lines)) > self.most_rows:
                raise self.error(f"there are more rows than the limit of {self.most_rows:,}")
            for line, row in table.passed_over.items():
                cells = ["" if place is None or place >= len(row) else row[place] for place in own]
                self.passed_over[line + number * _LINES_PER_FILE] = cells
        return list(map(_stacked, zip(*parts, strict=True))), np.concatenate(lines)

    def where(self, line: int) -> str:
        return self._tables[line // _LINES_PER_FILE].where(line % _LINES_PER_FILE)

    def files_of(self, lines: Ints) -> tuple[Column, Ints]:
        return Column(self._names, lines // _LINES_PER_FILE).select(np.s_[:]), lines % _LINES_PER_FILE


def _stacked(columns: Sequence[Column]) -> Column:
    values = list(chain.from_iterable(column.values for column in columns))
    code_of = {value: code for code, value in enumerate(dict.fromkeys(values))}
    starts = accumulate((len(column.values) for column in columns), initial=0)
    codes = np.concatenate([column.codes + start for column, start in zip(columns, starts, strict=False)])
    return Column(list(code_of), Column(values, codes).mapped(code_of.__getitem__))

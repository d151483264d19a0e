"""Square matrices of arc weights: bare, after their size as in LOLIB, or with names on rows and columns."""

from collections import defaultdict
from dataclasses import replace
from itertools import count, islice

import numpy as np

from lloc_opt.arc_set.graph import Graph
from lloc_opt.formats.amounts import weights_in
from lloc_opt.formats.cells import cleaned, listing, looks_missing, looks_numeric
from lloc_opt.formats.file_table import FileTable
from lloc_opt.formats.grids import Grid, Row, is_comment, trimmed
from lloc_opt.formats.table import Column
from lloc_opt.formats.text import located
from lloc_opt.runtime.errors import InputError


def matrix_in(table: FileTable, layout: str | None) -> Graph | None:
    """None if no layout is given and this is no matrix."""
    grid = table.grid
    # LOLIB's own files have a title above the size.
    start = next((place for place, row in islice(grid.data_head.items(), 2) if _is_size(row)), table.start)
    above = [place for place in grid.data_head if place < start][-1:]
    for first in (*above, start):
        body = [row for place, row in grid.data_head.items() if place >= first]
        if names := _names_in(body):
            return _read(grid, first + 1, names, len(names), keep_diagonal=layout != "lolib")
    if _is_size(body[0]):
        return _read(grid, start + 1, [], int(body[0][0]), keep_diagonal=layout == "matrix")
    with located(grid.name):
        is_matrix = layout is not None or _is_bare_matrix(body)
    return _read(grid, start, [], None, keep_diagonal=layout == "matrix") if is_matrix else None


def _is_size(row: Row) -> bool:
    return len(row) == 1 and row[0].isdecimal() and len(row[0]) < 10


def _names_in(rows: list[Row]) -> Row:
    """The names of the columns, if the first row has them and the next rows start with them."""
    header, starts = rows[0], [row[0] for row in rows[1:]]
    names = header[1:] if not header[0] or header[1:2] == starts[:1] else header
    is_numeric = all(looks_numeric(cell) or looks_missing(cell) for row in rows[1:2] for cell in row[1:])
    if all(map(looks_numeric, header)) or not starts or not is_numeric or len(names) < 2 + bool(header[0]):
        return []
    is_wide = max(map(len, rows[1:])) in (len(names), len(names) + 1) or not header[0]
    return names if is_wide and (names[0] == starts[0] or set(names) == set(starts)) else []


def _is_bare_matrix(body: list[Row]) -> bool:
    first, items, size = body[0], sorted(set(body[-1])), len(body)
    if len(items) > 2 and size > 1 and all(sorted(row) == items for row in body[1:]):
        if sorted(first) == items:
            raise InputError("these lines may be rankings; give --layout rankings, ranks, edges or matrix")
        if len(first) == len(items) and size > 2:
            raise InputError(
                f"give --layout ranks if {listing(first)} are items, each above its ranks; or --layout "
                "rankings with --columns if these columns hold the items, best first"
            )
    if size in (2, 3) and all(len(row) == size and all(map(looks_numeric, row)) for row in body):
        advice = "give --layout edges or --layout matrix"
        raise InputError(f"these may be {size} arcs or a {size} by {size} matrix; {advice}")
    return len(first) > 3 and all(map(looks_numeric, first))


def _read(grid: Grid, start: int, names: Row, size: int | None, keep_diagonal: bool) -> Graph:
    """The numbers from row `start` on. After a size, they may be wrapped in any way."""
    index: dict[str, int] = defaultdict(count().__next__)
    parts, lines, row_names = [], [], []
    for line, row in islice(enumerate(map(trimmed, grid.rows()), 1), start, None):
        if row and not is_comment(row, grid.separator):
            if names:  # Pivot tables and crosstables leave a cell empty where there is no arc.
                row_names.append(cleaned(row[0]))
                row = ["0" if looks_missing(cell.strip()) else cell for cell in row[1:]]
                row += ["0"] * (len(names) - len(row))
            parts.append(np.fromiter(map(index.__getitem__, row), np.int64, len(row)))
            lines.append(line)
    widths, codes = list(map(len, parts)), np.concatenate([np.empty(0, np.int64), *parts])
    with located(grid.name, grid.unit, lines):
        if names != row_names or len(set(names)) < len(names):
            raise InputError("the rows and the columns need the same distinct names, in one order")
        if names and names[-1].lower() in ("total", "sum", "all", "grand total"):
            raise InputError(f"{names[-1]!r} looks like a margin; delete its row and column, or rename it")
        if size is None or names:
            size = len(parts)
            for place in np.flatnonzero(np.array(widths) != size)[:1].tolist():
                cause = f"a matrix of {size} rows needs {size} numbers in each, not {widths[place]}"
                raise InputError(f"{cause}; for a list of arcs, give --columns", place)
        if len(codes) != size**2:
            raise InputError(f"a matrix of size {size} has {size**2:,} numbers, not {len(codes):,}")
    column = Column(list(map(cleaned, index)), codes)
    cells = np.flatnonzero(column.test(lambda cell: cell != "0"))
    is_ignored = (cells % (size + 1) == 0) & (not keep_diagonal)
    cells = cells[~is_ignored]
    with located(grid.name, grid.unit, np.repeat(lines, widths)[cells]):
        weights = weights_in(column.select(cells), grid.separator)
        graph = Graph.from_indices(names or range(size), cells // max(1, size), cells % max(1, size), weights)
    note = "The diagonal is ignored, as in LOLIB. With --layout matrix it counts as loops."
    return replace(graph.without_weightless_arcs(), notes=(note,) if is_ignored.any() else ())

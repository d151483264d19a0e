"""Square matrices of arc weights: bare, after their size as in LOLIB, or with names on rows and columns."""

from dataclasses import replace

import numpy as np

from lloc_opt.arc_set.graph import Graph
from lloc_opt.formats.cells import cleaned, looks_missing, looks_numeric
from lloc_opt.formats.grids import Grid, Row, is_comment, trimmed
from lloc_opt.formats.table import Column
from lloc_opt.formats.weights import weights_in
from lloc_opt.runtime.errors import InputError


def is_size(row: Row) -> bool:
    return len(row) == 1 and row[0].isdecimal() and len(row[0]) < 10


def has_names(rows: list[Row]) -> bool:
    """Whether the first row names the columns, and the next ones start with those names."""
    header, starts = rows[0], [row[0] for row in rows[1:]]
    names = header[1:] if not header[0] or header[1:2] == starts[:1] else header
    is_numeric = all(looks_numeric(cell) or looks_missing(cell) for row in rows[1:2] for cell in row[1:])
    if all(map(looks_numeric, header)) or not starts or not is_numeric:
        return False
    is_wide = max(map(len, rows[1:])) in (len(names), len(names) + 1) or not header[0]
    return (
        len(names) > 1 + bool(header[0]) and is_wide and (names[0] == starts[0] or set(names) == set(starts))
    )


def read_matrix(grid: Grid, start: int, named: bool, keep_diagonal: bool) -> Graph:
    """The matrix that begins at row `start`. After a size, its rows may be wrapped in any way."""
    index: dict[str, int] = {}
    parts, lines, names = [], [], []
    size, labels = None, None
    for place, raw in enumerate(grid.rows()):
        row = trimmed(list(raw))
        if place < start or not row or is_comment(row, grid.separator):
            continue
        if place == start and named:
            labels = list(map(cleaned, row))
            starts = [cells[0] for later, cells in grid.data_head.items() if later > start]
            labels = labels[labels[0] not in starts :]
        elif place == start and is_size(list(map(cleaned, row))):
            size = int(cleaned(row[0]))
        else:
            names.append(cleaned(row.pop(0)) if named else "")
            if labels is not None:  # Pivot tables and crosstables leave a cell empty where there is no arc.
                row = ["0" if looks_missing(cell.strip()) else cell for cell in row]
                row += ["0"] * (len(labels) - len(row))
            parts.append(np.array([index.setdefault(cell, len(index)) for cell in row], np.int64))
            lines.append(place + 1)
    codes = np.concatenate([np.empty(0, np.int64), *parts])
    if size is None:
        size = len(parts)
        for line, part in zip(lines, parts, strict=True):
            if len(part) != size:
                cause = f"a matrix of {size} rows needs {size} numbers in each, not {len(part)}"
                raise InputError(f"{grid.name}, {grid.unit} {line}: {cause}")
    elif len(codes) != size**2:
        raise InputError(f"{grid.name}: a matrix of size {size} has {size**2:,} numbers, not {len(codes):,}")
    if labels is not None and (labels != names or len(set(names)) < size):
        raise InputError(f"{grid.name}: the rows and the columns need the same distinct names, in one order")
    column = Column(list(map(cleaned, index)), codes)
    cells = np.flatnonzero(column.test(lambda cell: cell != "0"))
    on_diagonal = cells % (size + 1) == 0
    ignored = not keep_diagonal and bool(on_diagonal.any())
    cells = cells[~on_diagonal] if ignored else cells
    try:
        weights = weights_in(column.select(cells), grid.separator)
        graph = Graph.from_indices(names if named else range(size), *np.divmod(cells, max(1, size)), weights)
    except InputError as error:
        if error.row is None:
            raise InputError(f"{grid.name}: {error.cause}") from None
        line = np.repeat(lines, list(map(len, parts)))[cells[error.row]]
        raise InputError(f"{grid.name}, {grid.unit} {line}: {error.cause}") from None
    notes = ("The diagonal is ignored, as in LOLIB. With --layout matrix it counts as loops.",) * ignored
    return replace(graph.without_weightless_arcs(), notes=notes)

"""Arcs, one to a line: tail, head and perhaps a weight."""

from dataclasses import replace

import numpy as np

from lloc_opt.arc_set.graph import Graph
from lloc_opt.formats.cells import is_number, listing, looks_numeric, name_key
from lloc_opt.formats.grids import Grid, Row
from lloc_opt.formats.labels import missing_cells, shared_labels
from lloc_opt.formats.table import FileTable
from lloc_opt.formats.weights import weights_in
from lloc_opt.runtime.errors import InputError

_END_NAMES = [("source", "target"), ("from", "to"), ("tail", "head"), ("src", "dst"), ("winner", "loser")]
_WEIGHT_NAMES = ("weight", "weights", "cost", "count", "value", "w")
_ADVICE = "if this is no edge list, say what it is with --layout"


def named_ends(row: Row) -> list[int] | None:
    """The columns of the tail and the head, if this row is a header that we know."""
    keys = list(map(name_key, row))
    for ends in _END_NAMES:
        if set(ends) <= set(keys) and not any(map(looks_numeric, row)):
            return [keys.index(end) for end in ends]
    return [0, 1] if keys[2:] == ["weight"] else None


def read_edge_list(grid: Grid, rows: dict[int, Row], is_declared: bool) -> Graph:
    """`rows` are the first rows of the grid that hold data, by their place in it."""
    table, places = _table(grid, rows)
    columns, lines = table.read(places)
    labels, ends = shared_labels(columns[:2])
    if twice := [table.header[place] for place in places[:2] if table.header[place] in set(labels) - {""}]:
        raise table.error(f"{twice[0]!r} names a column and a node; start with a header of other names")
    try:
        if (missing := missing_cells(labels, ends).any(axis=1)).any():
            raise InputError(f"an arc needs a tail and a head; {_ADVICE}", int(missing.argmax()))
        weights = weights_in(columns[2], grid.separator) if len(columns) > 2 else None
        graph = Graph.from_indices(labels, ends[:, 0], ends[:, 1], weights)
    except InputError as error:
        raise table.error(error.cause, None if error.row is None else lines[error.row]) from None
    if not is_declared and _starts_with_counts(graph):
        cause = "this may be an arc, or count the nodes and arcs; delete the line, or give --layout edges"
        raise table.error(cause, lines[0])
    return graph if len(lines) else replace(graph, notes=("The file has no arcs.",))


def _table(grid: Grid, rows: dict[int, Row]) -> tuple[FileTable, list[int]]:
    if not rows:
        return FileTable(grid, ["", ""], len(grid.head)), [0, 1]
    (start, first), *body = rows.items()
    for place, row in list(rows.items())[:5]:
        if ends := named_ends(row):
            return _under_header(FileTable(grid, row, place + 1), ends)
    if body and len(first) > 1 and _is_unlike(first, [row for _, row in body]):
        return _under_header(FileTable(grid, first, start + 1), [0, 1])
    width = max(2, *map(len, rows.values()))
    table = FileTable(grid, [""] * width, start)
    if width > 3:
        line = next(place for place, row in rows.items() if len(row) > 3) + 1
        raise table.error(f"an arc has a tail, a head and perhaps a weight, not more; {_ADVICE}", line)
    return table, list(range(width))


def _under_header(table: FileTable, ends: list[int]) -> tuple[FileTable, list[int]]:
    weight = [column for column, name in enumerate(table.header) if name_key(name) in _WEIGHT_NAMES]
    others = [name for column, name in enumerate(table.header) if name and column not in ends]
    if others and len(weight) != 1:
        raise table.error(f"of the columns {listing(others)}, name one 'weight' or delete them")
    return table, ends + weight


def _is_unlike(first: Row, body: list[Row]) -> bool:
    """Whether it has words where every other row has numbers."""
    numeric = [all(len(row) > column and looks_numeric(row[column]) for row in body) for column in range(2)]
    return all(numeric) and not any(map(looks_numeric, first))


def _starts_with_counts(graph: Graph) -> bool:
    if len(graph.weights) < 2:
        return False
    nodes, arcs = (str(graph.labels[ends[0]]) for ends in (graph.tails, graph.heads))
    num_nodes = int(np.count_nonzero(np.bincount(np.append(graph.tails[1:], graph.heads[1:]))))
    return arcs == str(len(graph.weights) - 1) and is_number(nodes) and float(nodes) >= num_nodes

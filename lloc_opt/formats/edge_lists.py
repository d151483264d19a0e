"""Arcs, one to a row: a table of tails and heads, or a DIMACS file."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lloc_opt.arc_set.graph import MAX_ARCS, Graph
from lloc_opt.formats.amounts import weights_in
from lloc_opt.formats.cells import is_number, listing, looks_numeric, name_key
from lloc_opt.formats.comparisons import comparisons_in
from lloc_opt.formats.file_table import FileTable
from lloc_opt.formats.grids import Grid, Row
from lloc_opt.formats.headers import ARC_WEIGHT_NAMES, completed
from lloc_opt.formats.layout import Layout
from lloc_opt.formats.sources import with_any_header
from lloc_opt.formats.table import Table
from lloc_opt.problem.limits import MAX_ITEMS, require_at_most
from lloc_opt.runtime.errors import InputError

_ADVICE = "name the tail and the head with --columns A,B or, for any other kind of file, give --layout"


def read_edge_list(table: Table, layout: Layout, is_declared: bool) -> Graph:
    notes, is_assumed = [], not (layout.columns or table.has_header)
    if is_assumed:
        table = with_any_header(table) if isinstance(table, FileTable) else table
        layout = _assumed(table, layout)
        if table.has_header:
            notes.append(f"The header was read as tail, head: {listing(layout.columns)}.")
        elif isinstance(table, FileTable):
            cells = "tail, head, weight" if layout.weight else "tail, head"
            notes.append(f"There is no header, so each row was read as {cells}.")
    layout = completed(layout, table)
    table.most_rows = table.most_rows if layout.where else MAX_ARCS
    arcs = comparisons_in(table, layout)
    if table.has_header and (twice := set(map(table.spelt, layout.columns)).intersection(arcs.labels)):
        raise table.error(f"{min(twice)!r} names a column and a node; start with a header of other names")
    with arcs.rows.located():
        weights = weights_in(arcs.rows[layout.weight], table.separator) if layout.weight else arcs.counts
        graph = Graph.from_indices(arcs.labels, arcs.items[:, 0], arcs.items[:, 1], weights)
        if is_assumed and isinstance(table, FileTable) and not table.has_header:
            _require_first_arc(graph, table.first_rows[0], is_declared)
    return replace(graph, notes=(*notes, *arcs.notes))


def read_dimacs(grid: Grid, layout: Layout, num_nodes: int, num_arcs: int) -> Graph:
    """Lines `a tail head weight`, with the nodes numbered from 1."""

    def rows() -> Iterator[Row]:
        for line, (kind, *cells) in enumerate((text.split() or ["c"] for text in grid.lines()), 1):
            if kind not in ("a", "c", "p", "n"):
                cause = "this edge has no direction" if kind == "e" else "a DIMACS arc starts with 'a'"
                raise InputError(f"{grid.name}, line {line}: {cause}")
            yield cells if kind == "a" else []

    require_at_most(num_nodes, MAX_ITEMS, f"nodes in {grid.name}")
    require_at_most(num_arcs, MAX_ARCS, f"arcs in {grid.name}")
    arcs = replace(grid, rows=rows, size=num_arcs, separator=None)
    table = FileTable(arcs, max([2, *map(len, arcs.data_head.values())]), 0)
    if len(table.header) > 3 and not (layout.weight or "weight" in layout.declined):
        raise table.error("an arc has several numbers; give --weight 3 for the first, or --weight none")
    layout = replace(_numbered(table, layout), declined=layout.declined | {"answer"})
    graph = read_edge_list(table, layout, True)
    if len(graph.weights) != num_arcs and not layout.where:
        raise table.error(f"it announces {num_arcs:,} arcs, but has {len(graph.weights):,}")
    first = int("0" not in graph.labels)
    nodes = dict.fromkeys([*graph.labels, *(numbered := list(map(str, range(first, first + num_nodes))))])
    if len(nodes) > num_nodes and (graph.num_nodes > num_nodes or all(map(is_number, map(str, nodes)))):
        stray = min(set(graph.labels).difference(numbered), key=str)
        raise table.error(f"it announces {num_nodes:,} nodes, but has a node {stray}")
    return replace(graph, labels=tuple(nodes)) if len(nodes) == num_nodes else graph


def _assumed(table: Table, layout: Layout) -> Layout:
    """The tail and the head are the two columns that are no weights."""
    if table.has_header:
        names = [table.header[place] for place in table.places_beside(layout.named)]
        ends = [name for name in names if name_key(name) not in ARC_WEIGHT_NAMES]
        unnamed = (row[k] for row in table.first_rows for k, name in enumerate(table.header) if not name)
        if len(ends) != 2 or any(cell and not is_number(cell) for cell in unnamed):
            raise table.error(f"the header {listing(table.header, 40)} is not a known one; {_ADVICE}")
        return replace(layout, columns=ends)
    if len(table.header) not in (2, 3):
        cells = f"not {len(table.header)} cells"
        raise table.error(f"an arc has a tail, a head and perhaps a weight, {cells}; {_ADVICE}")
    return _numbered(table, layout)


def _numbered(table: Table, layout: Layout) -> Layout:
    is_weight = len(table.header) == 3 and "3" not in layout.named and "weight" not in layout.declined
    return replace(layout, columns=["1", "2"], weight="3" if is_weight else layout.weight)


def _require_first_arc(graph: Graph, first: Row, is_declared: bool) -> None:
    """The first row may be a header in words that we do not know, or the size of the graph."""
    later, num_later = np.union1d(graph.tails[1:], graph.heads[1:]), len(graph.tails) - 1
    if num_later > 1 and not any(map(looks_numeric, first)) and not np.isin(graph.rows[0], later).any():
        advice = "if so, name the tail and the head with --columns A,B, or else give --columns 1,2"
        raise InputError(f"the first row, {listing(first, 40)}, may be a header; {advice}")
    is_size = num_later and first[1:2] == [str(num_later)] and is_number(first[0])
    if is_size and not is_declared and float(first[0]) >= len(later):
        advice = "delete the line if it counts them, or give --layout edges if it is an arc"
        raise InputError(f"this may be an arc, or count the nodes and arcs; {advice}", 0)

"""Arcs, one to a row: a table of tails and heads, or a DIMACS file."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lloc_opt.arc_set.graph import MAX_ARCS, Graph
from lloc_opt.formats.cells import is_number, listing, looks_numeric, name_key
from lloc_opt.formats.comparisons import comparisons_in
from lloc_opt.formats.file_table import FileTable
from lloc_opt.formats.grids import Grid, Row
from lloc_opt.formats.headers import ARC_WEIGHT_NAMES, completed
from lloc_opt.formats.layout import Layout
from lloc_opt.formats.sources import under_header
from lloc_opt.formats.table import Table
from lloc_opt.formats.weights import weights_in
from lloc_opt.problem.limits import MAX_ITEMS, require_at_most
from lloc_opt.runtime.errors import InputError

DIMACS_PROBLEM = re.compile(r"p\s+\S+\s+([0-9]{1,12})\s+([0-9]{1,12})\s*")

_ADVICE = (
    "name the tail and the head with --columns A,B or, if this is no edge list, say what it is with --layout"
)


def read_edge_list(table: Table, layout: Layout, is_declared: bool) -> Graph:
    notes = []
    if not layout.columns and not table.has_header:
        table, layout = _without_known_header(table, layout)
        if table.has_header:
            notes.append(f"The header was read as tail, head: {listing(layout.columns)}.")
        elif isinstance(table, FileTable):
            notes.append(
                f"There is no header, so each row was read as tail, head{', weight' * bool(layout.weight)}."
            )
    else:
        is_declared = True
    layout = completed(layout, table)
    table.most_rows = table.most_rows if layout.where else MAX_ARCS
    arcs = comparisons_in(table, layout)
    if table.has_header and (twice := set(map(table.spelt, layout.columns)).intersection(arcs.labels)):
        raise table.error(f"{min(twice)!r} names a column and a node; start with a header of other names")
    with arcs.rows.located():
        weights = weights_in(arcs.rows[layout.weight], table.separator) if layout.weight else arcs.counts
        graph = Graph.from_indices(arcs.labels, arcs.items[:, 0], arcs.items[:, 1], weights)
    if not is_declared and _starts_with_counts(graph):
        cause = "this may be an arc, or count the nodes and arcs; delete the line, or give --layout edges"
        raise arcs.rows.error(cause, 0)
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
        raise table.error(
            "an arc has several numbers; choose with --weight 3 for the first, or --weight none"
        )
    weight = layout.weight or ("3" if len(table.header) == 3 and "weight" not in layout.declined else None)
    graph = read_edge_list(table, replace(layout, columns=["1", "2"], weight=weight), True)
    if len(graph.weights) != num_arcs and not layout.where:
        raise table.error(f"it announces {num_arcs:,} arcs, but has {len(graph.weights):,}")
    nodes = dict.fromkeys([*graph.labels, *map(str, range(1, num_nodes + 1))])
    return replace(graph, labels=tuple(nodes)) if len(nodes) == num_nodes else graph


def _without_known_header(table: Table, layout: Layout) -> tuple[Table, Layout]:
    first, *body = table.first_rows or [[]]
    if isinstance(table, FileTable) and len(first) > 1 and not any(map(looks_numeric, first)):
        has_numbers = any(
            all(looks_numeric(row[place]) for row in body if row[place:])
            for place in range(len(first))
            if body
        )
        if has_numbers or name_key(first[-1]) in ARC_WEIGHT_NAMES[:2]:
            table = under_header(table.grid, table.start)
            names = [name for name in table.header if name and name_key(name) not in ARC_WEIGHT_NAMES]
            names = [name for name in names if name not in layout.named]
            unnamed = (
                cell for row in body for cell, name in zip(row, table.header, strict=False) if not name
            )
            if len(names) != 2 or any(cell and not is_number(cell) for cell in unnamed):
                raise table.error(f"the header {listing(first, 40)} is not a known one; {_ADVICE}")
            return table, replace(layout, columns=names)
        uses = Counter(cell for row in body for cell in row[:2])
        if (
            not (uses[first[0]] or uses[first[1]])
            and _is_alone(table, first)
            and max(uses.values(), default=0) > 1
        ):
            raise table.error(
                f"the first row, {listing(first, 40)}, may be a header; if so, name the tail and the head "
                "with --columns A,B, and if it is an arc, give --columns 1,2"
            )
    if len(table.header) > 3:
        raise table.error(
            f"an arc has a tail, a head and perhaps a weight, not {len(table.header)} cells; {_ADVICE}"
        )
    if len(table.header) < 2:
        raise table.error(
            "an arc needs a tail and a head; if this is no edge list, say what it is with --layout"
        )
    is_weight = len(table.header) == 3 and "3" not in layout.named and "weight" not in layout.declined
    return table, replace(layout, columns=["1", "2"], weight="3" if is_weight else layout.weight)


def _is_alone(table: Table, first: Row) -> bool:
    """Whether no later row names either end of the first."""
    table.most_rows = MAX_ARCS
    ends = table.rows(["1", "2"]).columns.values()
    return not any(column.test(first[:2].__contains__)[1:].any() for column in ends)


def _starts_with_counts(graph: Graph) -> bool:
    nodes, arcs = (str(graph.labels[ends[0]]) for ends in (graph.tails, graph.heads))
    if arcs != str(len(graph.weights) - 1) or len(graph.weights) < 2 or not is_number(nodes):
        return False
    return float(nodes) >= len(np.union1d(graph.tails[1:], graph.heads[1:]))

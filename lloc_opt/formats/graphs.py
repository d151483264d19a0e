"""`read_graph`: tell an edge list, a matrix and rankings apart, or ask which it is."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from lloc_opt.arc_set.graph import Graph
from lloc_opt.formats.cells import cleaned, is_numbers
from lloc_opt.formats.edge_lists import read_dimacs, read_edge_list
from lloc_opt.formats.frame_table import FrameTable
from lloc_opt.formats.grids import COMMENT_MARKS, Grid
from lloc_opt.formats.headers import is_header
from lloc_opt.formats.layout import LAYOUTS, Layout
from lloc_opt.formats.matrices import matrix_in
from lloc_opt.formats.rankings import read_rank_table, read_ranking_lines
from lloc_opt.formats.sources import grids_of, is_path, table_in, under_header, with_any_header
from lloc_opt.formats.table import Table
from lloc_opt.formats.text import name_of, read_bytes
from lloc_opt.runtime.errors import InputError


def read_graph(
    path: Any,
    layout: str | None = None,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    known_as: Collection[str] = (),
    **options: Any,
) -> Graph:
    """Read a file, standard input ("-"), a DataFrame or an array. The options are those of `read_answers`.

    Without a `layout`, the contents must leave no doubt. `known_as` has the nodes of a stored certificate,
    which may call the items of a PrefLib file by their numbers.
    """
    if layout is not None and layout not in LAYOUTS:
        raise InputError(f"unknown layout {layout!r}; choose from {', '.join(LAYOUTS)}")
    given = Layout.of(options, is_graph=True)
    if layout in ("lolib", "matrix") and (given.named or not is_path(path)):
        raise InputError("a matrix is read whole, from a file, and takes no options for columns")
    if not is_path(path):
        return _in_table(FrameTable(path), layout, given)
    grids = grids_of(read_bytes(path), name_of(path), sheet, encoding)
    grids = [grid if grid.text or given.is_numbered else _without_margin(grid) for grid in grids]
    problem = re.fullmatch(r"p\s+\S+\s+(\d{1,12})\s+(\d{1,12})", next(_lines(grids[0], ("c", "#")), ""))
    if problem and layout in (None, "edges"):
        return read_dimacs(grids[0], given, *map(int, problem.groups()))
    may_have_header = layout in (None, "edges") or bool(given.columns)
    table = table_in(grids, lambda row: may_have_header and is_header(given, row), 2)
    if not (given.named or table.has_header):
        if layout == "rankings" or (layout is None and _looks_like_rankings(table.grid)):
            return read_ranking_lines(table.grid, layout is not None, given.exact_labels, known_as)
        if layout in (None, "lolib", "matrix") and (graph := matrix_in(table, layout)):
            return graph
    if layout in ("rankings", "ranks") and not given.columns:
        table = with_any_header(table)
        if not (table.has_header or is_numbers(table.first_rows[0])):
            table = under_header(table.grid, table.start)
    return _in_table(table, layout, given)


def _in_table(table: Table, layout: str | None, given: Layout) -> Graph:
    if layout in ("rankings", "ranks"):
        return read_rank_table(table, given, holds_ranks=layout == "ranks")
    return read_edge_list(table, given, is_declared=layout is not None)


def _without_margin(grid: Grid) -> Grid:
    """A table may start in any column of a sheet."""
    margin = min((next(k for k, cell in enumerate(row) if cell) for row in grid.head if row), default=0)
    return replace(grid, rows=lambda: (row[margin:] for row in grid.rows())) if margin else grid


def _lines(grid: Grid, comment_marks: tuple[str, ...]) -> Iterator[str]:
    return (line[:1000] for line in map(cleaned, grid.lines()) if line and not line.startswith(comment_marks))


def _looks_like_rankings(grid: Grid) -> bool:
    """Whether most of the first lines are as `name: best ... worst` or `best > ... > worst`."""
    lines = list(islice(_lines(grid, COMMENT_MARKS), 20))
    return 2 * sum(bool(re.match(r"[^:{]*:\s|.* > ", line)) for line in lines) > len(lines)

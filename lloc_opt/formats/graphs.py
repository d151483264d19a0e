"""`read_graph`: tell an edge list, a matrix and rankings apart, or ask which it is."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from lloc_opt.arc_set.graph import Graph
from lloc_opt.formats.cells import cleaned, is_numbers, listing, looks_numeric
from lloc_opt.formats.edge_lists import DIMACS_PROBLEM, read_dimacs, read_edge_list
from lloc_opt.formats.file_table import FileTable
from lloc_opt.formats.frame_table import FrameTable
from lloc_opt.formats.grids import COMMENT_MARKS, Grid, Row
from lloc_opt.formats.headers import is_header
from lloc_opt.formats.layout import LAYOUTS, Layout
from lloc_opt.formats.matrices import has_names, is_size, read_matrix
from lloc_opt.formats.rank_tables import read_rank_table
from lloc_opt.formats.rankings import looks_like_rankings, read_ranking_lines
from lloc_opt.formats.sources import is_path, read_grids, table_in, under_header
from lloc_opt.formats.table import Table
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
    if is_path(path):
        return _in_grids(read_grids(path, sheet, encoding), layout, given, known_as)
    return _in_table(FrameTable(path), layout, given)


def _in_table(table: Table, layout: str | None, given: Layout) -> Graph:
    if layout in ("rankings", "ranks"):
        return read_rank_table(table, given, holds_ranks=layout == "ranks")
    return read_edge_list(table, given, is_declared=layout is not None)


def _in_grids(grids: list[Grid], layout: str | None, given: Layout, known_as: Collection[str]) -> Graph:
    grids = [grid if grid.text or given.is_numbered else _without_margin(grid) for grid in grids]
    lines = _first_lines(grids[0]) if grids[0].text or len(grids) == 1 else []
    if (
        layout in (None, "edges")
        and lines
        and (problem := DIMACS_PROBLEM.fullmatch(_after_comments(grids[0])))
    ):
        return read_dimacs(grids[0], given, *map(int, problem.groups()))
    is_plain = layout in (None, "edges") or bool(given.columns)
    table = table_in(grids, partial(is_header, given) if is_plain else lambda _: False, 2)
    if not (given.named or table.has_header):
        if layout == "rankings" or (layout is None and looks_like_rankings(lines)):
            return read_ranking_lines(table.grid, layout is not None, given.exact_labels, known_as)
        if layout in (None, "lolib", "matrix") and (graph := _matrix_in(table, layout)):
            return graph
    if layout in ("rankings", "ranks") and not (given.columns or is_numbers(table.first_rows[0])):
        table = under_header(table.grid, table.start)
    return _in_table(table, layout, given)


def _without_margin(grid: Grid) -> Grid:
    """A table may start in any column of a sheet."""
    margin = min((next(k for k, cell in enumerate(row) if cell) for row in grid.head if row), default=0)
    return replace(grid, rows=lambda: (row[margin:] for row in grid.rows())) if margin else grid


def _first_lines(grid: Grid) -> list[str]:
    lines = (line for line in map(cleaned, grid.lines()) if line and not line.startswith(COMMENT_MARKS))
    return [line[:1000] for line in islice(lines, 20)]


def _after_comments(grid: Grid) -> str:
    """The first line that is no DIMACS comment."""
    lines = (line for line in map(cleaned, grid.lines()) if line and not line.startswith(("c", "#")))
    return next(lines, "")


def _matrix_in(table: FileTable, layout: str | None) -> Graph | None:
    grid = table.grid
    # LOLIB's own files have a title above the size.
    start = next((place for place, row in islice(grid.data_head.items(), 2) if is_size(row)), table.start)
    above = [place for place in grid.data_head if place < start][-1:]
    for first in (*above, start):
        body = [row for place, row in grid.data_head.items() if place >= first]
        if has_names(body):
            return read_matrix(grid, first, True, keep_diagonal=layout != "lolib")
    if layout is None and not _is_matrix(body, table):
        return None
    return read_matrix(grid, start, False, keep_diagonal=layout == "matrix")


def _is_matrix(body: list[Row], table: Table) -> bool:
    first, items = body[0], sorted(set(body[-1]))
    if len(items) > 2 and len(body) > 1 and all(sorted(row) == items for row in body[1:]):
        if sorted(first) == items:
            raise table.error("these lines may be rankings; give --layout rankings, ranks, edges or matrix")
        if len(first) == len(items) and len(body) > 2:
            raise table.error(
                f"give --layout ranks if {listing(first)} are items, each above its ranks; or --layout "
                "rankings with --columns if these columns hold the items, best first"
            )
    if is_size(first) or not all(map(looks_numeric, first)):
        return is_size(first)
    if len(body) in (2, 3) and all(len(row) == len(body) and all(map(looks_numeric, row)) for row in body):
        size = len(body)
        raise table.error(
            f"these may be {size} arcs or a {size} by {size} matrix; give --layout edges or --layout matrix"
        )
    return len(first) > 3

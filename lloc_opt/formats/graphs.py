"""`read_graph`: tell an edge list, a matrix and rankings apart, or ask which it is."""

from lloc_opt.arc_set.graph import Graph
from lloc_opt.formats.cells import looks_numeric
from lloc_opt.formats.edge_lists import named_ends, read_edge_list
from lloc_opt.formats.grids import Grid, Row, grids_of
from lloc_opt.formats.matrices import has_names, is_size, read_matrix
from lloc_opt.formats.rankings import has_named_lines, read_rankings
from lloc_opt.formats.table import is_comment
from lloc_opt.formats.text import FilePath, decode, name_of, read_bytes
from lloc_opt.runtime.errors import InputError

LAYOUTS = ("edges", "lolib", "matrix", "rankings")


def read_graph(path: FilePath, layout: str | None = None) -> Graph:
    """Read a file, or standard input for "-". Without a `layout`, the contents must leave no doubt."""
    if layout is not None and layout not in LAYOUTS:
        raise InputError(f"unknown layout {layout!r}; choose from {', '.join(LAYOUTS)}")
    name = name_of(path)
    text = decode(read_bytes(path), name)
    if layout == "rankings" or (layout is None and has_named_lines(text)):
        return read_rankings(text, name, allow_partial=layout is not None)
    grid = _best_grid(grids_of(text.encode(errors="replace"), name, encoding="utf-8"))
    rows = _data_rows(grid)
    if layout == "edges" or not rows:
        return read_edge_list(grid, rows, is_declared=True)
    # LOLIB's own files have a title above the size.
    start = next((place for place, row in list(rows.items())[:2] if is_size(row)), next(iter(rows)))
    body = [row for place, row in rows.items() if place >= start]
    named = len(body) > 1 and not all(map(looks_numeric, body[0])) and has_names(body[0], body[1])
    if layout is None and not named and not _is_matrix(body, name):
        return read_edge_list(grid, rows, is_declared=False)
    return read_matrix(grid, start, named, keep_diagonal=layout == "matrix" or (named and layout is None))


def _data_rows(grid: Grid) -> dict[int, Row]:
    rows = enumerate(grid.head)
    return {
        place: row for place, row in rows if row and row[0] != "%" and not is_comment(row, grid.separator)
    }


def _best_grid(grids: list[Grid]) -> Grid:
    """The first separator that splits most rows. The last is white space, which may mix tabs and spaces."""
    if not all(
        looks_numeric(cell) and "," not in cell for row in _data_rows(grids[-1]).values() for cell in row
    ):
        for grid in grids:
            rows = _data_rows(grid).values()
            if 2 * sum(len(row) > 1 for row in rows) > len(rows):
                return grid
    return grids[-1]


def _is_matrix(body: list[Row], name: str) -> bool:
    first = body[0]
    if named_ends(first):
        return False
    items = sorted(set(first))
    if len(items) > 2 and len(body) > 1 and all(sorted(row) == items for row in body):
        raise InputError(f"{name}: these lines may be rankings; give --layout rankings, edges or matrix")
    if is_size(first):
        return True
    if not all(map(looks_numeric, first)):
        return False
    if len(body) in (2, 3) and all(len(row) == len(body) and all(map(looks_numeric, row)) for row in body):
        raise InputError(
            f"{name}: these may be {len(body)} arcs or a {len(body)} by {len(body)} matrix; "
            "give --layout edges or --layout matrix"
        )
    return len(first) > 3

"""The one way from a file, a DataFrame or an array to its table."""

import os
from collections import Counter
from collections.abc import Callable
from typing import Any

from lloc_opt.formats.cells import is_numbers, listing, looks_missing, looks_numeric, name_key
from lloc_opt.formats.file_table import FileTable
from lloc_opt.formats.frame_table import FrameTable
from lloc_opt.formats.grids import Grid, Row, text_grids
from lloc_opt.formats.table import Table
from lloc_opt.formats.text import is_binary, name_of, read_bytes
from lloc_opt.runtime.errors import InputError


def read_table(
    source: Any,
    is_header: Callable[[Row], bool],
    sheet: str | None = None,
    encoding: str | None = None,
    least_columns: int = 2,
) -> Table:
    """The table under the first row that passes `is_header`, or else with its columns numbered from 1."""
    if not is_path(source):
        return FrameTable(source)
    return table_in(grids_of(read_bytes(source), name_of(source), sheet, encoding), is_header, least_columns)


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def paths_in(source: Any) -> list[Any]:
    """The files that a path or a list of paths names. Any other data names none."""
    paths = source if isinstance(source, list | tuple) else [source]
    return list(paths) if all(map(is_path, paths)) else []


def grids_of(data: bytes, name: str, sheet: str | None = None, encoding: str | None = None) -> list[Grid]:
    may_be_json = data[:1000].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"[", b"{"))
    if sheet is None and not (is_binary(data) or may_be_json):
        return text_grids(data, name, encoding)
    from lloc_opt.formats.containers import grids_in  # Its libraries take a while to load.

    return grids_in(data, name, sheet, encoding)


def table_in(grids: list[Grid], is_header: Callable[[Row], bool], least_columns: int) -> FileTable:
    """Finds the separator or the sheet, and the row where the table starts."""
    found = []
    for grid in grids:
        places = [place for place, row in grid.data_head.items() if is_header(row)]
        found += [(grid, place) for place in places[:1]]
        if found and grid.sheet is None:
            break
    found = found or [(grid, place) for grid in grids for place in _commented_header(grid, is_header)]
    if not found:
        return _without_header(grids, least_columns)
    _require_one_sheet([grid for grid, _ in found])
    return under_header(*found[0])


def _commented_header(grid: Grid, is_header: Callable[[Row], bool]) -> list[int]:
    """numpy writes the header as a comment. A sentence that mentions the columns has more words."""
    widest = max(map(len, grid.data_head.values()), default=0)
    comments = ((place, row) for place, row in enumerate(grid.head) if place not in grid.data_head)
    found = [k for k, row in comments if is_header(row) and (grid.separator != " " or len(row) <= widest + 1)]
    return found[:1]


def with_any_header(table: FileTable) -> FileTable:
    """The same table under a header that we do not know: words above numbers, or R's names."""
    grid, (first, *body) = table.grid, table.first_rows
    above = max((place for place in grid.data_head if place < table.start), default=None)
    is_quoted = next(iter(grid.lines())).startswith('"')
    if above is not None and is_quoted and _has_row_names(grid.head[above], table.first_rows):
        return under_header(grid, above)
    columns = zip(first, zip(*body, strict=False), strict=False)
    is_above_numbers = any(is_numbers(cells) and not looks_missing(name) for name, cells in columns)
    is_new = not any(map(looks_numeric, first)) and not any(first[0] in filter(None, row) for row in body)
    is_header = (is_new and is_above_numbers) or name_key(first[-1]) == "weight"
    return under_header(grid, table.start) if is_header else table


def under_header(grid: Grid, place: int) -> FileTable:
    header = grid.head[place]
    if grid.separator == " " and header[0] == "#":
        header = header[1:]
    body = [row for later, row in grid.data_head.items() if later > place]
    return FileTable(grid, [""] * _has_row_names(header, body) + header, place + 1)


def _without_header(grids: list[Grid], least_columns: int) -> FileTable:
    if not any(grid.data_head for grid in grids):
        raise InputError(f"{grids[0].name}: the file is empty")
    widths = [
        Counter(len(row) for row in grid.data_head.values() if len(row) >= least_columns) for grid in grids
    ]
    _require_one_sheet([grid for grid, counts in zip(grids, widths, strict=True) if counts])
    most = max(counts.total() for counts in widths)
    if not most:
        grid = max(reversed(grids), key=lambda grid: max(map(len, grid.data_head.values()), default=0))
        return FileTable(grid, max(map(len, grid.data_head.values())), min(grid.data_head))
    fitting = [
        (grid, counts) for grid, counts in zip(grids, widths, strict=True) if 2 * counts.total() > most
    ]
    grid, counts = fitting[-1 if _is_spaced(fitting[0][0], fitting[-1][0]) else 0]
    width = counts.most_common(1)[0][0]
    # A header is wider than rows whose last cells are empty. So is a title, between spaces.
    start, first = next(
        (place, row)
        for place, row in grid.data_head.items()
        if len(row) == width
        or (len(row) > width and grid.separator != " ")
        or (row[1:] and looks_numeric(row[-1]) and (len(row) > width or is_numbers(row)))
    )
    return FileTable(grid, max(width, len(first)), start)


def _is_spaced(first: Grid, last: Grid) -> bool:
    """Whether spaces separate the cells after all: beside tabs among numbers, or beside decimal commas."""
    rows = last.data_head.values()
    if last.separator == " " and first.separator == ",":
        return all(len(row) > 2 and "," not in "".join(row[:-1]) and looks_numeric(row[-1]) for row in rows)
    has_gaps = any("" in row for row in first.data_head.values())
    return last.separator == " " and not has_gaps and all(map(is_numbers, rows))


def _has_row_names(header: Row, body: list[Row]) -> bool:
    """R's write.table starts each row with its number, and gives that column no name in the header."""
    if sum(len(row) == len(header) + 1 for row in body) <= max(1, len(body) // 2):
        return False
    numbers = [int(row[0]) for row in body if row[0].isdecimal() and len(row[0]) < 12]
    # Else the cell too many may as well be a weight at the end.
    return len(set(numbers)) == len(body) and (len(body) >= 20 or numbers == list(range(1, len(body) + 1)))


def _require_one_sheet(grids: list[Grid]) -> None:
    if len(grids) > 1 and grids[0].sheet is not None:
        others = listing(grid.sheet for grid in grids[1:])
        raise InputError(f"{grids[0].name}: there are tables on {others} too; choose one with --sheet")

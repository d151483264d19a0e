"""Find where the table starts in a file, and which separator or sheet holds it."""

from collections import Counter
from collections.abc import Callable

from lloc_opt.formats.cells import listing, looks_missing, looks_numeric
from lloc_opt.formats.grids import Grid, Row
from lloc_opt.formats.table import FileTable, is_comment
from lloc_opt.runtime.errors import InputError


def table_under_header(grids: list[Grid], is_header: Callable[[Row], bool]) -> FileTable | None:
    """The table under the first row that passes for a header, if any does."""
    found = []
    for grid in grids:
        places = [place for place, row in enumerate(grid.head) if is_header(row)]
        # A comment may describe the header, but numpy writes the header itself as a comment.
        places.sort(key=lambda place: is_comment(grid.head[place], grid.separator))
        found += [(grid, place) for place in places[:1]]
    if not found:
        return None
    _require_one_sheet([grid for grid, _ in found])
    grid, place = found[0]
    header = grid.head[place]
    if grid.separator == " " and header[0] == "#":
        header = header[1:]
    body = [row for row in grid.head[place + 1 :] if row]
    return FileTable(grid, [""] * _has_row_names(header, body) + header, place + 1)


def table_without_header(grids: list[Grid], name: str) -> tuple[FileTable, list[Row]]:
    """The table with its columns numbered from 1, and its first rows."""
    shapes = [_usual_width(grid) for grid in grids]
    most = max((num_rows for _, num_rows in shapes), default=0)
    if not most:
        if not any(any(grid.head) for grid in grids):
            raise InputError(f"{name}: there are no comparisons: the file is empty")
        raise InputError(
            f"{name}: there are no comparisons: they need at least three columns, such as anchor,near,far"
        )
    _require_one_sheet([grid for grid, (_, num_rows) in zip(grids, shapes, strict=True) if num_rows])
    grid, width = next(
        (grid, width) for grid, (width, num) in zip(grids, shapes, strict=True) if 2 * num > most
    )
    rows = [(place, row) for place, row in enumerate(grid.head) if not is_comment(row, grid.separator)]
    start = next(place for place, row in rows if len(row) == width or (len(row) > 1 and is_numbers(row)))
    body = [row for place, row in rows if place >= start and row]
    return FileTable(grid, [str(place + 1) for place in range(width)], start), body


def is_numbers(row: Row) -> bool:
    return any(map(looks_numeric, row)) and all(looks_numeric(cell) or looks_missing(cell) for cell in row)


def _usual_width(grid: Grid) -> tuple[int, int]:
    """The commonest number of cells in the first rows that could be comparisons, and how many have it."""
    widths = Counter(len(row) for row in grid.head if len(row) >= 3 and not is_comment(row, grid.separator))
    return widths.most_common(1)[0] if widths else (0, 0)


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

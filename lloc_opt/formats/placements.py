"""Write placements as CSV, and read them back from that or from JSON."""

import json
import math
from collections.abc import Hashable, Mapping
from typing import Any

from lloc_opt.formats.cells import is_number, looks_numeric, name_key, with_decimal_points
from lloc_opt.formats.grids import Grid, Row, grids_of
from lloc_opt.formats.headers import table_under_header
from lloc_opt.formats.output import write_table
from lloc_opt.formats.table import FileTable, Table, places_named
from lloc_opt.formats.text import FilePath, decode, name_of, read_bytes
from lloc_opt.problem.result import Result, plain_number
from lloc_opt.runtime.errors import InputError

Placement = dict[Hashable, Any]

_COLUMNS = ["item", "position", "exact_position"]
_GROUP_COLUMNS = ["group", *_COLUMNS, "status", "violated", "lower_bound", "total_weight"]
_NO_GROUP = ""


def write_placement(path: FilePath, result: Result) -> None:
    write_table(path, _COLUMNS, _rows(result))


def write_placements(path: FilePath, results: Mapping[Hashable, Result]) -> None:
    rows = (
        [
            name,
            *row,
            result.status,
            *map(plain_number, (result.violated, result.lower_bound, result.total_weight)),
        ]
        for name, result in results.items()
        for row in _rows(result)
    )
    write_table(path, _GROUP_COLUMNS, rows)


def read_placements(path: FilePath) -> dict[str, Placement]:
    """The position of each item, by group. A file of one placement has the one group ""."""
    data, name = read_bytes(path), name_of(path)
    if data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{"):
        return _from_json(decode(data, name), name)
    return _from_table(_find_table(grids_of(data, name), name))


def _rows(result: Result) -> list[list[Any]]:
    return [[label, result.positions[label], exact] for label, exact in result.exact_positions.items()]


def _from_json(text: str, name: str) -> dict[str, Placement]:
    try:
        document = json.loads(text, parse_float=str, parse_int=str)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: this is not valid JSON: {error}") from None
    groups = document["groups"] if isinstance(document.get("groups"), dict) else {_NO_GROUP: document}
    placements = {}
    for group, result in groups.items():
        fields = result.items() if isinstance(result, dict) else []
        parts = {field: part for field, part in fields if isinstance(part, dict)}
        exact = parts.get("exact_positions", {})
        placements[group] = _most_exact(parts.get("positions") or exact or dict(fields), exact)
    return placements


def _find_table(grids: list[Grid], name: str) -> Table:
    if table := table_under_header(grids, lambda row: {"item", "position"} <= set(map(name_key, row))):
        return table
    for grid in grids:
        if start := [place for place, row in enumerate(grid.head) if _is_item_and_position(row)]:
            return FileTable(grid, _COLUMNS[:2], start[0])
    raise InputError(f"{name}: there are no positions: they need the two columns item,position")


def _is_item_and_position(row: Row) -> bool:
    return len(row) == 2 and looks_numeric(row[1])


def _from_table(table: Table) -> dict[str, Placement]:
    present = [name for name in _GROUP_COLUMNS[:4] if places_named(table.header, name)]
    read, lines = table.read([table.place_of(name) for name in present])
    columns = {name: column.to_list() for name, column in zip(present, read, strict=True)}
    groups, exacts = (columns.get(name, [_NO_GROUP] * len(lines)) for name in ("group", "exact_position"))
    items, positions = (with_decimal_points(columns[name]) for name in ("item", "position"))
    placements: dict[str, tuple[Placement, Placement]] = {}
    for line, group, item, position, exact in zip(lines, groups, items, positions, exacts, strict=True):
        if not item and not position:
            continue
        placement, exact_placement = placements.setdefault(group, ({}, {}))
        if item in placement:
            raise table.error(f"item {item!r} has a position already", line)
        if not is_number(position):
            raise table.error(f"the position of item {item!r} is {position!r}, not a finite number", line)
        placement[item], exact_placement[item] = position, exact
    return {group: _most_exact(*both) for group, both in placements.items()} or {_NO_GROUP: {}}


def _most_exact(positions: Placement, exact: Placement) -> Placement:
    """The exact positions, unless they are absent or someone has since edited the others."""
    try:
        integers = {item: int(exact[item]) for item in positions}
        span = max(integers.values()) or 1
        # Spreadsheets keep 15 digits.
        agree = all(
            math.isclose(integers[item] / span, float(positions[item]), rel_tol=0, abs_tol=1e-14)
            for item in positions
        )
    except (KeyError, TypeError, ValueError, OverflowError):
        agree = False
    return dict(integers) if agree else positions

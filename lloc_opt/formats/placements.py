"""Write placements as CSV, and read them back from that or from JSON."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

from lloc_opt.formats.cells import is_number, looks_numeric, name_key, with_decimal_points
from lloc_opt.formats.file_table import FileTable
from lloc_opt.formats.output import write_table
from lloc_opt.formats.sources import grids_of, table_in, with_any_header
from lloc_opt.formats.table import places_named
from lloc_opt.formats.text import FilePath, name_of, read_bytes
from lloc_opt.problem.result import Result, plain_number

Placement = dict[Hashable, Any]

_COLUMNS = ["item", "position", "exact_position"]
_GROUP_COLUMNS = ["group", *_COLUMNS, "status", "violated", "lower_bound", "total_weight"]
_NO_GROUP = ""


def write_placement(path: FilePath, result: Result) -> None:
    write_table(path, _COLUMNS, _rows(result))


def write_placements(path: FilePath, results: Mapping[Hashable, Result]) -> None:
    rows = []
    for name, result in results.items():
        totals = list(map(plain_number, (result.violated, result.lower_bound, result.total_weight)))
        rows += [[name, *row, result.status, *totals] for row in _rows(result)]
    write_table(path, _GROUP_COLUMNS, rows)


def read_placements(path: FilePath) -> dict[str, Placement]:
    """The position of each item, by group. A file of one placement has the one group ""."""
    from lloc_opt.formats.containers import parse_json, unpacked  # Writing does without.

    data, name, _ = unpacked(read_bytes(path), name_of(path))
    if data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{"):
        document = parse_json(data, name)
        if isinstance(document, dict):
            return _from_json(document)
    table = table_in(grids_of(data, name), lambda row: {"item", "position"} <= set(map(name_key, row)), 2)
    return _from_table(table)


def _rows(result: Result) -> list[list[Any]]:
    return [[label, result.positions[label], exact] for label, exact in result.exact_positions.items()]


def _from_json(document: dict[str, Any]) -> dict[str, Placement]:
    groups = document["groups"] if isinstance(document.get("groups"), dict) else {_NO_GROUP: document}
    placements = {}
    for group, result in groups.items():
        fields: Any = result.items() if isinstance(result, dict) else []
        parts = {field: part for field, part in fields if isinstance(part, dict)}
        exact = parts.get("exact_positions", {})
        placements[group] = _most_exact(parts.get("positions") or exact or dict(fields), exact)
    return placements


def _from_table(table: FileTable) -> dict[str, Placement]:
    names = {name: name for name in _GROUP_COLUMNS[:4] if places_named(table.header, name)}
    if not table.has_header:
        table = FileTable(table.grid, len(table.header), with_any_header(table).start)
        if len(table.header) != 2 or not any(looks_numeric(row[-1]) for row in table.first_rows):
            raise table.error("there are no positions: they need the two columns item,position")
        names = {"item": "1", "position": "2"}
    rows = table.rows(names.values())
    columns, lines = {name: rows[column].to_list() for name, column in names.items()}, rows.lines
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

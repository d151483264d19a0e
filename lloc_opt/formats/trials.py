"""The rows of a table that are trials, and the items that each of them shows."""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from lloc_opt.formats.cells import cleaned
from lloc_opt.formats.labels import missing_cells, shared_labels
from lloc_opt.formats.layout import Layout
from lloc_opt.formats.table import Column, Rows, Table
from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.errors import InputError

_WHERE_ADVICE = "if this row is no trial, choose those that are with --where"


class Trials(NamedTuple):
    """`items[i, k]`, from column `sources[k]`, indexes `labels`. It is -1 where trial i shows fewer."""

    rows: Rows
    labels: list[Any]
    items: Ints
    sources: list[str]
    num_skipped: int


def trials_in(table: Table, layout: Layout) -> Trials:
    names = list(layout.columns)
    has_lists = not layout.is_graph and (len(names) < 3 or layout.has_many_choices)
    rows = table.rows(layout.named, layout.where, 0 if has_lists else len(names))
    rows = without_repeated_headers(rows, names)
    with rows.located():
        parts = [_items_in(rows, layout, name) if has_lists else [rows[name]] for name in names]
        sources = [name for name, part in zip(names, parts, strict=True) for _ in part]
        if len(rows):
            _require_width(layout, len(sources), len(names))
        labels, items = shared_labels(list(chain(*parts)), layout.exact_labels)
        missing = missing_cells(labels, items, layout.has_many_choices)
        # jsPsych gives instructions a stimulus too, but no list of choices.
        is_trial = np.asarray(~missing[:, int(len(sources) > len(names)) :].all(axis=1))
        needed = missing[:, : 1 if layout.has_many_choices else None]
        for row, place in np.argwhere(needed & is_trial[:, None])[:1].tolist():
            advice = f"; {_WHERE_ADVICE}" * (table.has_header and len(table.header) > len(set(layout.named)))
            raise InputError(f"the item in column {table.spelt(sources[place])!r} is missing{advice}", row)
    _require_none_passed_over(table, names, labels)
    items = np.where(missing, -1, items)[is_trial] if missing.any() else items
    return Trials(rows.select(is_trial), labels, items, sources, len(rows) - len(items))


def without_repeated_headers(rows: Rows, names: list[str]) -> Rows:
    """Files joined end to end repeat their header. Names that serve as labels elsewhere are labels."""
    for row in range(min(2, len(rows))):  # Qualtrics has two more rows of names.
        if str(rows[names[0]][row]).startswith('{"ImportId"'):
            return without_repeated_headers(rows.select(np.arange(row + 1, len(rows))), names)
    spelt = {name: rows.table.spelt(name) for name in names}
    header = set(spelt.values())
    if all(map(str.isdecimal, header)) or any(header.isdisjoint(rows[name].values) for name in names):
        return rows
    is_name = np.stack([rows[name].test(header.__contains__) for name in names])
    repeated = np.asarray(is_name.all(axis=0))
    if repeated.all() or is_name[:, ~repeated].any():
        return rows
    for row in np.flatnonzero(repeated).tolist():
        if any(rows[name][row] != spelt[name] for name in names):
            raise rows.table.error("the header comes again, in another order", rows.lines[row])
    return rows.select(~repeated)


def _items_in(rows: Rows, layout: Layout, name: str) -> list[Column]:
    """A column of items, or one for each place in a column of lists."""
    from lloc_opt.formats.lists import holds_lists, spread  # A plain file does without.

    names = layout.columns
    if layout.question == "ranks" and name in layout.answers:  # The column's name is the item.
        return [Column([rows.table.spelt(name)], np.zeros(len(rows), np.int64))]
    is_reference = name == names[0] and len(names) > 1
    if is_reference or (len(names) > 2 and not holds_lists(rows[name], rows[names[0]], layout.exact_labels)):
        return [rows[name]]
    return [part for part, _ in spread(rows[name])]


def _require_width(layout: Layout, width: int, num_columns: int) -> None:
    if layout.is_graph:
        fits, needed = width == 2, "an arc has a tail and a head"
    elif layout.question == "ranks":
        fits, needed = width == len(layout.answers) + 1 > 2, "--ranks needs a column for each choice"
    elif layout.has_many_choices:
        fits, needed = width > 2, f"--{layout.question} needs a reference and at least two items"
    elif layout.question in ("winner", "odd", "central"):
        fits, needed = width == 3, f"--{layout.question} is for three items"
    else:
        fits, needed = width == 3 or width == num_columns == 4, "a comparison has 3 items, or 4 columns"
    if not fits:
        advice = "; for a reference with more choices, use --chosen or --ranked"
        is_more = width > 3 and not (layout.is_graph or layout.has_many_choices)
        raise InputError(f"{needed}, but these --columns give {width}{advice * is_more}")


def _require_none_passed_over(table: Table, names: list[str], labels: list[Any]) -> None:
    """What was taken for a title or a comment must not be a trial."""
    places, known = list(map(table.place_of, names)), set(labels) - {""} if table.passed_over else set()
    for line, row in table.passed_over.items():
        cells = [cleaned(row[place]) for place in places if place < len(row)]
        if len(cells) == len(places) and known.issuperset(cells) and not set(cells) <= set(table.header):
            raise table.error("this comparison stands above the header, or starts like a comment", line)

"""The rows of a table that are trials, and the items that each of them shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lloc_opt.formats.cells import cleaned, looks_missing
from lloc_opt.formats.frame_table import Listed
from lloc_opt.formats.labels import missing_cells, shared_labels
from lloc_opt.formats.layout import Layout
from lloc_opt.formats.lists import is_bracketed, separator_in, spread
from lloc_opt.formats.table import Column, Rows, Table
from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.errors import InputError

_WHERE_ADVICE = "if this row is no trial, choose those that are with --where"


@dataclass(frozen=True)
class Trials:
    """`items[i, k]`, from column `sources[k]`, indexes `labels`. It is -1 where trial i shows fewer."""

    rows: Rows
    labels: list[Any]
    items: Ints
    sources: list[str]
    num_skipped: int


def trials_in(table: Table, layout: Layout) -> Trials:
    names = list(layout.columns)
    if layout.question == "ranked" and len(names) == 1:
        names += layout.answers
    has_lists = not layout.is_graph and (len(names) < 3 or layout.has_many_choices)
    rows = without_repeated_headers(
        table.rows(layout.named, layout.where, len(names) * (not has_lists)), names
    )
    with rows.located():
        columns, sources = [], []
        for place, name in enumerate(names):
            is_list = has_lists and (len(names) == 1 or place > 0)
            is_list = is_list and (len(names) < 3 or _holds_lists(rows[name], rows[names[0]]))
            parts = [part for part, _ in spread(rows[name])] if is_list else [rows[name]]
            columns += parts
            sources += [name] * len(parts)
        if len(rows):
            _require_width(layout, len(columns), len(names))
        labels, items = shared_labels(columns, layout.exact_labels)
        missing = missing_cells(labels, items)
        # jsPsych gives instructions a stimulus too, but no list of choices.
        is_trial = np.asarray(~missing[:, int(len(columns) > len(names) > 1) :].all(axis=1))
        needed = missing[:, : 1 if layout.has_many_choices else None]
        for row, place in np.argwhere(needed & is_trial[:, None])[:1].tolist():
            advice = f"; {_WHERE_ADVICE}" * (table.has_header and len(table.header) > len(set(layout.named)))
            raise InputError(f"the item in column {table.spelt(sources[place])!r} is missing{advice}", row)
    _require_none_passed_over(table, names, labels)
    items = np.where(missing, -1, items)[is_trial] if missing.any() else items
    return Trials(rows.select(is_trial), labels, items, sources, len(rows) - len(items))


def without_repeated_headers(rows: Rows, names: list[str]) -> Rows:
    """Files joined end to end repeat their header. Names that serve as labels elsewhere are labels."""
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
            raise rows.error("the header comes again, with its columns in another order", row)
    return rows.select(~repeated)


def _holds_lists(column: Column, references: Column) -> bool:
    """Labels may hold commas, so those make a list only where its parts are references."""
    known = {value for value in references.values if not looks_missing(value)}
    for value in column.values:
        if isinstance(value, str) and value not in known and not looks_missing(value):
            mark = separator_in(value)
            if (
                is_bracketed(value)
                or mark not in ", "
                or (mark == "," and known.issuperset(map(cleaned, value.split(mark))))
            ):
                return True
    return any(isinstance(value, Listed) for value in column.values)


def _require_width(layout: Layout, width: int, num_columns: int) -> None:
    found = f"these --columns give {width}"
    if layout.is_graph:
        if width != 2:
            raise InputError(f"an arc has a tail and a head, but {found}")
    elif layout.has_many_choices:
        if width < 3:
            raise InputError(f"--{layout.question} needs a reference and at least two items, but {found}")
    elif layout.question in ("winner", "odd", "central"):
        if width != 3:
            raise InputError(f"--{layout.question} is for three items, but {found}; for more, use --chosen")
    elif width != 3 and not width == num_columns == 4:
        raise InputError(
            f"a comparison has 3 items, or 4 columns, but {found}; for more, use --chosen or --ranked"
        )


def _require_none_passed_over(table: Table, names: list[str], labels: list[Any]) -> None:
    """What was taken for a title or a comment must not be a trial."""
    places, known = list(map(table.place_of, names)), set(labels) - {""} if table.passed_over else set()
    for line, row in table.passed_over.items():
        cells = [cleaned(row[place]) for place in places if place < len(row)]
        if len(cells) == len(places) and known.issuperset(cells) and not set(cells) <= set(table.header):
            raise table.error("this comparison stands above the header, or starts like a comment", line)

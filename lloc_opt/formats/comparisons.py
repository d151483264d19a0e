"""From a table to comparisons or arcs, with their counts and weights."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from lloc_opt.formats.amounts import counts_in
from lloc_opt.formats.file_table import FileTable
from lloc_opt.formats.labels import by_appearance, notes_on_labels
from lloc_opt.formats.layout import OPPOSITE, Layout
from lloc_opt.formats.table import Rows, Table, places_named
from lloc_opt.formats.trials import trials_in
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.runtime.errors import InputError


class Comparisons(NamedTuple):
    """Each row of `items` has the closer side, or the tail, first. `rows` has the table's row for each.

    Where the table has two sides and an answer, `swapped` marks the comparisons that it gives the other way.
    """

    labels: tuple[Hashable, ...]
    items: Ints
    counts: Ints | None
    rows: Rows
    notes: list[str]
    swapped: Bools | None


def comparisons_in(table: Table, layout: Layout) -> Comparisons:
    layout.require_consistent()
    notes, groups = [], [place for name in layout.by for place in places_named(table.header, name)]
    if unused := [place for place in table.places_beside(layout.named) if place not in groups]:
        from lloc_opt.formats.unused import notes_on_unused  # A plain file does without.

        notes = notes_on_unused(table, layout, unused)
    trials = trials_in(table, layout)
    nothing = f"there are no {'arcs' if layout.is_graph else 'comparisons'}"
    if not len(trials.rows):
        raise table.error(nothing)
    items, origins = trials.items, np.arange(len(trials.items))
    if layout.question:
        from lloc_opt.formats.questions import comparisons_of  # Nor does it need this.

        with trials.rows.located():
            items, origins = comparisons_of(trials, layout)
    kept = [name for name in (layout.weight, layout.count, layout.against, layout.out_of) if name]
    kept += layout.answers if layout.same else []
    rows = Rows(table, {name: trials.rows[name] for name in kept}, trials.rows.lines, trials.rows.indices)
    rows, counts = rows.select(origins), None
    if layout.count:
        with rows.located():
            items, counts, sources = _counted(items, rows, layout, layout.count)
        rows, origins = rows.select(sources), origins[sources]
    if not len(rows):
        raise table.error(f"{nothing}: no trial has an answer")
    swapped = None
    if layout.question in ("answer", "winner") or layout.against or layout.out_of:
        swapped = (items != trials.items[origins]).any(axis=1)
        votes = np.bincount(origins, np.where(swapped, 1, -1) * (1 if counts is None else counts))
        swapped = swapped if (votes > 0).any() else None  # A table with the winner always first has no sides.
    labels, items = by_appearance(trials.labels, items)
    if layout.is_graph and len(labels) < len(trials.labels):  # A node with only draws still has a place.
        labels = tuple(dict.fromkeys([*labels, *by_appearance(trials.labels, trials.items)[0]]))
    if isinstance(table, FileTable) and not table.has_header and min(table.grid.data_head) < table.start:
        notes.append(f"The table was taken to start on {table.unit} {table.start + 1}, below a title.")
    num_answered = 1 + np.count_nonzero(np.diff(origins))
    unanswered = "Draws and games with no score" if layout.question == "scores" else "Unanswered trials"
    skipped = {"Rows with no items": trials.num_skipped, unanswered: len(trials.rows) - num_answered}
    notes += [f"{kind} were skipped: {number:,}." for kind, number in skipped.items() if number]
    with rows.located():
        notes += notes_on_labels(labels, items, layout.exact_labels)
    return Comparisons(labels, items, counts, rows, [*table.notes, *notes], swapped)


def _counted(items: Ints, rows: Rows, layout: Layout, count: str) -> tuple[Ints, Ints, Ints]:
    """The answers that were given at all, opposite ones included, with the count and the row of each."""
    counts, sources = counts_in(rows[count], rows.table.separator), np.arange(len(items))
    if other := layout.against or layout.out_of:
        opposed = counts_in(rows[other], rows.table.separator) - (counts if layout.out_of else 0)
        for row in np.flatnonzero(opposed < 0)[:1].tolist():
            raise InputError(f"the count {counts[row]} is more than the total {rows[other][row]}", row)
        width = items.shape[1]
        items = np.hstack([items, items[:, OPPOSITE[width]]]).reshape(-1, width)
        counts, sources = np.column_stack([counts, opposed]).ravel(), sources.repeat(2)
    return items[counts > 0], counts[counts > 0], sources[counts > 0]

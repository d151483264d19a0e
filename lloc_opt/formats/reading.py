"""Read comparisons from a file, a DataFrame or an array."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lloc_opt.formats.amounts import weights_in
from lloc_opt.formats.cells import as_text, name_key
from lloc_opt.formats.comparisons import comparisons_in
from lloc_opt.formats.headers import completed, is_header
from lloc_opt.formats.joined_table import JoinedTable
from lloc_opt.formats.labels import by_appearance
from lloc_opt.formats.layout import Layout
from lloc_opt.formats.sources import paths_in, read_table
from lloc_opt.formats.stated_order import order_in
from lloc_opt.formats.table import Column, Table, places_named
from lloc_opt.formats.text import name_of
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.sorting import natural_order
from lloc_opt.runtime.errors import InputError

_ASSUMED_NOTE = "There is no header, so the columns were read as anchor, near, far."


@dataclass(frozen=True, eq=False)
class Answers:
    """An instance with the table that it came from. Row i of the instance is row `table_rows[i]` there."""

    instance: Instance
    table: Table
    table_rows: Ints
    table_lines: Ints

    @property
    def header(self) -> list[str]:
        return self.table.header

    @property
    def lines(self) -> Ints:
        """Where each row of the instance stands in its file."""
        return self.table.files_of(self.table_lines)[1]

    @property
    def files(self) -> Column:
        return self.table.files_of(self.table_lines)[0]

    def places(self, rows: Any) -> list[str]:
        """The lines of these rows, each after the name of its file if there are several."""
        places = zip(self.files.select(rows).to_list(), self.lines[rows].tolist(), strict=True)
        return [f"{file}:" * isinstance(self.table, JoinedTable) + str(line) for file, line in places]

    def column(self, *names: str) -> list[Any]:
        """The value of another column, such as the observer, for each row of the instance.

        The column `file` has the name of the row's file. Several columns give their values as one text.
        """
        return self._column(names).to_list()

    def split_by(self, *names: str) -> dict[Hashable, Instance]:
        """An instance for each value of a column, in natural order. Each has only the items of its rows."""
        for name in names:
            if (empty := self._column([name]).test(lambda value: value == "")).any():
                raise self.table.error(f"column {name!r} is empty", self.table_lines[empty.argmax()])
        column, whole = self._column(names), self.instance
        distinct = list(dict.fromkeys(column.values))
        rank = {distinct[code]: place for place, code in enumerate(natural_order(distinct))}
        group = np.array([rank[value] for value in column.values])[column.codes]
        members = np.split(np.argsort(group, kind="stable"), np.bincount(group).cumsum()[:-1])
        parts = {}
        for value, rows in zip(rank, members, strict=True):
            labels, items = by_appearance(whole.labels, whole.rows[rows])
            part = replace(whole.select(rows), labels=labels, rows=items)
            parts[value] = part.with_design() if whole.design and not whole.design.order else part
        return parts

    def _column(self, names: Sequence[str]) -> Column:
        if names[1:]:
            cells = (map(as_text, self.column(name)) for name in names)
            return Column(list(map(", ".join, zip(*cells, strict=True))), np.arange(len(self.instance)))
        if name_key(str(names[0])) == "file" and not places_named(self.header, "file"):
            return self.files
        return self.table.read([self.table.place_of(names[0])])[0][0].select(self.table_rows)


def read(source: Any, **options: Any) -> Instance:
    """The comparisons in a file or a list of files, on standard input ("-"), in a DataFrame or in an array.

    Known headers need no options; `read_answers` lists them. Labels from a file are text.

    >>> read("instances/drinks.csv")
    <Instance: 8 items, 168 triplets>
    >>> read([["tea", "coffee", "gin", "gin"]], columns=[1, 2, 3], odd=4).label_rows()
    [('tea', 'coffee', 'gin'), ('coffee', 'tea', 'gin')]
    """
    return read_answers(source, **options).instance


def read_answers(
    source: Any, *, sheet: str | None = None, encoding: str | None = None, **options: Any
) -> Answers:
    """Like `read`, but keeps the table's other columns within reach.

    Columns are given by name, or by number from 1 where there is no header.

    - `columns`: the anchor, a first and a second item; two pairs; or a reference and its choices.
    - `answer`, `first_closer`, `second_closer`: a column of codes, and what they mean.
    - `winner`, `odd`, `central`: the column that names the closer item, the odd one out, the most central.
    - `chosen`, `ranked`: the columns that name the items most like the reference, in no order or best first.
    - `ranks`: a column for each choice, with its rank from 1.
    - `index_from`: 0 or 1, if those columns number the items; 0 for ranks from 0.
    - `no_answer`: the answers to skip. `same`: those which say that neither side is the closer.
    - `count`: how often the answer was given; `against`: the opposite one; `out_of`: either.
    - `weight`: how much the answer matters.
    - `where`: maps columns to the value, or values, of the rows to read.
    - `exact_labels`: labels that look alike are different items.
    """
    given = Layout.of(options)
    table = _table_of(source, given, sheet, encoding)
    layout = completed(given, table)
    found = comparisons_in(table, layout)
    with found.rows.located():
        instance = Instance.from_indices(found.labels, found.items)
        if layout.same and (same := found.rows[layout.answers[0]].test(layout.is_same)).any():
            instance = replace(instance, same=same).scaled(np.ones(len(same), np.int64))
            found.notes.append(f"Answers of 'the same' count only in the probit model: {same.sum():,}.")
        if layout.weight:
            instance = instance.reweighted(weights_in(found.rows[layout.weight], table.separator))
        if found.counts is not None:
            instance = instance.repeated(found.counts)
    is_assumed = bool(paths_in(source)) and not (table.has_header or given.columns)
    expands = layout.question not in (None, "answer", "winner")
    instance = replace(
        instance,
        notes=(*[_ASSUMED_NOTE] * is_assumed, *found.notes),
        trials=np.unique(found.rows.indices, return_inverse=True)[1] if expands else None,
        swapped=found.swapped,
    )
    instance = instance.with_design() if layout.presumes_order else instance
    if layout.question and (design := order_in(found.rows, layout.columns, instance.labels)):
        instance = replace(
            instance, design=design, notes=(*[design.note] * bool(design.order), *instance.notes)
        )
    return Answers(instance, table, found.rows.indices, found.rows.lines)


def _table_of(source: Any, given: Layout, sheet: str | None, encoding: str | None) -> Table:
    least_columns, paths = 3 if len(given.named) != 2 else 2, paths_in(source)
    tables = [
        read_table(one, partial(is_header, given), sheet, encoding, least_columns)
        for one in paths or [source]
    ]
    if len(tables) == 1:
        return tables[0]
    if len(set(map(os.path.realpath, paths))) < len(paths):
        raise InputError("a file is given twice, so its answers would count twice")
    joined = JoinedTable(tables, list(map(name_of, paths)))
    for table in tables:  # Each has to be readable by itself, and in the same way.
        completed(given, table)
        if table.has_header != joined.has_header:
            raise table.error(f"either this file or {tables[0].name} has a header, but not both")
    named = completed(given, joined).named
    for table in tables:
        table.places_beside(named)
    return joined

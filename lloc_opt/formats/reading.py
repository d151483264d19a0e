"""Read comparisons from a file, a DataFrame or an array."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lloc_opt.formats.amounts import weights_in
from lloc_opt.formats.comparisons import comparisons_in
from lloc_opt.formats.headers import completed, is_header
from lloc_opt.formats.labels import by_appearance
from lloc_opt.formats.layout import Layout
from lloc_opt.formats.sources import is_path, read_table
from lloc_opt.formats.table import Column, Table
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.orders import natural_order

_MLDS_NOTE = "This is an MLDS file: its design presumes the stimulus order, so natural order is the default."
_ASSUMED_NOTE = "There is no header, so the columns were read as anchor, near, far."


@dataclass(frozen=True, eq=False)
class Answers:
    """An instance with the table that it came from. Row i of the instance stands on `lines[i]`."""

    instance: Instance
    lines: Ints
    table: Table
    table_rows: Ints

    @property
    def header(self) -> list[str]:
        return self.table.header

    def column(self, name: str) -> list[Any]:
        """The value of another column, such as the observer, for each row of the instance."""
        return self._column(name).to_list()

    def split_by(self, name: str) -> dict[Hashable, Instance]:
        """An instance for each value of a column, in natural order. Each has only the items of its rows."""
        column, whole = self._column(name), self.instance
        if (empty := column.test(lambda value: value == "")).any():
            raise self.table.error(f"column {name!r} is empty", self.lines[empty.argmax()])
        distinct = list(dict.fromkeys(column.values))
        rank = {distinct[code]: place for place, code in enumerate(natural_order(distinct))}
        group = np.array([rank[value] for value in column.values])[column.codes]
        members = np.split(np.argsort(group, kind="stable"), np.bincount(group).cumsum()[:-1])
        parts = {}
        for value, rows in zip(rank, members, strict=True):
            labels, items = by_appearance(whole.labels, whole.rows[rows])
            parts[value] = replace(whole.select(rows), labels=labels, rows=items)
        return parts

    def _column(self, name: str) -> Column:
        return self.table.read([self.table.place_of(name)])[0][0].select(self.table_rows)


def read(source: Any, **options: Any) -> Instance:
    """The comparisons in a file, on standard input ("-"), in a DataFrame or in an array.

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
    - `index_from`: 0 or 1, if those columns number the items. `no_answer`: the answers to skip.
    - `count`: how often the answer was given; `against`: the opposite one; `out_of`: either.
    - `weight`: how much the answer matters.
    - `where`: maps columns to the value, or values, of the rows to read.
    - `exact_labels`: labels that look alike are different items.
    """
    given = Layout.of(options)
    table = read_table(source, partial(is_header, given), sheet, encoding, 3 if len(given.named) != 2 else 2)
    layout = completed(given, table)
    found = comparisons_in(table, layout)
    with found.rows.located():
        instance = Instance.from_indices(found.labels, found.items)
        if layout.weight:
            instance = instance.reweighted(weights_in(found.rows[layout.weight], table.separator))
        if found.counts is not None:
            instance = instance.repeated(found.counts)
    is_assumed = is_path(source) and not (table.has_header or given.columns)
    expands = layout.question not in (None, "answer", "winner")
    instance = replace(
        instance,
        notes=(*[_MLDS_NOTE] * layout.presumes_order, *[_ASSUMED_NOTE] * is_assumed, *found.notes),
        presumes_order=layout.presumes_order,
        trials=np.unique(found.rows.indices, return_inverse=True)[1] if expands else None,
    )
    return Answers(instance, found.rows.lines, table, found.rows.indices)

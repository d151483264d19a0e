"""Read comparisons from a file or a DataFrame."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lloc_opt.formats.comparisons import comparisons_in, renumbered
from lloc_opt.formats.grids import grids_of
from lloc_opt.formats.layout import Layout
from lloc_opt.formats.table import Column, FrameTable, Table, is_frame
from lloc_opt.formats.text import name_of, read_bytes
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.orders import natural_order
from lloc_opt.runtime.errors import InputError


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
            part = renumbered(whole.rows[rows], whole.labels)
            parts[value] = replace(whole, labels=part.labels, rows=part.rows, weights=whole.weights[rows])
        return parts

    def _column(self, name: str) -> Column:
        return self.table.read([self.table.place_of(name)])[0][0].select(self.table_rows)


def read(source: Any, **options: Any) -> Instance:
    """The comparisons in a CSV, TSV, Excel or .npy file, on standard input ("-"), or in a DataFrame.

    Known headers need no options; `read_answers` lists them. Labels from a file are text.

    >>> read("instances/drinks.csv")
    <Instance: 8 items, 168 triplets>
    """
    return read_answers(source, **options).instance


def read_answers(
    source: Any,
    *,
    columns: Sequence[str | int] | None = None,
    answer: str | int | None = None,
    first_closer: Any = None,
    second_closer: Any = None,
    no_answer: Any = (),
    winner: str | int | None = None,
    weight: str | int | None = None,
    where: Mapping[str, Any] | None = None,
    exact_labels: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Answers:
    """Like `read`, but keeps the table's other columns within reach.

    `columns` are the anchor, a first and a second item; or a first and a second pair. They are names, or
    numbers from 1 where there is no header. The first is the closer, unless column `answer` holds the codes
    `first_closer` and `second_closer`, or column `winner` names the closer item. Codes in `no_answer` are
    skipped. `where` maps columns to the value, or values, of the rows to read.
    """
    names = columns.split(",") if isinstance(columns, str) else [] if columns is None else columns
    layout = Layout(
        [str(name) for name in names],
        _name(answer),
        first_closer,
        second_closer,
        _name(winner),
        _name(weight),
    )
    table: Table
    if is_frame(source):
        table = FrameTable(source)
        layout = layout.completed(table)
    elif isinstance(source, str | os.PathLike):
        name = name_of(source)
        table, layout = layout.find_table(grids_of(read_bytes(source), name, sheet, encoding), name)
    else:
        raise InputError(f"expected a path or a DataFrame, not {type(source).__name__}")
    wanted = {str(column): _one_or_many(values) for column, values in (where or {}).items()}
    instance, table_rows, lines = comparisons_in(table, layout, wanted, _one_or_many(no_answer), exact_labels)
    return Answers(instance, lines, table, table_rows)


def _name(column: str | int | None) -> str | None:
    return None if column is None else str(column)


def _one_or_many(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]

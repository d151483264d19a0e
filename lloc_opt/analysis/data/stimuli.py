"""The names and physical values of the items, and the labels of a figure's axes."""

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from lloc_opt.formats.cells import is_number, looks_numeric, name_key, with_decimal_points
from lloc_opt.formats.labels import finder
from lloc_opt.formats.sources import read_table
from lloc_opt.problem.sorting import numeric_labels
from lloc_opt.runtime.errors import InputError

# Numbers that follow the scale less than this are taken for names, not for physical values.
_LEAST_RANK_CORRELATION = 0.5


@dataclass(frozen=True)
class Stimuli:
    """`values` has every item or none. Unless they `are_physical`, they only number the stimuli.

    Unless they `are_given` by a table, they are the labels themselves.
    """

    names: dict[Hashable, str] = field(default_factory=dict)
    values: dict[Hashable, float] = field(default_factory=dict)
    are_physical: bool = True
    are_given: bool = False
    value_label: str = "Stimulus value"
    scale_label: str = "Perceptual scale"

    @classmethod
    def read(cls, source: Any, labels: Sequence[Hashable]) -> Self:
        """From a table with a column of the items, or from a mapping of items to values."""
        if isinstance(source, Mapping):
            items, columns = list(source), {"value": list(source.values())}
        else:
            table = read_table(source, is_header=lambda row: _is_header(row, labels))
            rows = table.rows(table.header)
            every, find = [rows[name].to_list() for name in table.header], finder(labels)
            first = max(range(len(every)), key=lambda place: len(set(map(find, every[place])) - {-1}))
            items, others = every[first], every[:first] + every[first + 1 :]
            headings = [name * table.has_header for place, name in enumerate(table.header) if place != first]
            columns = {name or f"#{place}": others[place] for place, name in enumerate(headings)}
        row_of = _row_of_each(items, labels)
        cells = {
            name: _without_unit(name, [str(column[row]) for row in row_of])
            for name, column in columns.items()
        }
        name_column, value_column = _roles(cells)
        names = dict(zip(labels, cells[name_column], strict=True)) if name_column else {}
        if not value_column:
            return cls(names)
        stimuli = cls(names, _numbers(labels, cells[value_column]), are_given=True)
        is_unnamed = value_column.startswith("#") or name_key(value_column) == "value"
        return stimuli if is_unnamed else replace(stimuli, value_label=value_column)

    def completed(self, labels: Sequence[Hashable]) -> Self:
        """With the labels for values, if there are none and the labels are numbers that follow the scale."""
        values = np.array([] if self.values or self.names else numeric_labels(labels) or [], float)
        if len(values) < 3 or len(set(values.tolist())) < len(values) or not abs(values).max() < 1e100:
            return self
        if abs(np.corrcoef(values.argsort(), np.arange(len(values)))[0, 1]) < _LEAST_RANK_CORRELATION:
            return self
        are_ranks = values.min() in (0, 1) and (np.diff(np.sort(values)) == 1).all()
        is_renamed = are_ranks and self.value_label == Stimuli.value_label
        return replace(
            self,
            values=dict(zip(labels, values.tolist(), strict=True)),
            are_physical=not are_ranks,
            value_label="Stimulus number" if is_renamed else self.value_label,
        )

    def name(self, label: Hashable) -> str:
        return self.names.get(label) or str(label)


def _is_header(row: Sequence[str], labels: Sequence[Hashable]) -> bool:
    """Not a row of data, whether or not its item is in these answers."""
    starts = (row[0], re.split("[,;]", row[0])[0])  # It may have been cut at the wrong separator.
    return len(row) > 1 and not any(map(looks_numeric, row)) and max(map(finder(labels), starts)) < 0


def _without_unit(heading: str, cells: list[str]) -> list[str]:
    """Numbers such as `2.5 %`, if all have the same unit."""
    parts = [re.fullmatch(r"([-+]?[0-9.,]+) ?([^\d\s.,]{1,6})", cell) for cell in cells]
    has_unit = name_key(heading) != "name" and all(parts) and len({part[2] for part in parts if part}) == 1
    return [part[1] for part in parts if part] if has_unit else cells


def _row_of_each(items: list[Any], labels: Sequence[Hashable]) -> list[int]:
    find, row_of = finder(labels), {}
    for row, item in enumerate(map(find, items)):
        if item in row_of and item >= 0:
            raise InputError(f"the stimulus table has item {labels[item]!r} twice")
        row_of[item] = row
    for item, label in enumerate(labels):
        if item not in row_of:
            raise InputError(f"the first column of the stimulus table lacks item {label!r}")
    return [row_of[item] for item in range(len(labels))]


def _roles(cells: dict[str, list[str]]) -> tuple[str | None, str | None]:
    """The column of names and that of values: by their headings, or else by what most of their cells hold."""
    named = {name_key(name): name for name in cells}
    rest = [name for name in cells if name_key(name) not in ("name", "value")]
    numeric = [n for n in rest if 2 * sum(map(is_number, with_decimal_points(cells[n]))) >= len(cells[n])]
    if len(numeric) > 1 and "value" not in named:
        raise InputError(
            f"the stimulus table has several columns of numbers ({', '.join(numeric)}); "
            "call the one with the physical values 'value'"
        )
    name_column = named.get("name") or next((name for name in rest if name not in numeric), None)
    value_column = named.get("value") or next(iter(numeric), None)
    if not (name_column or value_column):
        raise InputError("the stimulus table needs a column of names or of values after that of the items")
    return name_column, value_column


def _numbers(labels: Sequence[Hashable], cells: list[str]) -> dict[Hashable, float]:
    values = {}
    for label, cell in zip(labels, with_decimal_points(cells), strict=True):
        if not (is_number(cell) and math.isfinite(float(cell))):
            raise InputError(
                f"the stimulus table gives item {label!r} the value {cell!r}, which is no number"
            )
        values[label] = float(cell)
    return values

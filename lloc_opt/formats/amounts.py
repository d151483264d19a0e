"""Columns of weights, of counts, of scores and of ranks."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lloc_opt.formats.cells import code_key, is_thousands, looks_numeric, with_decimal_points
from lloc_opt.formats.layout import Layout
from lloc_opt.formats.table import Column, Rows
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.errors import InputError

_MOST_ANSWERS = 2**40


def weights_in(column: Column, separator: str | None) -> list[Any]:
    """The weights as they were given, but for decimal commas."""
    weights = list(map(_float_if_printed_as_one, _numbers(column, separator, "weight")))
    return Column(weights, column.codes).to_list()


def counts_in(column: Column, separator: str | None) -> Ints:
    numbers = list(map(code_key, _numbers(column, separator, "count")))
    for value, number in zip(column.values, numbers, strict=True):
        if isinstance(number, str) or not 0 <= number <= _MOST_ANSWERS or number % 1:
            cause = f"count {value!r} is not a whole number from 0 to {_MOST_ANSWERS:,}"
            raise InputError(f"{cause}; for a weight, use --weight", column.first_row_with(value))
    return Column(numbers, column.codes).mapped(int)


def numbers_in(rows: Rows, name: str, layout: Layout, noun: str) -> Floats:
    """NaN where there is no answer."""
    column = rows[name]
    numbers = [np.nan if layout.is_no_answer(cell) else code_key(cell) for cell in column.values]
    for cell, number in zip(column.values, numbers, strict=True):
        if isinstance(number, str):
            cause = f"the {noun} {cell!r} of {name!r} is not a number; if it means no {noun}, use --no-answer"
            raise InputError(cause, column.first_row_with(cell))
    return np.array(numbers, float)[column.codes]


def ranks_in(rows: Rows, names: Sequence[str], layout: Layout, are_all: bool) -> Floats:
    """From 1, and NaN for no rank. Unless the columns `are_all`, others may hold the ranks in between."""
    first = 1 if layout.index_from is None else layout.index_from
    ranks = np.stack([numbers_in(rows, name, layout, "rank") for name in names], axis=1) + (1 - first)
    for row, place in np.argwhere(ranks < 1)[:1].tolist():
        cause = f"the rank {rows[names[place]][row]!r} of {names[place]!r} is not a number from {first} up"
        advice = "if 0 is the best rank, give --index-from 0; " * bool(ranks[row, place] == 0 and first)
        raise InputError(f"{cause}; {advice}if it marks an item that was not ranked, use --no-answer", row)
    best = np.fmin.reduce(ranks, axis=1, keepdims=True)
    # Tied items may share the mean of their ranks, or the last of them.
    is_odd = (best > (ranks == best).sum(axis=1, keepdims=True)) | (ranks > len(names))
    for row in np.flatnonzero(is_odd.any(axis=1) & are_all)[:1].tolist():
        span = f"from {first} to {len(names) + first - 1}"
        cause = f"these are not ranks {span}; a row is one ranking, and a column one item"
        raise InputError(f"{cause}. Name the columns of all items, and no others", row)
    return ranks


def _numbers(column: Column, separator: str | None, noun: str) -> list[Any]:
    values = column.values
    if "" in values:
        raise InputError(f"the {noun} is missing", column.first_row_with(""))
    if all(isinstance(value, str) for value in values):
        values = with_decimal_points(values)
        if unclear := _unclear(values, column.values, separator):
            cause = f"{noun} {unclear!r} is ambiguous; write numbers as in 1250 and 1.25"
            raise InputError(cause, column.first_row_with(unclear))
    return values


def _unclear(values: list[str], as_typed: list[str], separator: str | None) -> str | None:
    """A weight in which a comma or a point may mark either thousands or decimals."""
    if with_comma := [value for value in values if "," in value]:
        odd_ones = (value for value in values if "." in value or not looks_numeric(value))
        return with_comma[0] if all(map(is_thousands, with_comma)) else next(odd_ones, with_comma[0])
    # Semicolons come from the countries that write 1.250 for 1250.
    with_point = [value for value in as_typed if "." in value]
    if separator == ";" and 0 < len(with_point) < len(values) and all(map(is_thousands, with_point)):
        return with_point[0]
    return None


def _float_if_printed_as_one(value: Any) -> Any:
    """So that 0.3333333333333333 in a file means what it does in Python: a third."""
    if isinstance(value, str) and len(value) > 16 and value.replace(".", "", 1).isdecimal():
        return float(value) if repr(float(value)) == value else value
    return value

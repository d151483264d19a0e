"""Columns of weights and of counts."""

from typing import Any

from lloc_opt.formats.cells import code_key, is_thousands, looks_numeric, with_decimal_points
from lloc_opt.formats.table import Column
from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.errors import InputError

_MOST_ANSWERS = 2**40


def weights_in(column: Column, separator: str | None) -> list[Any]:
    """The weights as they were given, but for decimal commas."""
    return Column(
        list(map(_float_if_printed_as_one, _numbers(column, separator, "weight"))), column.codes
    ).to_list()


def counts_in(column: Column, separator: str | None) -> Ints:
    numbers = list(map(code_key, _numbers(column, separator, "count")))
    for value, number in zip(column.values, numbers, strict=True):
        if isinstance(number, str) or not 0 <= number <= _MOST_ANSWERS or number % 1:
            cause = f"count {value!r} is not a whole number from 0 to {_MOST_ANSWERS:,}"
            raise InputError(f"{cause}; for a weight, use --weight", column.first_row_with(value))
    return Column(numbers, column.codes).mapped(int)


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

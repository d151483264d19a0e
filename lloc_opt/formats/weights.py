"""A column of weights, as numbers that `Instance` can scale."""

from typing import Any

from lloc_opt.formats.cells import is_thousands, looks_numeric, with_decimal_points
from lloc_opt.formats.table import Column
from lloc_opt.runtime.errors import InputError


def weights_in(column: Column, separator: str | None) -> list[Any]:
    def refusal(value: str, cause: str) -> InputError:
        return InputError(cause, int(column.test(lambda cell: cell == value).argmax()))

    values = column.values
    if "" in values:
        raise refusal("", "the weight is missing")
    if all(isinstance(value, str) for value in values):
        values = with_decimal_points(values)
        if unclear := _unclear(values, column.values, separator):
            raise refusal(unclear, f"weight {unclear!r} is ambiguous; write numbers as in 1250 and 1.25")
    return Column(list(map(_float_if_printed_as_one, values)), column.codes).to_list()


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

"""Scale users' weights to integers, exactly."""

import math
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.limits import MAX_TOTAL_WEIGHT
from lloc_opt.runtime.errors import InputError

Weight = int | Fraction

_MAX_EXPONENT = 300
_MAX_RECOGNISED_DENOMINATOR = 10_000


def scale_weights(values: Iterable[Any]) -> tuple[Ints, Fraction]:
    """Integers and a unit whose products are the values. A float means the number it was written as."""
    # Whole numbers skip the fractions, which would take longer than most solves.
    if isinstance(values, list) and set(map(type, values)) == {int} and max(map(abs, values)) < 2**63:
        values = np.array(values, np.int64)
    if isinstance(values, np.ndarray) and _are_small_integers(values):
        whole = values.astype(np.int64)
        divisor = int(np.gcd.reduce(whole)) or 1
        return whole // divisor, Fraction(divisor)
    if isinstance(values, np.ndarray) and values.dtype.kind == "f" and values.itemsize < 8:
        values = values.astype(str)  # Widening 0.1 from single precision would invent digits.
    listed = values.tolist() if isinstance(values, np.ndarray) else list(values)
    exact: dict[Any, Fraction] = {}
    for row, value in enumerate(listed):
        try:
            if value not in exact:
                exact[value] = _exact(value, row)
        except TypeError:
            raise InputError(f"weight {value!r} is not a number", row) from None
    unit = _common_unit(exact.values())
    scaled = {value: int(fraction / unit) for value, fraction in exact.items()}
    integers = [scaled[value] for value in listed]
    if sum(integers) > MAX_TOTAL_WEIGHT:
        raise _too_wide()
    return np.array(integers, dtype=np.int64), unit


def unscale(amount: int, unit: Fraction) -> Weight:
    """An integer amount in the user's terms: an int where all weights are whole, else a Fraction."""
    return int(amount) * (unit.numerator if unit.denominator == 1 else unit)


def sums_by(group: Ints, weights: np.ndarray, num_groups: int) -> np.ndarray:
    """The total weight of each group, exactly, in int64 or in Python's integers as the weights are."""
    sums = np.zeros(num_groups, weights.dtype)
    np.add.at(sums, group, weights)
    return sums


def _are_small_integers(values: np.ndarray) -> bool:
    if values.dtype.kind not in "biuf" or values.ndim != 1 or not (values >= 0).all():
        return False
    is_whole = values.dtype.kind != "f" or (values == np.rint(values)).all()
    return bool(is_whole and values.sum(dtype=float) <= MAX_TOTAL_WEIGHT)


def _exact(value: Any, row: int) -> Fraction:
    if isinstance(value, Rational):
        fraction = Fraction(int(value.numerator), int(value.denominator))
    else:
        try:
            decimal = Decimal(str(value))
        except InvalidOperation:
            raise InputError(f"weight {value!r} is not a number", row) from None
        if not decimal.is_finite():
            raise InputError(f"weight {value!r} is not a finite number", row)
        if decimal and abs(decimal.adjusted()) > _MAX_EXPONENT:
            raise InputError(f"weight {value!r} is outside 1e-{_MAX_EXPONENT} to 1e{_MAX_EXPONENT}", row)
        fraction = Fraction(decimal)
        if isinstance(value, float):
            simple = fraction.limit_denominator(_MAX_RECOGNISED_DENOMINATOR)
            if fraction.denominator > 10**14 and float(simple) == value:  # Such as 1 / 3.
                fraction = simple
    if fraction < 0:
        raise InputError(f"weight {value!r} is negative", row)
    return fraction


def _common_unit(fractions: Iterable[Fraction]) -> Fraction:
    numerator, denominator, largest = 0, 1, Fraction(0)
    for fraction in fractions:
        numerator = math.gcd(numerator, fraction.numerator)
        denominator = math.lcm(denominator, fraction.denominator)
        largest = max(largest, fraction)
        if largest * denominator > MAX_TOTAL_WEIGHT * numerator:
            raise _too_wide()
    return Fraction(numerator or 1, denominator)


def _too_wide() -> InputError:
    return InputError(
        "the weights span too many digits to be added exactly: their total must be at most "
        f"{MAX_TOTAL_WEIGHT:.0e} times their greatest common divisor; round them to fewer digits"
    )

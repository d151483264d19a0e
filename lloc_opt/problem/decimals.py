"""The decimals that many floats print as. Printing a million of them would take seconds."""

from decimal import Decimal
from fractions import Fraction
from functools import cache

import numpy as np

from lloc_opt.problem.arrays import Floats, Ints

_WIDEST_EXPONENT = 200  # Beyond it, a product below could leave the range of floats.
_DOUBT = 1e-6  # Far more than the rounding error of `excess`.


def printed_decimals(values: Floats) -> tuple[Ints, Ints]:
    """Each finite value, 0 or more, prints as `digits * 10**exponent`.

    That is the nearest decimal of 15, 16 or 17 digits, whichever is the first within half a unit in the last
    place. A value for which this is a close call is printed after all.
    """
    is_usual = (values > 10.0**-_WIDEST_EXPONENT) & (values < 10.0**_WIDEST_EXPONENT)
    usual = np.where(is_usual, values, 1.5)
    exponents = np.floor(np.log10(usual)).astype(np.int64) - 16
    power, rest_of_power = _powers_of_ten()[:, 2 * _WIDEST_EXPONENT - exponents]
    rounded, excess = _exact_product(usual, power)
    whole, excess, reach = (
        rounded.astype(np.int64),
        excess + usual * rest_of_power,
        np.spacing(usual) * power / 2,
    )
    # Under a power of two the floats are closer together, and beside a power of ten the logarithm may be off.
    is_doubtful = ~is_usual | (np.frexp(usual)[0] == 0.5) | (rounded < 1e16 + 64) | (rounded > 1e17 - 64)
    digits = whole
    for step in (1, 10, 100):
        over = whole % step + excess
        nearest = step * np.rint(over / step)
        miss = abs(over - nearest)
        digits = np.where(miss < reach, whole - whole % step + nearest.astype(np.int64), digits)
        is_doubtful |= (abs(miss - reach) < _DOUBT) | ((abs(miss - step / 2) < _DOUBT) & (miss < reach))
    doubtful, places = np.unique(values[is_doubtful], return_inverse=True)
    printed = np.array([_printed(value) for value in doubtful.tolist()], np.int64).reshape(-1, 2)
    digits[is_doubtful], exponents[is_doubtful] = printed[places].T
    for zeros in (16, 8, 4, 2, 1):
        is_round = (digits % 10**zeros == 0) & (digits > 0)
        digits[is_round] //= 10**zeros
        exponents[is_round] += zeros
    return digits, exponents


def _printed(value: float) -> tuple[int, int]:
    _, digits, exponent = Decimal(repr(value)).as_tuple()
    return int("".join(map(str, digits))), int(exponent)


@cache
def _powers_of_ten() -> Floats:
    """Each as the sum of two floats."""
    powers = (Fraction(10) ** k for k in range(-2 * _WIDEST_EXPONENT, _WIDEST_EXPONENT + 20))
    return np.array([(float(power), float(power - Fraction(float(power)))) for power in powers]).T


def _exact_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The rounded product and its error, by Dekker's splitting into halves."""
    a_high, b_high = (x * (2**27 + 1) - (x * (2**27 + 1) - x) for x in (a, b))
    a_low, b_low, product = a - a_high, b - b_high, a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low

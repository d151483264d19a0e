"""Hold users' weights exactly, as integers and a unit."""

import math
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from numbers import Rational
from typing import Any, NamedTuple

import numpy as np

from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.decimals import printed_decimals
from lloc_opt.problem.limits import MAX_TOTAL_WEIGHT, MEMORY_BUDGET_BYTES
from lloc_opt.runtime.errors import InputError

Weight = int | Fraction

# A numerator and a denominator. `Fraction` is several times slower to make.
_Ratio = tuple[int, int]

_EXPONENTS_OF_FLOATS = range(-324, 309)
_MAX_RECOGNISED_DENOMINATOR = 10_000
_DIGITS_OF_A_FRACTION = 14
_TOTAL_WHEN_ROUNDED = 2**40
_SAMPLE = 200


class ExactWeights(NamedTuple):
    """Each weight is its amount times `unit`.

    The amounts are int64 if they add up to `MAX_TOTAL_WEIGHT` at most. Otherwise they are *wide*: Python's
    integers, in an array of objects.
    """

    amounts: np.ndarray
    unit: Fraction

    @property
    def is_wide(self) -> bool:
        return bool(self.amounts.dtype == object)

    def times(self, factors: np.ndarray, unit: Fraction = Fraction(1)) -> "ExactWeights":
        """Row by row. The factors are integers."""
        is_narrow = not self.is_wide and factors.dtype != object
        if is_narrow and self.amounts @ factors.astype(float) <= MAX_TOTAL_WEIGHT:
            return ExactWeights(self.amounts * factors, self.unit * unit)
        return ExactWeights(self.amounts.astype(object) * factors.astype(object), self.unit * unit)

    def as_fields(self, counts: Ints | None = None) -> dict[str, Any]:
        """The fields of `Weighted`. Each of the `counts` is a factor of its amount, and stays one."""
        if not self.is_wide:
            return {"weights": self.amounts, "unit": self.unit, "exact": None}
        each = self.amounts if counts is None else self.amounts // np.maximum(counts, 1).astype(object)
        step, total = _common_divisor(each), self.amounts.sum()
        fits = total // step <= MAX_TOTAL_WEIGHT
        step = step if fits else total // _TOTAL_WHEN_ROUNDED
        weights = (((each - 1) // step).astype(np.int64) + 1) * (1 if counts is None else counts)
        return {"weights": weights, "unit": self.unit * step, "exact": None if fits else self}


class Weighted:
    """Rows that each weigh their entry of `weights` times `unit`.

    Where the weights need more digits than that, `exact` holds them, and `weights` is a copy that is rounded
    up. The copy serves for shares and heuristics, and never for a weight that a user sees.
    """

    weights: Ints
    unit: Fraction
    exact: ExactWeights | None

    @property
    def as_given(self) -> ExactWeights:
        return self.exact or ExactWeights(self.weights, self.unit)

    @property
    def total_weight(self) -> Weight:
        return self.weigh(slice(None))

    def weigh(self, rows: Any) -> Weight:
        """The exact weight of some rows, given as indices or a mask."""
        amounts, unit = self.as_given
        return unscale(amounts[rows].sum(dtype=amounts.dtype), unit)

    def weight_of(self, amount: int) -> Weight:
        """A sum of entries of `weights`, in the user's terms."""
        return unscale(amount, self.unit)


def exact_weights(values: Iterable[Any]) -> ExactWeights:
    """A float means the decimal that it prints as.

    One such as `1 / 3` means that fraction instead, if all the amounts then fit in int64.
    """
    # Whole numbers skip the fractions, which would take longer than most solves.
    if isinstance(values, list) and set(map(type, values)) == {int} and max(map(abs, values)) < 2**63:
        values = np.array(values, np.int64)
    if isinstance(values, np.ndarray) and _are_small_integers(values):
        whole = values.astype(np.int64)
        divisor = int(np.gcd.reduce(whole)) or 1
        return ExactWeights(whole // divisor, Fraction(divisor))
    if isinstance(values, list) and len(values) > _SAMPLE and set(map(type, values)) <= {float, np.float64}:
        values = np.array(values)
    if isinstance(values, np.ndarray) and len(values) > _SAMPLE and (many := _of_many_floats(values)):
        return many
    if isinstance(values, np.ndarray) and values.dtype.kind == "f" and values.itemsize < 8:
        values = values.astype(str)  # Widening 0.1 from single precision would invent digits.
    listed = values.tolist() if isinstance(values, np.ndarray) else list(values)
    ratios: dict[Any, _Ratio] = {}
    for row, value in enumerate(listed):
        try:
            if value not in ratios:
                ratios[value] = _ratio(value, row)
        except TypeError:
            raise InputError(f"weight {value!r} is not a number", row) from None
    if (recognised := _recognised(ratios)) and not (weights := _in_one_unit(listed, recognised)).is_wide:
        return weights
    return _in_one_unit(listed, ratios)


def unscale(amount: int, unit: Fraction) -> Weight:
    """An integer amount in the user's terms: an int where all weights are whole, else a Fraction."""
    return int(amount) * (unit.numerator if unit.denominator == 1 else unit)


def sums_by(group: Ints, weights: np.ndarray, num_groups: int) -> np.ndarray:
    """The total weight of each group, exactly, in int64 or in Python's integers as the weights are."""
    sums = np.zeros(num_groups, weights.dtype)
    np.add.at(sums, group, weights)
    return sums


def netted(questions: Ints, answers: Bools, weights: np.ndarray) -> tuple[Ints, Bools, np.ndarray, int]:
    """Add up equal votes and cancel opposite ones.

    For each question that is left: one of its rows, whether that row is outvoted, and the surplus. Last comes
    the weight that is outvoted in all.
    """
    by_question = questions.argsort()
    questions, is_first = questions[by_question], np.ones(len(questions) + 1, bool)
    np.not_equal(questions[1:], questions[:-1], is_first[1:-1])
    is_first, is_last = is_first[:-1], is_first[1:]
    first = by_question[is_first]
    surplus, is_outvoted, forced = weights[first], np.zeros(len(first), bool), 0
    if len(first) < len(questions):  # Only repeated questions need arithmetic, which is slow on wide weights.
        is_repeated = ~(is_first & is_last)
        rows, summed = by_question[is_repeated], is_repeated[is_first]
        votes, starts = weights[rows], is_first[is_repeated].nonzero()[0]
        balance = np.add.reduceat(np.where(answers[rows], votes, -votes), starts)
        surplus[summed], is_outvoted[summed] = abs(balance), (balance > 0) != answers[first[summed]]
        forced = int(votes.sum() - surplus[summed].sum()) // 2
    is_open = surplus != 0
    return first[is_open], is_outvoted[is_open], surplus[is_open], forced


def _are_small_integers(values: np.ndarray) -> bool:
    if values.dtype.kind not in "biuf" or values.ndim != 1 or not (values >= 0).all():
        return False
    is_whole = values.dtype.kind != "f" or (values == np.rint(values)).all()
    is_small = float(values.max(initial=0)) <= MAX_TOTAL_WEIGHT  # So that the sum cannot overflow.
    return bool(is_whole and is_small and values.sum(dtype=float) <= MAX_TOTAL_WEIGHT)


def _of_many_floats(values: np.ndarray) -> ExactWeights | None:
    """None unless they are valid weights, and sure to mean their decimals."""
    if values.dtype != float or values.ndim != 1 or not (np.isfinite(values) & (values >= 0)).all():
        return None
    digits, exponents = printed_decimals(values)
    least = int(exponents[digits > 0].min(initial=0))
    if least < -_DIGITS_OF_A_FRACTION and not exact_weights(values[:: len(values) // _SAMPLE + 1]).is_wide:
        return None
    powers = np.array([10**k for k in range(int(exponents.max()) - least + 1)], object)
    amounts = digits.astype(object) * powers[np.maximum(exponents - least, 0)]
    divisor = _common_divisor(amounts)
    amounts = amounts // divisor if divisor > 1 else amounts
    amounts = amounts.astype(np.int64) if amounts.sum() <= MAX_TOTAL_WEIGHT else amounts
    return ExactWeights(amounts, divisor * Fraction(10) ** least)


def _common_divisor(amounts: np.ndarray) -> int:
    return math.gcd(*amounts.tolist()) or 1


def _ratio(value: Any, row: int) -> _Ratio:
    if not isinstance(value, float | str) and isinstance(value, Rational):
        ratio = int(value.numerator), int(value.denominator)
    else:
        try:
            decimal = Decimal(str(value))
        except InvalidOperation:
            raise InputError(f"weight {value!r} is not a number", row) from None
        if not decimal.is_finite():
            raise InputError(f"weight {value!r} is not a finite number", row)
        if decimal and decimal.adjusted() not in _EXPONENTS_OF_FLOATS:
            raise InputError(f"weight {value!r} is outside the range of floats", row)
        ratio = decimal.as_integer_ratio()
    if ratio[0] < 0:
        raise InputError(f"weight {value!r} is negative", row)
    return ratio


def _recognised(ratios: dict[Any, _Ratio]) -> dict[Any, _Ratio] | None:
    """With simple fractions for the floats that stand for one. None if there is none, or they cannot fit."""
    simpler, divisor, multiple = {}, 0, 1
    for value, ratio in ratios.items():
        if ratio[1] > 10**_DIGITS_OF_A_FRACTION and isinstance(value, float):
            simple = Fraction(*ratio).limit_denominator(_MAX_RECOGNISED_DENOMINATOR)
            if float(simple) == value:
                simpler[value] = ratio = simple.as_integer_ratio()
        divisor, multiple = math.gcd(divisor, ratio[0]), math.lcm(multiple, ratio[1])
        if ratio[0] * multiple > MAX_TOTAL_WEIGHT * divisor * ratio[1]:
            return None
    return ratios | simpler if simpler else None


def _in_one_unit(values: list[Any], ratios: dict[Any, _Ratio]) -> ExactWeights:
    divisor, multiple = math.gcd(*(numerator for numerator, _ in ratios.values())) or 1, 1
    for denominator in {denominator for _, denominator in ratios.values()}:
        multiple = math.lcm(multiple, denominator)
        if multiple.bit_length() * len(ratios) > MEMORY_BUDGET_BYTES:
            raise InputError("the weights have too many digits in all to be added exactly; round them")
    amount_of = {value: top // divisor * (multiple // bottom) for value, (top, bottom) in ratios.items()}
    amounts = list(map(amount_of.__getitem__, values))
    kind = np.int64 if sum(amounts) <= MAX_TOTAL_WEIGHT else object
    return ExactWeights(np.array(amounts, kind), Fraction(divisor, multiple))

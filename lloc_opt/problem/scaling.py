"""Round wide weights to the int64 that engines take, in such a way that their bounds stay true."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.limits import MAX_TOTAL_WEIGHT
from lloc_opt.problem.weights import ExactWeights, Weight

DIGITS = 9

# A weight this close under a multiple of the step, in steps, counts as that multiple.
_NUDGE = Fraction(1, 1024)
_FINEST_COMMON_STEP = 1000
_SAMPLE = 1000


class Scale(NamedTuple):
    """`weights` are in multiples of `step`, rounded down and then kept between 1 and `cap`.

    Together they overstate by `excess` at most. A search may stop `tolerance` steps short of its proof.
    """

    weights: Ints
    step: Fraction
    cap: int
    excess: Fraction
    tolerance: int

    def true_bound(self, bound: int) -> Fraction:
        return max(bound * self.step - self.excess, Fraction(0))


def agree(value: Weight, bound: Weight) -> bool:
    return (value - bound) * 10**DIGITS <= value


def scale_for(
    given: ExactWeights, upper: int, num_violated: int | None, earlier: Scale | None = None
) -> Scale:
    """For positive weights, of which a known answer violates the amount `upper` in `num_violated` rows.

    It is no finer than the digits need, as fine objectives are slow to prove. None asks for the finest.
    Where the weights come out as those of `earlier`, they are that very array.
    """
    amounts, unit = given
    clamped = np.minimum(amounts, 2 * upper)  # No better answer violates a row that is this heavy.
    step = _rounded(clamped.sum() * unit / (MAX_TOTAL_WEIGHT - 2 * len(amounts)), 3, ROUND_CEILING)
    tolerance = 0
    if num_violated is not None:
        # Up to one step is lost on each violated row, and on each row that is rounded up to one step.
        allowed = upper * unit / 10**DIGITS
        num_losses = num_violated + np.count_nonzero(amounts <= upper // 10**DIGITS)
        step = max(step, _rounded(allowed / (2 * int(num_losses)), 1, ROUND_FLOOR))
        light, error = amounts[amounts < 2 * upper], float(allowed / step) / (10 * len(amounts))
        for some in (light[:: len(light) // _SAMPLE + 1], light):  # A sample usually rules one out.
            in_steps = some * (unit / step).numerator / (unit / step).denominator
            if (common := _common_step(in_steps.astype(float), error)) == 1:
                break
        step *= common
        tolerance = max(0, int(allowed / step - int(num_losses)) // 2)
    cap = max(1, round(2 * upper * unit / step))
    if earlier and earlier.step == step and earlier.weights.max() < min(cap, earlier.cap):
        return earlier._replace(cap=cap, tolerance=tolerance)
    in_steps = (clamped / upper).astype(float) * float(upper * unit / step)
    weights = in_steps.astype(np.int64)
    # Floats can tell how the others round, and those overstate nothing.
    is_close = abs(in_steps - np.rint(in_steps)) < 2 * float(_NUDGE) + in_steps * 2.0**-50
    is_close |= (in_steps < 1) | (in_steps > cap - 1)
    top, bottom = (unit / step).as_integer_ratio()
    steps = amounts[is_close] * top
    weights[is_close] = exact = np.clip((steps + math.floor(bottom * _NUDGE)) // bottom, 1, cap)
    excess = np.maximum(exact * bottom - steps, 0).sum() * step / bottom
    return Scale(weights, step, cap, excess, tolerance)


def _rounded(number: Fraction, digits: int, rounding: str) -> Fraction:
    return Fraction(Context(digits, rounding).divide(number.numerator, number.denominator))


def _common_step(values: np.ndarray, error: float) -> Fraction:
    """A large number of which all values are multiples but for `error`, or else 1.

    Shares such as `counts / counts.sum()` have one, and with it they are as quick to prove as the counts.
    """
    step = Fraction(values.min())
    while step >= _FINEST_COMMON_STEP:
        multiples = values / float(step)
        astray = multiples[abs(multiples - np.rint(multiples)) * float(step) > min(error, 0.5)]
        if not len(astray):
            return step
        step /= max(2, Fraction(astray.min()).limit_denominator(10**6).denominator)
    return Fraction(1)

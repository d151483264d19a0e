from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lloc_opt.problem.decimals import printed_decimals
from lloc_opt.problem.scaling import scale_for
from lloc_opt.problem.weights import exact_weights

KINDS = {
    "uniform": lambda rng: rng.random(3000),
    "any size": lambda rng: 10 ** rng.uniform(-323, 308, 3000),
    "rounded": lambda rng: rng.random(3000).round(3),
    "large and whole": lambda rng: rng.integers(2**62, size=3000).astype(float),
    "beside powers": lambda rng: np.nextafter(
        10.0 ** rng.integers(-30, 30, 3000), rng.choice([0, 1e99], 3000)
    ),
    "halves": lambda rng: rng.integers(2**20, size=3000) * 2.0 ** rng.integers(-60, 60, 3000),
}


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(0, allow_infinity=False), min_size=1))
def test_decimals_are_those_that_python_prints(values):
    found = zip(*(part.tolist() for part in printed_decimals(np.array(values))), strict=True)
    assert [Decimal(f"{digits}e{exponent}") for digits, exponent in found] == [
        Decimal(repr(x)) for x in values
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_many_floats_mean_what_they_print_as(kind):
    values = KINDS[kind](np.random.default_rng(1))
    (amounts, unit), as_text = exact_weights(values), exact_weights(list(map(repr, values.tolist())))
    assert [amount * unit for amount in amounts.tolist()] == [Fraction(repr(x)) for x in values.tolist()]
    assert (unit, amounts.dtype) == (as_text.unit, as_text.amounts.dtype)


def test_many_thirds_are_still_thirds():
    assert exact_weights(np.tile([1 / 3, 2 / 3, 1.0], 500)).unit == Fraction(1, 3)


@pytest.mark.parametrize("kind", ["uniform", "any size", "halves"])
@pytest.mark.parametrize("num_violated", [None, 30])
def test_rounding_by_floats_is_that_of_integers(kind, num_violated):
    given = exact_weights(KINDS[kind](np.random.default_rng(2)))
    scale = scale_for(given, given.amounts[:30].sum(), num_violated)
    in_steps = [amount * given.unit / scale.step for amount in given.amounts]
    expected = [min(max(int(steps + Fraction(1, 1024)), 1), scale.cap) for steps in in_steps]
    assert scale.weights.tolist() == expected
    assert scale.excess == scale.step * sum(max(a - b, 0) for a, b in zip(expected, in_steps, strict=True))

"""The one exact evaluator."""

import math
from collections.abc import Hashable, Mapping
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np

from lloc_opt.problem.arrays import Bools, Ints, Positions, as_positions
from lloc_opt.problem.instance import Instance
from lloc_opt.runtime.errors import InputError


def violated_rows(rows: Ints, positions: Positions, margin: Fraction | None = None) -> Bools:
    """Which comparisons the integer positions violate. A tie is a violation.

    With a margin, so is a difference of distances under that share of the distance between the two ends.
    """
    ends = positions.take(rows)
    near = abs(ends[:, 0] - ends[:, 1])
    if margin is not None:
        near += max(0, math.ceil(margin * (int(positions.max()) - int(positions.min()))) - 1)
    return np.asarray(near >= abs(ends[:, 2] - ends[:, 3]), bool)


def violated_weight(rows: Ints, weights: Ints, positions: Positions, margin: Fraction | None = None) -> int:
    return int(weights @ violated_rows(rows, positions, margin))


def integer_positions(instance: Instance, positions: Mapping[Hashable, Any]) -> Positions:
    """The user's positions by item, stretched to integers. A float means the decimal that it prints as."""
    fractions = [_exact_position(label, positions) for label in instance.labels]
    scale = math.lcm(*(fraction.denominator for fraction in fractions))
    return as_positions([fraction.numerator * (scale // fraction.denominator) for fraction in fractions])


def _exact_position(label: Hashable, positions: Mapping[Hashable, Any]) -> Fraction:
    if label not in positions:
        raise InputError(f"item {label!r} has no position")
    position = positions[label]
    if isinstance(position, Rational):
        return Fraction(int(position.numerator), int(position.denominator))
    try:
        if len(str(position).lower().partition("e")[2]) > 4:
            raise ValueError("the exponent would take for ever to expand")
        return Fraction(str(position))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"the position of item {label!r} is {position!r}, not a finite number") from None

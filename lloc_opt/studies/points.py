"""Point sets and the triplets that they satisfy."""

from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.limits import MAX_ROWS, require_at_most
from lloc_opt.runtime.errors import InputError

MAX_RANKED_POINTS = 5_000

# Floats carry this much rounding, relative to the largest coordinate, after a rotation and a shift.
_ROUNDING = 16 * np.finfo(float).eps


def as_points(points: ArrayLike) -> Floats:
    """One row per point. A flat sequence is points on the line."""
    try:
        array = np.array(points, float)
    except (TypeError, ValueError, OverflowError):
        raise InputError("points must be numbers, or rows of equally many numbers") from None
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"points must be a list of numbers or of rows, not of shape {array.shape}")
    if not np.isfinite(array).all():
        raise InputError("points must be finite")
    return array.reshape(len(array), -1)


def on_line(points: ArrayLike) -> Floats:
    array = as_points(points)
    if array.shape[1] != 1:
        raise InputError(f"the points must lie on a line, not in {array.shape[1]} dimensions")
    return array[:, 0]


def require_same_count(x: NDArray[Any], y: NDArray[Any]) -> None:
    if len(x) != len(y):
        raise InputError(f"the two sets have {len(x)} and {len(y)} points")


def distance_ranks(points: ArrayLike) -> Ints:
    """Row i ranks all points by their distance from point i, from 0. Tied points share a rank.

    Integers and fractions are compared exactly. Floats tie where they differ by rounding alone, so that
    0.1, 0.2, 0.3 are evenly spaced.
    """
    floats = as_points(points)
    require_at_most(len(floats), MAX_RANKED_POINTS, "points")
    given = np.array(points, object).reshape(floats.shape)
    exact = all(isinstance(number, Rational) for number in given.flat)
    scaled = np.vectorize(_exact, [object])(given) if exact else floats / (abs(floats).max() or 1)
    ranks = np.zeros((len(floats), len(floats)), np.int64)
    for anchor, row in zip(scaled, ranks, strict=True):
        squares = ((scaled - anchor) ** 2).sum(axis=1)
        order = np.argsort(squares)
        steps = np.diff(squares[order]) > 0 if exact else np.diff(np.sqrt(squares[order])) > _ROUNDING
        row[order[1:]] = np.cumsum(steps)
    return ranks


def _exact(number: Rational) -> int | Fraction:
    whole = int(number.numerator)  # numpy's integers would overflow.
    return whole if number.denominator == 1 else Fraction(whole, int(number.denominator))


def is_weakly_isotonic(x: ArrayLike, y: ArrayLike) -> bool:
    """Whether the two sets, of any dimensions, answer every triplet alike. A tie must stay a tie.

    >>> is_weakly_isotonic([0, 1, 3], [0, 1, 10]), is_weakly_isotonic([0, 1, 3], [0, 1, 2])
    (True, False)
    """
    first, second = distance_ranks(x), distance_ranks(y)
    require_same_count(first, second)
    return bool((first == second).all())


def all_triplets(points: ArrayLike) -> Ints:
    """Every `(anchor, near, far)` of three different items that the points satisfy."""
    count = len(as_points(points))
    require_at_most(count * (count - 1) * (count - 2) // 2, MAX_ROWS, "triplets")
    ranks = distance_ranks(points)
    nearer = ranks[:, :, None] < ranks[:, None, :]
    nearer[np.arange(count), np.arange(count)] = False
    return np.argwhere(nearer)

"""Conversions between float, integer and tie-free positions."""

import math

import numpy as np

from lloc_opt.problem.arrays import Floats, Ints, Positions, as_positions
from lloc_opt.problem.net import degenerate_rows

_FLOAT_RESOLUTION = 2.0**52


def to_integers(positions: Floats) -> Positions:
    """Shift and stretch onto a grid as fine as doubles allow."""
    shifted = positions - positions.min()
    return np.rint(shifted / (shifted.max() or 1) * _FLOAT_RESOLUTION).astype(np.int64)


def to_unit_interval(positions: Positions) -> Floats:
    shifted = positions - positions.min()
    return np.asarray(shifted / (shifted.max() or 1), np.float64)


def has_ties(rows: Ints, positions: Positions) -> bool:
    """Whether two items coincide, or a row that could hold compares equal distances."""
    ends = positions.take(rows)
    tied = rows.compress(abs(ends[:, 0] - ends[:, 1]) == abs(ends[:, 2] - ends[:, 3]), axis=0)
    return len(set(positions.tolist())) < len(positions) or bool(
        len(tied) and not degenerate_rows(tied)[1].all()
    )


def break_ties(positions: Positions) -> Positions:
    """Distinct positions with distinct distances that keep every strict inequality.

    Coinciding items end up in the order of their indices. The offsets are the Sidon set of Erdős and Turán:
    no two pairs of them have the same sum.
    """
    prime = len(positions)
    while prime < 2 or any(prime % divisor == 0 for divisor in range(2, math.isqrt(prime) + 1)):
        prime += 1
    items = np.arange(len(positions))
    offsets = 2 * prime * items + items**2 % prime
    return as_positions(positions.astype(object) * (2 * int(offsets[-1]) + 1) + offsets.astype(object))

"""A margin is a share of the line, which runs from the leftmost item to the rightmost."""

import math
from decimal import ROUND_FLOOR, Context
from fractions import Fraction
from numbers import Real

import numpy as np

from lloc_opt.problem.arrays import Ints, Positions, as_positions
from lloc_opt.runtime.errors import InputError


def exact_margin(margin: object) -> Fraction | None:
    """A float means the decimal that it prints as."""
    if margin is None:
        return None
    if not isinstance(margin, Real) or margin is True or not (margin <= 1 and float(margin) > 0):
        raise InputError(f"the margin must be a number above 0 and at most 1, not {margin!r}")
    return Fraction(str(margin))


def margin_of(rows: Ints, positions: Positions) -> Fraction | None:
    """The widest margin by which these positions satisfy all these rows, or None if there are no rows."""
    if not len(rows):
        return None
    a, b, c, d = positions.take(rows).T
    return Fraction(int((abs(c - d) - abs(a - b)).min()), int(positions.max() - positions.min()))


def overlaid(placements: list[tuple[Ints, Positions]]) -> Positions:
    """One placement from those of the groups, each stretched over the whole line."""
    if len(placements) == 1:
        return placements[0][1]
    spans = [int(positions.max() - positions.min()) or 1 for _, positions in placements]
    length, joined = math.lcm(*spans), np.zeros(sum(len(items) for items, _ in placements), object)
    for (items, positions), span in zip(placements, spans, strict=True):
        joined[items] = (positions - positions.min()).astype(object) * (length // span)
    return as_positions(joined)


def rounded_down(margin: Fraction | None) -> float | None:
    """A float that, given back as a margin, asks for no more than this one."""
    if margin is None:
        return None
    nearest = float(margin)
    return nearest if Fraction(str(nearest)) <= margin else math.nextafter(nearest, 0)


def format_margin(margin: Fraction) -> str:
    """Three digits that do not overstate it, and the fraction itself where that is short and says more."""
    digits = Context(3, ROUND_FLOOR).divide(margin.numerator, margin.denominator)
    is_short = margin.denominator <= 10**4 and digits != margin
    return f"{margin} ({digits:g})" if is_short else f"{digits:g}"

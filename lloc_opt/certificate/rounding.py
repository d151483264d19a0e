"""With a `cap`, the proof is about rounded weights, and its bound carries over to those of the data."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from lloc_opt.certificate import arc_set, optimum
from lloc_opt.certificate.records import DIGITS, Record, integer, require
from lloc_opt.certificate.subject import Subject, distinct_rows, net
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.limits import MAX_TOTAL_WEIGHT


def check_rounded(
    subject: Subject, header: Record, unit: Fraction, check: Callable[[Subject], None]
) -> tuple[int, Fraction]:
    """What the answer costs in the subject's own unit, and the bound. `check` proves the header's value."""
    kind = arc_set if header["kind"] == "arc set" else optimum
    cap = integer(header, "cap")
    require(cap >= 1, "the cap must be positive")
    require(integer(header, "digits") == DIGITS, f"'digits' must be {DIGITS}")
    rows, weights, forced = arc_set.net(subject) if kind is arc_set else _to_round(subject)
    top, bottom = (subject.unit / unit).as_integer_ratio()
    rounded = np.minimum(np.maximum((1024 * top * weights + bottom) // (1024 * bottom), 1), cap)
    require(rounded.sum() <= MAX_TOTAL_WEIGHT, "the unit is too small for these weights")
    check(subject._replace(rows=rows, weights=rounded.astype(np.int64), unit=unit))
    # Any set of rows weighs at least its rounded weight, less all that rounding has added to any row.
    added = Fraction(int(np.maximum(rounded * bottom - top * weights, 0).sum()), bottom)
    bound = forced * subject.unit + max(header["value"] - added, 0) * unit
    cost = kind.cost_of_answer(subject, header)
    gap = cost * subject.unit - bound
    is_close = header["kind"] == "bound" or gap * 10**DIGITS <= cost * subject.unit
    require(is_close, f"the bound and the answer differ within {DIGITS} digits")
    return cost, bound


def _to_round(subject: Subject) -> tuple[Ints, Ints, int]:
    """Under a margin opposing rows do not cancel, as both can fail."""
    if subject.margin is None:
        return net(subject)
    rows, weights = distinct_rows(subject.rows, subject.weights, len(subject.labels))
    never = (rows[:, :2] == rows[:, 2:]).all(axis=1) | (rows[:, 2] == rows[:, 3])
    return rows[~never], weights[~never], int(weights[never].sum())

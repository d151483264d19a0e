"""Version 2: the proof is about rounded weights, and its bound carries over to those of the data."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from lloc_opt.certificate import arc_set, optimum
from lloc_opt.certificate.records import DIGITS, Record, integer, require
from lloc_opt.certificate.subject import Subject
from lloc_opt.problem.limits import MAX_TOTAL_WEIGHT


def check_rounded(
    subject: Subject, header: Record, unit: Fraction, check: Callable[[Subject], None]
) -> tuple[int, Fraction]:
    """What the answer costs in the subject's own unit, and the bound. `check` proves the header's value."""
    kind = arc_set if header["kind"] == "arc set" else optimum
    cap = integer(header, "cap")
    require(cap >= 1, "the cap must be positive")
    require(integer(header, "digits") == DIGITS, f"'digits' must be {DIGITS}")
    rows, weights, forced = kind.net(subject)
    top, bottom = (subject.unit / unit).as_integer_ratio()
    rounded = np.minimum(np.maximum((1024 * top * weights + bottom) // (1024 * bottom), 1), cap)
    require(rounded.sum() <= MAX_TOTAL_WEIGHT, "the unit is too small for these weights")
    check(Subject(subject.labels, rows, rounded.astype(np.int64), unit))
    # Any set of rows weighs at least its rounded weight, less all that rounding has added to any row.
    added = Fraction(int(np.maximum(rounded * bottom - top * weights, 0).sum()), bottom)
    bound = forced * subject.unit + max(header["value"] - added, 0) * unit
    cost = kind.cost_of_answer(subject, header)
    gap = cost * subject.unit - bound
    require(
        gap * 10**DIGITS <= cost * subject.unit, f"the bound and the answer differ within {DIGITS} digits"
    )
    return cost, bound

"""The checker's way in: match a certificate with the data, then check the proof of its kind."""

import math
from fractions import Fraction
from typing import Literal

import numpy as np

from lloc_opt.certificate.arc_set import check_arc_set
from lloc_opt.certificate.conflict import check_conflict
from lloc_opt.certificate.optimum import check_optimum, cost_of_answer
from lloc_opt.certificate.records import (
    DIGITS,
    FORMAT,
    VERSION,
    Record,
    Records,
    Rejected,
    indices,
    integer,
    integers,
    lists,
    require,
)
from lloc_opt.certificate.rounding import check_rounded
from lloc_opt.certificate.subject import Subject, digest, distinct_rows
from lloc_opt.certificate.verdict import Verdict
from lloc_opt.problem.limits import MAX_TOTAL_WEIGHT
from lloc_opt.problem.weights import unscale

_CHECKS = {
    "optimum": check_optimum,
    "bound": check_optimum,
    "conflict": check_conflict,
    "arc set": check_arc_set,
}


def read_header(records: Records) -> Record:
    header = next(records, {})
    require(header.get("format") == FORMAT, "this is not a certificate of lloc-opt")
    version = integer(header, "version")
    require(1 <= version <= VERSION, f"this release reads certificates up to version {VERSION}, not this one")
    require(header.get("kind") in list(_CHECKS), "the kind of certificate is unknown")
    if version == 1:
        require(header["kind"] != "bound", "version 1 has no certificates of a bound")
        return {name: value for name, value in header.items() if name not in ("cap", "margin")}
    return header


def check_claim(subject: Subject, header: Record, records: Records) -> Verdict:
    """What is proved. Raises `Rejected` if nothing is."""
    subject, kind = _renumbered(subject, header), header["kind"]
    unit, claim, order = _fraction(header, "unit"), integer(header, "value"), None
    if "margin" in header:
        margin = _fraction(header, "margin")
        require(kind in ("optimum", "bound") and margin <= 1, "the claim cannot have this margin")
        subject = subject._replace(margin=margin)
    if header.get("order") is not None:
        order = indices(header, "order", len(subject.labels))
        require(
            sorted(order.tolist()) == list(range(len(subject.labels))), "the order must list each item once"
        )

    def check(in_int64: Subject) -> None:
        _CHECKS[kind](in_int64, header, claim, order, records)

    digits = violated = None
    if kind == "conflict":
        check(subject._replace(weights=(subject.weights > 0).astype(np.int64)))
        value = unscale(claim, Fraction(1))
    elif "cap" in header:
        exact = subject._replace(weights=subject.weights.astype(object))
        cost, bound = check_rounded(exact, header, unit, check)
        least = math.ceil(bound / subject.unit)  # Every cost is a whole number of the subject's units.
        value = unscale(least if kind == "bound" else cost, subject.unit)
        digits = DIGITS if kind != "bound" and least < cost else None
    else:
        check(_in_unit(subject, unit))
        value = unscale(claim, unit)
    if kind in ("optimum", "bound"):
        violated = value if kind == "optimum" else unscale(cost_of_answer(subject, header), subject.unit)
    given = None if order is None else [subject.labels[item] for item in order.tolist()]
    scope: Literal["fixed", "free"] = "fixed" if given else "free"
    return Verdict("verified", None, kind, value, scope, given, digits, violated, subject.margin)


def _fraction(header: Record, name: str) -> Fraction:
    require(
        len(integers(header.get(name), name, 1, 2**8000)) == 2,
        f"'{name}' must be a numerator and a denominator",
    )
    return Fraction(*header[name])


def _renumbered(subject: Subject, header: Record) -> Subject:
    """The data, with the certificate's numbers for the items."""
    names = lists(header, "items")
    require(set(map(type, names)) <= {str}, "'items' must be a list of strings")
    number = {name: item for item, name in enumerate(names)}
    labels = {str(label): label for label in subject.labels}
    for name in sorted(labels.keys() ^ number.keys()):
        raise Rejected(f"the certificate is for other data: only one of the two has the item {name!r}")
    require(len(names) == len(labels) == len(subject.labels), "two items have the same name")
    is_same = header.get("digest") == digest(subject, header["version"])
    require(is_same, "the certificate is for other data: the digest differs")
    numbers = np.array([number[name] for name in labels], np.int64)
    return subject._replace(labels=[labels[name] for name in names], rows=numbers[subject.rows])


def _in_unit(subject: Subject, unit: Fraction) -> Subject:
    rows, weights, factor = subject.rows, subject.weights, subject.unit / unit
    if (factor != 1 or weights.dtype == object) and weights.any():
        # Repeats of a row may be weights in another layout, so they are added up before the unit changes.
        rows, weights = distinct_rows(rows, weights, len(subject.labels))
        require(int(weights.sum()) * factor <= MAX_TOTAL_WEIGHT, "the unit is too small for these weights")
        require(int(np.gcd.reduce(weights)) % factor.denominator == 0, "a weight is no multiple of the unit")
        weights = weights // factor.denominator * factor.numerator
    return subject._replace(rows=rows, weights=weights.astype(np.int64), unit=unit)

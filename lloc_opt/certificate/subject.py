"""The data that a certificate is about, in a form that no order of rows and no file layout changes."""

import hashlib
import json
import math
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from lloc_opt.certificate.records import require
from lloc_opt.problem.arrays import Bools, Ints


class Subject(NamedTuple):
    """Rows are comparisons `(a, b, c, d)` or arcs `(tail, head)`. Each weighs its weight times `unit`.

    Weights that need more than int64 are Python's integers. A proof rounds those by `step` and `cap`.
    """

    labels: Sequence[Hashable]
    rows: Ints
    weights: Ints
    unit: Fraction
    step: Fraction = Fraction(1)
    cap: int = 1
    margin: Fraction | None = None


def subject_of(data: Any) -> Subject:
    """Of an instance or a graph."""
    return Subject(data.labels, data.rows, *data.as_given)


def violated_by(positions: np.ndarray, rows: Ints, margin: Fraction | None = None) -> Bools:
    """A comparison holds if its far pair is farther apart, by at least the margin's share of the line."""
    a, b, c, d = positions[rows.T]
    length = int(positions.max()) - int(positions.min())
    needed = max(1, min(math.ceil((margin or 0) * length), length + 1))
    return np.asarray(abs(c - d) - abs(a - b) < needed, bool)


def net(subject: Subject) -> tuple[Ints, Ints, int]:
    """Each question once, and the weight that a placement without ties violates besides."""
    num_items, rows = len(subject.labels), subject.rows
    near, far = pair_numbers(rows, num_items)
    never = (near == far) | (rows[:, 2] == rows[:, 3])
    asked = ~never & (rows[:, 0] != rows[:, 1])
    near, far, weights, lighter = netted(near[asked], far[asked], subject.weights[asked])
    return rows_of_pairs(near, far, num_items), weights, lighter + int(subject.weights[never].sum())


class RowsAmong:
    """Gives the subject of some items alone, numbered as they are listed. It reads only their rows."""

    def __init__(self, subject: Subject) -> None:
        self._subject, self._by_item = subject, np.argsort(subject.rows[:, 0], kind="stable")
        self._starts = np.append(0, np.bincount(subject.rows[:, 0], minlength=len(subject.labels)).cumsum())
        self._local = np.full(len(subject.labels), -1)

    def __call__(self, items: Ints) -> Subject:
        subject, starts = self._subject, self._starts
        own = np.concatenate([self._by_item[starts[item] : starts[item + 1]] for item in items.tolist()])
        self._local[items] = np.arange(len(items))
        rows = self._local[subject.rows[own]]
        self._local[items] = -1
        is_among, labels = (rows >= 0).all(axis=1), [subject.labels[item] for item in items.tolist()]
        return subject._replace(labels=labels, rows=rows[is_among], weights=subject.weights[own[is_among]])


def digest(subject: Subject, version: int) -> str:
    names = [str(label) for label in subject.labels]
    ranks = np.argsort(sorted(range(len(names)), key=names.__getitem__)).astype(np.int64)
    rows, weights = distinct_rows(ranks[subject.rows], subject.weights, len(names))
    divisor = int(np.gcd.reduce(weights)) if len(weights) else 0
    common, weights = subject.unit * divisor, weights // (divisor or 1)
    if version == 1:
        require(weights.sum() < 2**63, "the certificate is for other data: these weights need version 2")
        spelt, table = str(common), np.column_stack([rows, weights])
    else:
        spelt, table = ",".join(map("{:x}".format, [*common.as_integer_ratio(), *weights.tolist()])), rows
    text = json.dumps([sorted(names), spelt], separators=(",", ":"))
    return hashlib.sha256(text.encode() + table.astype("<i8").tobytes()).hexdigest()


def distinct_rows(rows: Ints, weights: Ints, num_items: int) -> tuple[Ints, Ints]:
    """Each arc or comparison of positive weight once, sorted. A comparison's pairs are sorted too."""
    if rows.shape[1] == 2:
        tails, heads, weights = _added_up(rows[:, 0], rows[:, 1], weights)
        return np.stack([tails, heads], axis=1), weights
    near, far, weights = _added_up(*pair_numbers(rows, num_items), weights)
    return rows_of_pairs(near, far, num_items), weights


def rows_of_pairs(near: Ints, far: Ints, num_items: int) -> Ints:
    return np.array([*np.divmod(near, num_items), *np.divmod(far, num_items)]).T.copy()


def pair_numbers(rows: Ints, num_items: int) -> tuple[Ints, Ints]:
    """A number for the near pair of each comparison, and one for its far pair."""
    a, b, c, d = rows.T
    return np.minimum(a, b) * num_items + np.maximum(a, b), np.minimum(c, d) * num_items + np.maximum(c, d)


def _added_up(first: Ints, second: Ints, weights: Ints) -> tuple[Ints, Ints, Ints]:
    """Each distinct `(first, second)` in rising order, with the sum of its weights unless that is zero."""
    order = np.lexsort((second, first))
    first, second = first[order], second[order]
    is_new = np.ones(len(order), bool)
    is_new[1:] = (first[1:] != first[:-1]) | (second[1:] != second[:-1])
    starts = np.flatnonzero(is_new)
    sums = np.add.reduceat(weights[order], starts)
    return first[starts[sums != 0]], second[starts[sums != 0]], sums[sums != 0]


def netted(first: Ints, second: Ints, weights: Ints) -> tuple[Ints, Ints, Ints, int]:
    """Cancel `(first, second)` against `(second, first)`, of which exactly one is violated; they must differ.

    Returns the heavier of each two with the difference, and the total weight of the lighter ones.
    """
    signed = np.where(first < second, weights, -weights)
    low, high, balance = _added_up(np.minimum(first, second), np.maximum(first, second), signed)
    lighter = int(weights.sum() - abs(balance).sum()) // 2
    return np.where(balance > 0, low, high), np.where(balance > 0, high, low), abs(balance), lighter

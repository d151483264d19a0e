"""Statements about a placement without ties, and the rows that they obey in every such placement.

A statement has a number, and its negation the negative number: see `statement_numbers`.
"""

from functools import cache
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np

from lloc_opt.certificate.records import (
    Record,
    exact,
    indices,
    integer,
    integers,
    lengths,
    lists,
    numbers,
    require,
)
from lloc_opt.certificate.trees import MAX_COEFFICIENT, Rows, as_clauses
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.limits import MAX_NUMBERS

# Of items a, b, c and d: a and b are closer than c and d; c is left of d; a is between c and d; a is not.
CLOSER, LEFT, BETWEEN, OUTSIDE = range(4)

MAX_ROLES = 5
_MAX_TERMS = 200


def statement_numbers(kind: Any, items: Any, size: int) -> Ints:
    """Statements that say the same get the same number. Those that no placement decides get 0."""
    a, b, c, d = items
    near, far = np.minimum(a, b) * size + np.maximum(a, b), np.minimum(c, d) * size + np.maximum(c, d)
    is_closer, is_left = kind == CLOSER, kind == LEFT
    first = np.where(is_closer, np.minimum(near, far), np.where(is_left, 0, a))
    second = np.where(is_closer, np.maximum(near, far), far)
    sign = np.where(is_closer, np.sign(far - near), np.where(is_left, np.sign(d - c), 5 - 2 * kind))
    is_proper = (c != d) & np.where(is_closer, a != b, is_left | ((a != c) & (a != d)))
    return is_proper * sign * (3 * (first * size**2 + second) + np.minimum(kind, BETWEEN))


class Inequality(NamedTuple):
    """It holds for any distinct items in its roles. A term is a coefficient, a kind and four roles."""

    num_roles: int
    terms: Ints
    side: int

    @classmethod
    def confirmed(cls, record: Any) -> "Inequality":
        require(type(record) is dict, "an inequality must have 'terms' and a 'side'")
        terms, side = indices(record, "terms", MAX_COEFFICIENT, width=6), integer(record, "side")
        require(0 < len(terms) <= _MAX_TERMS and 0 < side <= MAX_COEFFICIENT, "an inequality is out of range")
        coefficients, kinds, *roles = terms.T
        is_proper = coefficients.all() and kinds.max() <= OUTSIDE and np.max(roles) < MAX_ROLES
        require(is_proper and statement_numbers(kinds, roles, MAX_ROLES).all(), "a term is no statement")
        a, b, c, d = (all_cells()[:, role] for role in roles)
        is_between = (c < a) != (d < a)
        holds = np.choose(kinds, [abs(a - b) < abs(c - d), c < d, is_between, ~is_between])
        require((holds @ coefficients >= side).all(), "some placement of five items violates an inequality")
        return cls(int(np.max(roles)) + 1, terms, side)


@cache
def all_cells() -> np.ndarray:
    """A placement of five items for each way in which their order and their distances can compare.

    In a given order, a cell is where some sums of the four gaps, with coefficients 0, 1 and -1, are positive.
    Ask that they be at least 1, and take a vertex. By Cramer's rule a multiple of it has gaps that are
    determinants of four such rows, and by Hadamard's inequality those are 16 at most.
    """
    gaps = np.indices((16,) * 4, np.int8).reshape(4, -1).T + 1
    points = np.column_stack([0 * gaps[:, 0], gaps]).cumsum(axis=1, dtype=np.int8)
    distances = np.stack([points[:, j] - points[:, i] for i, j in combinations(range(5), 2)], axis=1)
    has_no_tie = np.diff(np.sort(distances)).all(axis=1)
    rankings = np.argsort(distances[has_no_tie]) @ 10 ** np.arange(10)
    points = points[has_no_tie][np.unique(rankings, return_index=True)[1]]
    return np.concatenate([points[:, order] for order in permutations(range(5))])


def inequalities_in(record: Record) -> list[Inequality]:
    return [Inequality.confirmed(each) for each in lists({"inequalities": []} | record, "inequalities")]


def instances(record: Record, inequalities: list[Inequality], size: int) -> list[Rows]:
    """Each inequality is used for a number of rows. Their items come role after role."""
    uses = integers(record.get("uses", []), "uses", 0, MAX_NUMBERS)
    items, parts, start = indices(record, "roles", size), [], 0
    require(len(uses) <= len(inequalities), "an unknown inequality is used")
    used = [(count, each) for count, each in zip(uses, inequalities, strict=False) if count]
    require(sum(count * each.num_roles for count, each in used) == len(items), "each role needs one item")
    require(
        sum(count * len(each.terms) for count, each in used) <= 2 * MAX_NUMBERS, "there are too many rows"
    )
    for count, (num_roles, terms, side) in used:
        own = items[start : start + count * num_roles].reshape(num_roles, count).T
        require(np.diff(np.sort(own)).all(), "an item has two roles in an inequality")
        literals = statement_numbers(terms[:, 1], [own[:, role] for role in terms.T[2:]], size)
        ones, start = np.ones(count, np.int64), start + own.size
        parts.append(Rows(len(terms) * ones, literals.ravel(), np.tile(terms[:, 0], count), side * ones))
    return parts


def lemmas(record: Record, size: int) -> Rows:
    """Clauses which say that some forms are not all positive, as their multiples add up to zero.

    The form of `(a, b, c, d, e, f)` is `(x[d] - x[c]) - (x[b] - x[a])`. Its product with the same sum with a
    plus is positive where a and b are closer than c and d, which goes without saying if they are one item. So
    the form is then positive if e is left of f, where those are c and d, or else the two items that the other
    sum keeps.
    """
    forms, multipliers = indices(record, "lemmas", size, width=6), numbers(record, "multipliers", 1)
    sizes = lengths(record, "lengths", len(forms))
    require(len(multipliers) == len(forms), "each form needs one multiplier")
    a, b, c, d, e, f = forms.T
    is_apt = ((e == c) & (f == d)) | ((b == c) & (e == a) & (f == d)) | ((a == d) & (e == c) & (f == b))
    require(is_apt.all(), "a form rests on the order of the wrong items")
    lemma_of = np.repeat(np.arange(len(sizes)), sizes)
    keys = (lemma_of * size + np.stack([a, d, b, c])).ravel()
    along, amounts = np.argsort(keys), exact(multipliers, 2 * sum(multipliers.tolist()))
    sums = np.concatenate([amounts, amounts, -amounts, -amounts])[along].cumsum()
    require(
        not sums[np.diff(keys[along], append=-1) != 0].any(), "the forms of a lemma do not add up to zero"
    )
    lefts, answers = (
        statement_numbers(LEFT, (e, e, e, f), size),
        statement_numbers(CLOSER, (a, b, c, d), size),
    )
    reasons, lemma_of = np.append(lefts, answers[a != b]), np.append(lemma_of, lemma_of[a != b])
    require(reasons.all(), "a form rests on no statement")
    along = np.lexsort((reasons, lemma_of))
    along = along[(np.diff(reasons[along], prepend=0) != 0) | (np.diff(lemma_of[along], prepend=-1) != 0)]
    return as_clauses(np.bincount(lemma_of[along]), -reasons[along])

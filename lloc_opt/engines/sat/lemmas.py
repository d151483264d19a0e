"""Why each clause of a formula holds: some forms, each positive if a literal is false, add up to zero."""

from typing import NamedTuple

import numpy as np

from lloc_opt.engines.sat.formula import Formula
from lloc_opt.models.cnf import forbidden_paths
from lloc_opt.problem.arrays import Ints, Positions


class Lemmas(NamedTuple):
    """The term `(a, b, c, d)` is `(x[d] - x[c]) - (x[b] - x[a])`, which is positive if c lies left of d.

    Unless a and b are one item, that rests on a row which says that they are closer than c and d.
    """

    lengths: Ints
    terms: Ints
    multipliers: Positions


def lemmas_of(formula: Formula) -> Lemmas:
    """The formula must have been made with `record`."""
    rows, parts = formula.net.rows, []
    for indices, paths in forbidden_paths(rows):
        # The steps of the path add up to its near pair, and one of them is the far pair.
        c, d, far = paths[:, :-1], paths[:, 1:], rows[indices, None, 2:]
        is_far = (c[..., None] == far).any(axis=2) & (d[..., None] == far).any(axis=2)
        a, b = np.where(is_far, paths[:, :1], c), np.where(is_far, paths[:, -1:], c)
        parts.append(_of_one_length(np.stack([a, b, c, d], axis=2)))
    for triples in formula.triples:
        c = np.concatenate([triples, triples[:, ::-1]])
        parts.append(_of_one_length(np.stack([c, c, c, np.roll(c, -1, axis=1)], axis=2)))
    if formula.rays:
        forms, multipliers = zip(*formula.rays, strict=True)
        p, q, r, s = np.concatenate(forms).T
        terms = np.where(q == r, [s, s, s, p], np.where(p == s, [r, r, r, q], [q, s, r, p])).T
        parts.append(Lemmas(np.array(list(map(len, forms))), terms, np.concatenate(multipliers)))
    return Lemmas(*map(np.concatenate, zip(*parts, strict=True)))


def _of_one_length(terms: Ints) -> Lemmas:
    count, length, _ = terms.shape
    return Lemmas(np.full(count, length), terms.reshape(-1, 4), np.ones(count * length, np.int64))

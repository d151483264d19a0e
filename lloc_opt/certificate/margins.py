"""The gaps of one order under a margin. Items are numbered by their rank, and neighbours may coincide.

The variable of `(p, q, r, s)` is true where `x[p] + x[q] - x[r] - x[s]` reaches the margin's share of the
length.
"""

from fractions import Fraction

import numpy as np

from lloc_opt.certificate.gaps import MAX_ITEMS, steepest
from lloc_opt.certificate.records import Record, indices, numbers, require
from lloc_opt.certificate.trees import Rows, clauses_in
from lloc_opt.problem.arrays import Ints


class MarginTable:
    def __init__(self, record: Record, num_items: int, margin: Fraction) -> None:
        require(num_items <= MAX_ITEMS, f"a tree can be about {MAX_ITEMS:,} items at most")
        self._num_items, self._margin = num_items, margin
        self._forms = indices(record, "reaches", num_items, width=4)
        keys = self._key(self._forms)
        self._by_key = np.argsort(keys)
        self._keys = np.append(keys[self._by_key], num_items**4)

    def costs(self, rows: Ints, weights: Ints) -> tuple[int, Ints]:
        """A placement violates at least the constant plus the costs of its true variables."""
        (near_start, near_end), (far_start, far_end) = np.sort(rows[:, :2]).T, np.sort(rows[:, 2:]).T
        lost = (near_start <= far_start) & (far_end <= near_end) | (far_start == far_end)
        keys = self._key(np.stack([far_end, near_start, far_start, near_end], axis=1))
        places = np.searchsorted(self._keys, keys)
        # A row without a variable is taken to hold, which can only lower the bound.
        asked = ~lost & (self._keys[places] == keys)
        costs = np.zeros(len(self._forms), np.int64)
        np.subtract.at(costs, self._by_key[places[asked]], weights[asked])
        return int(weights[lost | asked].sum()), costs

    def clauses(self, record: Record) -> Rows:
        """Were all literals of a clause false, some forms would reach the margin and the others fall short.

        On a line of length 1, the multiples of the first less those of the others would then add up to the
        margin times their multipliers, or strictly more if there are others. No sum exceeds its steepest gap.
        """
        clauses, multipliers = clauses_in(record, len(self._forms)), numbers(record, "multipliers", 1)
        forms, falls_short = self._forms[abs(clauses.literals) - 1], clauses.literals > 0
        most = steepest(
            clauses, np.where(falls_short[:, None], forms[:, ::-1], forms), multipliers, self._num_items
        )
        starts = clauses.lengths.cumsum() - clauses.lengths
        needed = np.add.reduceat(np.where(falls_short, -multipliers, multipliers).astype(object), starts)
        lack = needed * self._margin.numerator - most.astype(object) * self._margin.denominator
        is_strict = np.logical_or.reduceat(falls_short, starts)
        require(((lack > 0) | ((lack == 0) & is_strict)).all(), "the multipliers of a cut do not prove it")
        return clauses

    def _key(self, forms: Ints) -> Ints:
        """Two terms that cancel go to rank 0, where they still do. Equal forms then have equal keys."""
        forms = forms.copy()
        for added, taken in ((0, 2), (0, 3), (1, 2), (1, 3)):
            forms[np.ix_(forms[:, added] == forms[:, taken], [added, taken])] = 0
        return np.sort(forms.reshape(-1, 2, 2)).reshape(-1, 4) @ self._num_items ** np.arange(4)

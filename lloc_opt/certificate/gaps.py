"""What the gaps between the items can achieve once their order is known. Items are numbered by their rank.

The form `(a, b, c, d)`, with `a < b <= c < d`, is `(x[d] - x[c]) - (x[b] - x[a])`. Its variable is true where
it is positive and false where it is negative. Some best placement makes no form zero.
"""

import numpy as np

from lloc_opt.certificate.records import Record, exact, indices, numbers, require
from lloc_opt.certificate.trees import Rows, clauses_in
from lloc_opt.problem.arrays import Ints

# Four ranks have to fit one key of 64 bits.
MAX_ITEMS = 2**15


class GapTable:
    """Variables, and clauses that hold for every placement of this many items, whichever their order."""

    def __init__(self, record: Record, num_items: int) -> None:
        require(num_items <= MAX_ITEMS, f"a tree can be about {MAX_ITEMS:,} items at most")
        self._num_items = num_items
        self._forms = indices(record, "forms", num_items, width=4)
        a, b, c, d = self._forms.T
        require(((a < b) & (b <= c) & (c < d)).all(), "a form is not a < b <= c < d")
        keys = self._key(a, b, c, d)
        self._by_key = np.argsort(keys)
        self._keys = np.append(keys[self._by_key], num_items**4)

    def costs(self, rows: Ints, weights: Ints) -> tuple[int, Ints]:
        """A placement violates at least the constant plus the costs of its true variables."""
        near_start, near_end = np.minimum(rows[:, 0], rows[:, 1]), np.maximum(rows[:, 0], rows[:, 1])
        far_start, far_end = np.minimum(rows[:, 2], rows[:, 3]), np.maximum(rows[:, 2], rows[:, 3])
        lost = (near_start <= far_start) & (far_end <= near_end)
        near_is_left = (near_start < far_start) & (near_end < far_end)
        near_is_right = (far_start < near_start) & (far_end < near_end)
        # The stretch that the two pairs share, if any, cancels.
        inner = np.minimum(near_end, far_end), np.maximum(near_start, far_start)
        keys = self._key(
            np.minimum(near_start, far_start),
            np.minimum(*inner),
            np.maximum(*inner),
            np.maximum(near_end, far_end),
        )
        places = np.searchsorted(self._keys, keys)
        # A row without a variable is taken to hold, which can only lower the bound.
        asked = (near_is_left | near_is_right) & (self._keys[places] == keys)
        costs = np.zeros(len(self._by_key), np.int64)
        np.add.at(costs, self._by_key[places[asked]], np.where(near_is_left, -weights, weights)[asked])
        return int(weights[lost | (asked & near_is_left)].sum()), costs

    def clauses(self, record: Record) -> Rows:
        """Were all literals of a clause false, its multipliers would add positive forms up to a positive one.

        That cannot be if the sum gives no gap a positive coefficient.
        """
        clauses, multipliers = clauses_in(record, len(self._forms)), numbers(record, "multipliers", 1)
        a, b, c, d = self._forms[abs(clauses.literals) - 1].T
        forms = np.where(clauses.literals < 0, [a, d, b, c], [b, c, a, d]).T
        is_sound = not steepest(clauses, forms, multipliers, self._num_items).any()
        require(is_sound, "the multipliers of a cut do not prove it")
        return clauses

    def _key(self, a: Ints, b: Ints, c: Ints, d: Ints) -> Ints:
        return ((a * self._num_items + b) * self._num_items + c) * self._num_items + d


def steepest(clauses: Rows, forms: Ints, multipliers: np.ndarray, num_items: int) -> np.ndarray:
    """For each clause, the greatest coefficient of any gap in the sum of its forms, or 0 if that is more.

    Each literal has a multiplier and a form `x[p] + x[q] - x[r] - x[s]`. As the coefficients of the items add
    up to 0, that of a gap is minus the sum of those on its left.
    """
    require(len(multipliers) == len(forms), "each literal needs one multiplier")
    amounts = exact(multipliers, 2 * sum(multipliers.tolist()))
    # At each rank the positive terms come first, so that the least partial sum is one at a gap.
    along = np.argsort((clauses.row_of * num_items + forms.T).ravel(), kind="stable")
    on_the_left = np.concatenate([amounts, amounts, -amounts, -amounts])[along].cumsum()
    return -np.minimum.reduceat(on_the_left, 4 * (clauses.lengths.cumsum() - clauses.lengths))

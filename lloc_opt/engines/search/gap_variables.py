"""The variables of the gap problem, in rank space, and what a known order costs in terms of them.

The variable `(a, d, b, c)` with ranks `a < b <= c < d` is that form's sign: it says that the stretch from a
to b is shorter than the one from c to d. A triplet with its anchor in the middle has `b == c`.
"""

from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from lloc_opt.cutting.rows import Rows
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.net import Net
from lloc_opt.runtime.jit import kernel
from lloc_opt.runtime.run import Run

_PAIRS_PER_CALL = 20_000_000


class GapVariables:
    def __init__(self, num_items: int, keys: Ints, run: Run) -> None:
        self.num_items = num_items
        self._keys = keys
        self.forms = np.ascontiguousarray(np.stack(np.unravel_index(keys, (num_items,) * 4), axis=1))
        a, d, b, c = self.forms.T
        # A variable implies those with a shorter left stretch and a longer right one.
        self.steps = direct_steps(np.stack([a, d, -b, -c]), run)
        self.clauses = Rows.of_matrix((self.steps + 1) * np.array([-1, 1]))

    @classmethod
    @lru_cache(maxsize=8)
    def of_all_triples(cls, num_items: int) -> Self:
        """Variables that serve triplets in every order."""
        ranks = np.arange(num_items)
        a, d, b = np.nonzero((ranks[:, None, None] < ranks) & (ranks < ranks[:, None]))
        return cls(num_items, ((a * num_items + d) * num_items + b) * num_items + b, Run())

    @classmethod
    def asked_by(cls, net: Net, ranks: Ints, run: Run) -> Self:
        """One variable for each form that these rows ask about when the items have these ranks."""
        keys, wanted = np.empty((2, len(net)), np.int64)
        _classify(net.rows, net.weights, ranks, keys, wanted)
        return cls(net.num_items, np.unique(keys[wanted != 0]), run)

    def __len__(self) -> int:
        return len(self._keys)

    @cached_property
    def of_triple(self) -> np.ndarray:
        """`[a, d, b]` is the variable with that form. For those `of_all_triples` only."""
        numbers = np.zeros((self.num_items,) * 3, np.uint32)
        numbers[*self.forms.T[:3]] = np.arange(len(self))
        return numbers

    def costs(self, net: Net, ranks: Ints) -> tuple[int, Ints]:
        """With these ranks, a placement violates the constant plus the costs of its true variables."""
        keys, wanted = np.empty((2, len(net)), np.int64)
        constant = _classify(net.rows, net.weights, ranks, keys, wanted)
        asked = np.flatnonzero(wanted)
        costs = np.bincount(np.searchsorted(self._keys, keys[asked]), -wanted[asked], len(self))
        return int(constant), costs.astype(np.int64)


def direct_steps(points: Ints, run: Run) -> Ints:
    """Pairs of distinct points, the second at least the first in all four rows, with none between them."""
    rising = np.argsort(points.sum(axis=0), kind="stable")
    columns = np.ascontiguousarray(points[:, rising], np.int32)
    steps = np.empty((16 * len(rising), 2), np.int64)
    found, done = [steps[:0]], 0
    while done < len(rising):
        run.check()
        done, count = _direct_steps(columns, done, steps)
        found.append(rising[steps[:count]])
    return np.concatenate(found)


@kernel
def _classify(rows: Ints, weights: Ints, ranks: Ints, keys: Ints, wanted: Ints) -> int:
    """Give each row its variable's key and its weight, negative if it wants that false, or 0 if it has none.

    Returns the weight violated when every variable is false.
    """
    n = len(ranks)
    constant = 0
    for row in range(len(rows)):
        near_left, near_right = ranks[rows[row, 0]], ranks[rows[row, 1]]
        far_left, far_right = ranks[rows[row, 2]], ranks[rows[row, 3]]
        near_left, near_right = min(near_left, near_right), max(near_left, near_right)
        far_left, far_right = min(far_left, far_right), max(far_left, far_right)
        keys[row] = wanted[row] = 0
        if far_left <= near_left and near_right <= far_right:
            continue
        if near_left <= far_left and far_right <= near_right:
            constant += weights[row]
            continue
        # Where the two stretches overlap, their common part cancels.
        if near_left < far_left:
            a, d, b, c = near_left, far_right, near_right, far_left
            wanted[row] = weights[row]
            constant += weights[row]
        else:
            a, d, b, c = far_left, near_right, far_right, near_left
            wanted[row] = -weights[row]
        keys[row] = ((a * n + d) * n + min(b, c)) * n + max(b, c)
    return constant


@kernel
def _direct_steps(columns: np.ndarray, start: int, steps: Ints) -> tuple[int, int]:
    w, x, y, z = columns[0], columns[1], columns[2], columns[3]
    size = len(w)
    count = work = 0
    for strong in range(start, size):
        if count + size > len(steps) or work > _PAIRS_PER_CALL:
            return strong, count
        first = count
        work += size - strong
        for weak in range(strong + 1, size):
            if (
                (w[weak] >= w[strong])
                & (x[weak] >= x[strong])
                & (y[weak] >= y[strong])
                & (z[weak] >= z[strong])
            ):
                for step in range(first, count):
                    via = steps[step, 1]
                    if (w[weak] >= w[via]) & (x[weak] >= x[via]) & (y[weak] >= y[via]) & (z[weak] >= z[via]):
                        break
                else:
                    steps[count, 0], steps[count, 1] = strong, weak
                    count += 1
    return size, count

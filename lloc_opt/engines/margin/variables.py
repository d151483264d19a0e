"""The variables of the gap problem under a margin, in rank space. Each says that a form reaches the margin.

Once their common part has cancelled, a row compares the stretches from a to b and from c to d, with
`a <= b <= c <= d`. It asks that the right one be longer, or the left one, or, where its near pair lies within
its far pair, that the two together be long enough. In the last case the left stretch may be empty.
"""

from typing import Self

import numpy as np

from lloc_opt.cutting.rows import Rows
from lloc_opt.engines.search.gap_variables import GapVariables, direct_steps
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.net import Net
from lloc_opt.runtime.jit import kernel
from lloc_opt.runtime.run import Run

_RIGHT, _LEFT, _BOTH, _ONE = range(4)
_NEVER = -1

# For each kind: where a, b, c and d go in its form, and the way in which each weakens it.
_TERMS = np.array([[0, 3, 1, 2], [1, 2, 0, 3], [1, 3, 0, 2], [3, 2, 2, 2]])
_WEAKENING = np.array([[1, -1, -1, 1], [-1, 1, 1, -1], [-1, 1, -1, 1], [0, 0, -1, 1]])


class MarginVariables:
    def __init__(self, num_items: int, keys: Ints, run: Run) -> None:
        """`keys` may repeat. The variables that the clauses need are added."""
        self._shape = (4, *(num_items,) * 4)
        keys = np.unique(keys)
        kind, a, b, c, d = np.unravel_index(keys, self._shape)
        left, right = self._key(_ONE, 0, 0, a, b), self._key(_ONE, 0, 0, c, d)
        opposite = self._key(kind ^ 1, a, b, c, d)
        # A variable implies that its longer stretch reaches the margin. Either stretch is enough for both.
        is_right, is_left, is_both = kind == _RIGHT, kind == _LEFT, kind == _BOTH
        stronger = np.concatenate(
            [keys[is_right], keys[is_left], left[is_both], right[is_both], keys[is_both]]
        )
        whole = self._key(_ONE, 0, 0, a, d)
        weaker = np.concatenate(
            [right[is_right], left[is_left], keys[is_both], keys[is_both], whole[is_both]]
        )
        self._keys = np.unique(np.concatenate([keys, stronger, weaker, opposite[is_right | is_left]]))
        kinds, *ranks = np.unravel_index(self._keys, self._shape)
        ends = np.stack(ranks, axis=1)
        self.forms = np.take_along_axis(ends, _TERMS[kinds], axis=1)
        pairs = [np.searchsorted(self._keys, np.stack([stronger, weaker], axis=1))]
        for family in range(4):
            own = np.flatnonzero(kinds == family)
            pairs.append(own[direct_steps((ends[own] * _WEAKENING[family]).T, run)])
        # Each variable that asks for a longer right stretch has its opposite, in the same order.
        rights = np.flatnonzero(kinds == _RIGHT)
        exclusions = -1 - np.stack([rights, rights + len(rights)], axis=1)
        self.clauses = Rows.of_matrix(np.concatenate([(np.concatenate(pairs) + 1) * [-1, 1], exclusions]))

    @classmethod
    def asked_by(cls, net: Net, ranks: Ints, run: Run) -> Self:
        keys = _keys_of(net, ranks)
        return cls(net.num_items, keys[keys != _NEVER], run)

    @classmethod
    def of_all_triples(cls, num_items: int, run: Run) -> Self:
        """Variables that serve triplets in every order."""
        a, d, b, c = GapVariables.of_all_triples(num_items).forms.T
        shape, (left, right) = (4, *(num_items,) * 4), np.triu_indices(num_items, 1)
        parts = (_RIGHT, a, b, c, d), (_ONE, 0, 0, left, right)
        return cls(num_items, np.concatenate([np.ravel_multi_index(part, shape) for part in parts]), run)

    def __len__(self) -> int:
        return len(self._keys)

    def gains(self, net: Net, ranks: Ints) -> Ints:
        """With these ranks, the weight of the rows that hold where each variable is true."""
        keys, gains = _keys_of(net, ranks), np.zeros(len(self), np.int64)
        np.add.at(gains, np.searchsorted(self._keys, keys[keys != _NEVER]), net.weights[keys != _NEVER])
        return gains

    def _key(self, *parts: Ints | int) -> Ints:
        return np.ravel_multi_index(parts, self._shape)


def _keys_of(net: Net, ranks: Ints) -> Ints:
    keys = np.empty(len(net), np.int64)
    _classify(net.rows, ranks, keys)
    return keys


@kernel
def _classify(rows: Ints, ranks: Ints, keys: Ints) -> None:
    n = len(ranks)
    for row in range(len(rows)):
        near_left, near_right = ranks[rows[row, 0]], ranks[rows[row, 1]]
        far_left, far_right = ranks[rows[row, 2]], ranks[rows[row, 3]]
        near_left, near_right = min(near_left, near_right), max(near_left, near_right)
        far_left, far_right = min(far_left, far_right), max(far_left, far_right)
        if near_left == near_right or (far_left == near_left and near_right < far_right):
            start = far_left if near_left == near_right else near_right
            kind, a, b, c, d = _ONE, 0, 0, start, far_right
        elif near_left <= far_left and far_right <= near_right:
            keys[row] = _NEVER
            continue
        elif near_right == far_right:
            kind, a, b, c, d = _ONE, 0, 0, far_left, near_left
        elif far_left < near_left and near_right < far_right:
            kind, a, b, c, d = _BOTH, far_left, near_left, near_right, far_right
        elif near_left < far_left:
            kind, a, b, c, d = (
                _RIGHT,
                near_left,
                min(near_right, far_left),
                max(near_right, far_left),
                far_right,
            )
        else:
            kind, a, b, c, d = (
                _LEFT,
                far_left,
                min(far_right, near_left),
                max(far_right, near_left),
                near_right,
            )
        keys[row] = (((kind * n + a) * n + b) * n + c) * n + d

"""0/1 rows on four items, said with one more variable for each way in which one item lies between two."""

from itertools import combinations, permutations

import numpy as np

from lloc_opt.cutting.rows import Rows
from lloc_opt.models.binary import BinaryModel
from lloc_opt.problem.arrays import Bools, Ints, Positions

# All sets of four among 11 items. Each has 40 rows, which past this cost a solver more than they save.
_MOST_SETS = 330
_MOST_TRIPLES = 2000


def sets_of_four(triples: Ints) -> Ints:
    """The sets of four items of which each three are among the sorted triples; none if they are many."""
    known = set(map(tuple, triples.tolist())) if len(triples) <= _MOST_TRIPLES else set()
    thirds: dict[tuple[int, int], list[int]] = {}
    for a, b, c in sorted(known):
        thirds.setdefault((a, b), []).append(c)
    sets = [
        (a, b, c, d)
        for (a, b), later in thirds.items()
        for c, d in combinations(later, 2)
        if (a, c, d) in known and (b, c, d) in known
    ]
    return np.array(sets if len(sets) <= _MOST_SETS else [], np.int64).reshape(-1, 4)


class Betweenness:
    """Variable k, numbered on from those of the binary model, says that `questions[k]` lie in that order."""

    def __init__(self, binary: BinaryModel, sets: Ints) -> None:
        self._binary, self._sets, self._shape = binary, sets, (int(sets.max()) + 1,) * 3
        a, b, c = sets[:, list(permutations(range(4), 3))].reshape(-1, 3).T
        self._keys = np.unique(self._key(a, b, c))
        self.questions = np.stack(np.unravel_index(self._keys, self._shape), axis=1)

    def values_at(self, positions: Positions) -> Bools:
        a, b, c = positions[self.questions].T
        return np.asarray((a < b) == (b < c), bool)

    def one_between(self) -> Rows:
        """Of three items one is in the middle, and it is nearer to each end than the other end is."""
        a, b, c = self.questions.T
        own, none = self._between(a, b, c), np.zeros(len(a), np.int64)
        some = np.stack([own, self._between(b, a, c), self._between(a, c, b)])[:, (a < b) & (b < c)]
        nearer = [[-own, self._nearer(a, b, c), none], [-own, self._nearer(c, b, a), none]]
        return Rows.of_matrix(np.hstack([some, *nearer]).T)

    def four_items(self) -> Rows:
        a, b, c, d = self._sets[:, list(permutations(range(4)))].reshape(-1, 4).T
        bac, bad, cad = self._between(b, a, c), self._between(b, a, d), self._between(c, a, d)
        # If b is nearer to a than c is, it is also nearer than c to whatever lies between a and b.
        nearer = np.stack([self._nearer(a, c, b), -self._between(a, d, b), self._nearer(d, b, c)])
        # Of the three pairs of b, c and d, none or two lie across a.
        not_one = np.stack([-bac, bad, cad])[:, b < c]
        not_three = np.stack([-bac, -bad, -cad])[:, (b < c) & (c < d)]
        return Rows.of_matrix(np.hstack([nearer, not_one, not_three]).T)

    def _nearer(self, anchor: Ints, near: Ints, far: Ints) -> Ints:
        return self._binary.distances(np.stack([anchor, near, anchor, far], axis=1))

    def _between(self, end: Ints, middle: Ints, other: Ints) -> Ints:
        return len(self._binary.known) + 1 + np.searchsorted(self._keys, self._key(end, middle, other))

    def _key(self, end: Ints, middle: Ints, other: Ints) -> Ints:
        return np.ravel_multi_index((np.minimum(end, other), middle, np.maximum(end, other)), self._shape)

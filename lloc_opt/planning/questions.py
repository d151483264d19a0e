"""Questions drawn at random, as rows `(first pair, second pair)`."""

import math
from copy import copy
from itertools import combinations

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.pairs import question_keys

KINDS = ("triplets", "triads", "quadruples")

# Of a set of items in rising order: the places of the two pairs, in each question that it allows.
_PLACES = {
    "triplets": [(0, 1, 0, 2), (1, 0, 1, 2), (2, 0, 2, 1)],
    "triads": [(1, 0, 1, 2)],
    "quadruples": [(0, 1, 2, 3), (0, 2, 1, 3), (0, 3, 1, 2)],
}
_MOST_LISTED = 3000


class Questions:
    """In a known order, the pairs of a quadruple do not overlap, as in MLDS."""

    def __init__(self, kind: str, num_items: int, ordered: bool) -> None:
        self._size, self._width = num_items, 4 if kind == "quadruples" else 3
        self._places = np.array(_PLACES[kind][: 1 if ordered and kind == "quadruples" else None])
        self.count = math.comb(num_items, self._width) * len(self._places)
        self._all = None
        if self.count <= _MOST_LISTED:
            sets = np.array(list(combinations(range(num_items), self._width)))
            self._all = sets[:, self._places].reshape(-1, 4)

    def only(self, rows: Ints) -> "Questions":
        some = copy(self)
        some._all, some.count = rows, len(rows)
        return some

    def pool(self, rng: np.random.Generator) -> Ints:
        """All questions or, if those are too many, a sample."""
        return self._drawn(_MOST_LISTED, rng) if self._all is None else self._all

    def dealt(self, count: int, rng: np.random.Generator) -> Ints:
        """As from a shuffled deck: none comes again before all have come."""
        if self._all is not None:
            return np.concatenate([rng.permutation(self._all) for _ in range(count // self.count + 1)])[
                :count
            ]
        rows, size = np.empty((0, 4), np.int64), min(count, self.count)
        while len(rows) < size:
            rows = np.concatenate([rows, self._drawn(2 * size, rng)])
            rows = rows[np.sort(np.unique(question_keys(rows, self._size)[0], return_index=True)[1])]
        return rows[:count] if size == count else np.concatenate([rows, self.dealt(count - size, rng)])

    def _drawn(self, count: int, rng: np.random.Generator) -> Ints:
        sets = np.sort(rng.integers(self._size, size=(2 * count + 20, self._width)))
        sets = sets[np.diff(sets).all(axis=1)][:count]
        return np.take_along_axis(sets, self._places[rng.integers(len(self._places), size=len(sets))], axis=1)

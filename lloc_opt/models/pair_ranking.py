"""0/1 variables that rank pairs of items, by their midpoints or by their distances.

The question `(p, q, r, s)` asks whether the pair p, q ranks below the pair r, s.
"""

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.pairs import pair_keys
from lloc_opt.runtime.run import Run

# Transitivity only tightens a model, so a large one can do with part of it.
_MAX_TRIANGLES = 1_000_000


class Ranking:
    """One variable for each question and its reverse, numbered on from `num_before` other variables."""

    def __init__(self, questions: Ints, num_items: int, num_before: int) -> None:
        self._num_items = num_items
        self._keys = distinct(_keys_and_signs(questions, num_items)[0])
        self.questions = np.stack(np.unravel_index(self._keys, (num_items,) * 4), axis=1)
        self.literals = num_before + 1 + np.arange(len(self._keys))

    def __len__(self) -> int:
        return len(self._keys)

    def __call__(self, questions: Ints) -> Ints:
        """The literals that answer yes to these questions, which must have variables."""
        keys, signs = _keys_and_signs(questions, self._num_items)
        return signs * self.literals[np.searchsorted(self._keys, keys)]


def transitivity(questions: Ints, literals: Ints, num_items: int, run: Run) -> Ints:
    """Wherever the questions compare three pairs with each other, two clauses that forbid a cycle."""
    pairs, ends, degree = np.unique(_pairs(questions, num_items), return_inverse=True, return_counts=True)
    # Each triangle is found from its pair of least degree, which keeps a busy pair from costing its square.
    first, second = np.argsort(np.argsort(degree, kind="stable"))[ends].reshape(2, -1)
    run.check()
    keys, kept = np.unique(pair_keys(first, second, len(pairs)), return_index=True)
    rising = (literals * np.sign(second - first))[kept]
    low, high = np.divmod(keys, len(pairs))
    cycles, edges, step = [np.empty((0, 3), np.int64)], np.arange(len(keys)), 0
    while len(edges) and sum(map(len, cycles)) < _MAX_TRIANGLES:
        run.check()
        step += 1
        edges = edges[edges + step < len(keys)]
        edges = edges[low[edges + step] == low[edges]]
        wanted = high[edges] * len(pairs) + high[edges + step]
        across = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        cycle = np.stack([rising[edges], rising[across], -rising[edges + step]], axis=1)
        cycles.append(cycle[keys[across] == wanted])
    return np.concatenate(cycles + [-cycle for cycle in cycles])


def distinct(keys: Ints) -> Ints:
    """The distinct keys in order. Sorting is many times faster than the hashing in `np.unique`."""
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) != 0]


def _pairs(questions: Ints, num_items: int) -> Ints:
    """A number for the first pair of each question, and one for the second."""
    return pair_keys(questions.T[::2], questions.T[1::2], num_items)


def _keys_and_signs(questions: Ints, num_items: int) -> tuple[Ints, Ints]:
    first, second = _pairs(questions, num_items)
    return pair_keys(first, second, num_items**2), np.sign(second - first)

"""The units of evidence. Counts repeat a trial, weights only say how much it matters, and it stays whole."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lloc_opt.problem.arrays import Bools, Floats, Ints
from lloc_opt.problem.instance import Instance

# With k observers, no interval from their subsets covers more often than 1 - 2 / 2**k.
FEWEST_OBSERVERS = 6
FOLDS = 10


@dataclass(frozen=True, eq=False)
class Trials:
    """`repeats` has an entry for each trial. The other arrays have one for each row.

    `importance` is the weight of one answer. Where `observers` is set, they are what is drawn at random.
    A draw is a count for each row.
    """

    of_row: Ints
    repeats: Ints
    importance: Ints
    observers: Ints | None
    same: Bools | None = None

    @classmethod
    def of(cls, instance: Instance, observers: Ints | None) -> Self:
        first = of_row = np.arange(len(instance))
        if instance.trials is not None:
            _, first, of_row = np.unique(instance.trials, return_index=True, return_inverse=True)
        repeats = np.ones(len(first), np.int64) if instance.counts is None else instance.counts[first]
        importance = instance.weights // np.maximum(repeats[of_row], 1)
        return cls(of_row, repeats, importance // max(np.gcd.reduce(importance), 1), observers, instance.same)

    @property
    def counts(self) -> Ints:
        return self.repeats[self.of_row]

    @property
    def num_folds(self) -> int:
        return FOLDS if self.observers is None else min(FOLDS, int(self.observers.max()) + 1)

    @property
    def are_plain(self) -> bool:
        """Whether each row is an independent answer, and all matter alike."""
        used = self.importance[self.importance > 0]
        return self.observers is None and len(self.repeats) == len(self.of_row) and not np.diff(used).any()

    def worth(self) -> Floats:
        """What one answer of each row adds to a likelihood: together, Kish's effective number of answers."""
        weights = self.importance.astype(float)
        if self.same is not None:  # These weigh nothing to a placement. Here they have the mean weight.
            weights[self.same] = weights[~self.same].mean() if weights.any() else 1
        return weights * (self.counts @ weights / (self.counts @ weights**2 or 1))

    def half(self, rng: np.random.Generator) -> Ints:
        if self.observers is None:
            return rng.binomial(self.repeats, 0.5)[self.of_row]
        while not (kept := rng.random(self.observers.max() + 1) < 0.5).any():
            pass
        return self.counts * kept[self.observers]

    def fold(self, number: int, seed: int) -> Ints:
        """The folds of one seed share all answers out."""
        rng = np.random.default_rng(seed)
        if self.observers is not None:
            return self.counts * (rng.permutation(self.observers.max() + 1) % FOLDS == number)[self.observers]
        left = self.repeats.copy()
        for earlier in range(number):
            left -= rng.binomial(left, 1 / (FOLDS - earlier))
        return rng.binomial(left, 1 / (FOLDS - number))[self.of_row]

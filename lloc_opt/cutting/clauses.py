"""Batches of clauses in compressed rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from lloc_opt.problem.arrays import Bools, Floats, Ints
from lloc_opt.problem.proofs import Clause


@dataclass(frozen=True, eq=False)
class Clauses:
    """Clause i is `literals[starts[i]:starts[i + 1]]`: not empty, and with each variable at most once.

    `multipliers` has one entry per literal, for proofs that need them, and is otherwise all ones.
    """

    starts: Ints
    literals: Ints
    multipliers: Ints

    @classmethod
    def of_equal_length(cls, literals: Ints) -> Self:
        """One clause per row of a matrix."""
        starts = np.arange(len(literals) + 1) * literals.shape[1]
        return cls(starts, literals.ravel(), np.ones(literals.size, np.int64))

    @classmethod
    def of(cls, clauses: Iterable[Clause]) -> Self:
        listed = list(clauses)
        nothing = [np.empty(0, np.int64)]
        multipliers = [np.ones_like(c.literals) if c.multipliers is None else c.multipliers for c in listed]
        return cls(
            np.cumsum([0] + [len(clause.literals) for clause in listed]),
            np.concatenate(nothing + [clause.literals for clause in listed]),
            np.concatenate(nothing + multipliers),
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> Clause:
        entries = slice(self.starts[index], self.starts[index + 1])
        return Clause(self.literals[entries].copy(), self.multipliers[entries].copy())

    def __add__(self, other: "Clauses") -> "Clauses":
        return Clauses(
            np.concatenate([self.starts[:-1], other.starts + self.starts[-1]]),
            np.concatenate([self.literals, other.literals]),
            np.concatenate([self.multipliers, other.multipliers]),
        )

    def select(self, keep: Bools) -> "Clauses":
        lengths = np.diff(self.starts)
        entries = np.repeat(keep, lengths)
        starts = np.concatenate([[0], np.cumsum(lengths[keep])])
        return Clauses(starts, self.literals[entries], self.multipliers[entries])

    def take(self, rows: Ints) -> "Clauses":
        lengths = self.starts[rows + 1] - self.starts[rows]
        starts = np.concatenate([[0], np.cumsum(lengths)])
        entries = np.repeat(self.starts[rows] - starts[:-1], lengths) + np.arange(starts[-1])
        return Clauses(starts, self.literals[entries], self.multipliers[entries])

    def coverage(self, values: Floats) -> Floats:
        """For each clause, the sum of its literals' values. Under 1, the clause is violated."""
        truth = values[abs(self.literals) - 1]
        return np.add.reduceat(np.where(self.literals > 0, truth, 1 - truth), self.starts[:-1])


NO_CLAUSES = Clauses.of([])

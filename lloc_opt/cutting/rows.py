"""Batches of integer inequalities over 0/1 variables.

The literal `v + 1` is worth the value of variable v, and `-(v + 1)` is worth one less that value.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lloc_opt.problem.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Rows:
    """Row i says that its literals, times their positive coefficients, add up to at least `sides[i]`.

    It has the entries from `starts[i]` up to `starts[i + 1]`: one or more, and each variable at most once.
    A clause is a row whose coefficients and side are 1. The types are narrow, as open nodes keep their rows.
    """

    starts: Ints
    literals: np.ndarray
    coefficients: np.ndarray
    sides: np.ndarray

    @classmethod
    def blank(cls, num_rows: int, num_entries: int) -> Self:
        """Room for a kernel to write in. What it leaves alone describes clauses."""
        entries = np.empty(num_entries, np.int32), np.ones(num_entries, np.int8)
        return cls(np.zeros(num_rows + 1, np.int64), *entries, np.ones(num_rows, np.int32))

    @classmethod
    def clauses(cls, starts: Ints, literals: np.ndarray) -> Self:
        ones = np.ones(len(literals), np.int8), np.ones(len(starts) - 1, np.int32)
        return cls(starts, literals.astype(np.int32), *ones)

    @classmethod
    def of_matrix(cls, literals: np.ndarray) -> Self:
        """One clause for each row of a matrix, in which 0 stands for no literal."""
        starts = np.zeros(len(literals) + 1, np.int64)
        np.count_nonzero(literals, axis=1).cumsum(out=starts[1:])
        return cls.clauses(starts, literals[literals != 0])

    @classmethod
    def of_lists(cls, clauses: Iterable[Ints]) -> Self:
        listed = [np.empty(0, np.int64), *clauses]
        return cls.clauses(np.cumsum([len(clause) for clause in listed]), np.concatenate(listed))

    @property
    def arrays(self) -> tuple[Any, Any, Any, Any]:
        """The form in which kernels take rows."""
        return self.starts, self.literals, self.coefficients, self.sides

    def __len__(self) -> int:
        return len(self.sides)

    def __add__(self, other: "Rows") -> "Rows":
        if not len(self) or not len(other):
            return self if len(self) else other
        starts = np.concatenate([self.starts[:-1], other.starts + self.starts[-1]])
        return Rows(starts, *map(np.concatenate, zip(self.arrays[1:], other.arrays[1:], strict=True)))

    def first(self, count: int) -> "Rows":
        end = self.starts[count]
        return Rows(
            self.starts[: count + 1], self.literals[:end], self.coefficients[:end], self.sides[:count]
        )

    def select(self, keep: Bools) -> "Rows":
        lengths = np.diff(self.starts)
        entries = np.repeat(keep, lengths)
        starts = np.concatenate([[0], np.cumsum(lengths[keep])])
        return Rows(starts, self.literals[entries], self.coefficients[entries], self.sides[keep])

    def per_entry(self, by_row: np.ndarray) -> np.ndarray:
        return np.repeat(by_row, np.diff(self.starts))

    def slack(self, values: Floats) -> Floats:
        """How far each row exceeds its side. Under 0, it is violated."""
        terms = truth_of(values)[self.literals] * self.coefficients
        return np.add.reduceat(terms, self.starts[:-1]) - self.sides


def truth_of(values: Floats) -> Floats:
    """The worth of each literal, to be indexed by the literal itself."""
    return np.concatenate([[1.0], values, 1 - values[::-1]])


NO_ROWS = Rows.blank(0, 0)

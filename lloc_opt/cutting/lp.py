"""What the tree asks of an LP. `simplex_lp` and `proximal_lp` are the two methods."""

import copy
from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from lloc_opt.cutting.rows import Rows
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.runtime.run import Run


class LP(ABC):
    """Minimise `costs` over the box from `lower` to `upper`, subject to the rows added so far.

    An LP may forget rows that it has no use for. `values` is its latest point, and `work` what it has spent
    since it was made or copied.
    """

    def __init__(self, costs: Ints) -> None:
        self.costs, self.values = costs, np.zeros(len(costs))
        self.lower, self.upper = np.zeros(len(costs), np.int8), np.ones(len(costs), np.int8)
        self.work = 0

    @property
    def is_free(self) -> Bools:
        return self.lower < self.upper

    @property
    def cost(self) -> float:
        """That of `values`. A dot product would wake the threads of BLAS, which then spin on our cores."""
        return float((self.costs * self.values).sum())

    @property
    def fixed_literals(self) -> Ints:
        return np.concatenate([np.flatnonzero(self.lower) + 1, -np.flatnonzero(self.upper == 0) - 1])

    @property
    def size(self) -> int:
        """The bytes that keeping this copy takes."""
        return 10 * len(self.costs)

    def with_true(self, literals: Ints) -> Self:
        """A warm copy in which these literals hold too."""
        child = copy.copy(self)
        child.values, child.lower, child.upper = self.values.copy(), self.lower.copy(), self.upper.copy()
        variables = abs(literals) - 1
        child.values[variables] = child.lower[variables] = child.upper[variables] = literals > 0
        child.work = 0
        return child

    @abstractmethod
    def add(self, cuts: Rows) -> None:
        """The cuts must hold in the whole tree, since copies may share them."""

    @abstractmethod
    def improve(self, run: Run) -> SafeBound:
        """Move `values` to the optimum or towards it. The bound is valid however that goes."""

"""What the orders have in common. Variables and cuts speak of ranks, not of items, so they hold in each."""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

import numpy as np

from lloc_opt.cutting.pool import carrying_and_new
from lloc_opt.cutting.recorder import Multipliers
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.problem.arrays import Ints

MOST_CUTS = 4000

# In bytes. The first orders fit best, so theirs are the large trees, which hold the bound down.
_FIRST_MEMORY, _LEAST_MEMORY = 150_000_000, 1_000_000


class HasClauses(Protocol):
    clauses: Rows


Variables = TypeVar("Variables", bound=HasClauses)


class Shared(Generic[Variables]):
    """Orders read this side by side, and change it between their turns.

    Cuts are shared only if one set of `variables` serves every order. Otherwise each has its `own`. Where
    cuts may be shifted to other ranks, `shapes` says which of them are the same cut.
    """

    def __init__(
        self,
        variables: Variables | None,
        own: Callable[[Ints], Variables],
        shapes: Callable[[Rows], list[int]] | None = None,
    ) -> None:
        self._variables, self._own, self.may_shift = variables, own, shapes is not None
        self._multipliers = Multipliers(shapes) if shapes else Multipliers()
        self.cuts, self.num_trees = NO_ROWS, 0

    def variables_for(self, ranks: Ints) -> Variables:
        return self._variables or self._own(ranks)

    def multipliers(self) -> Multipliers:
        return self._multipliers if self._variables else Multipliers()

    @property
    def memory_for_a_tree(self) -> int:
        return max(_LEAST_MEMORY, _FIRST_MEMORY // (1 + self.num_trees))

    def exchange(self, useful: Rows) -> Rows:
        """Keep the cuts that were of use most lately, and return those that this order can use."""
        if not self._variables:
            return useful
        cuts = carrying_and_new(useful, np.ones(len(useful)), self.cuts)[0]
        self.cuts = cuts.first(min(len(cuts), MOST_CUTS))
        return self.cuts

"""What the orders have in common. Variables and cuts speak of ranks, not of items, so they hold in each."""

import numpy as np

from lloc_opt.cutting.pool import Pool, carrying_and_new, selected
from lloc_opt.cutting.recorder import Multipliers
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.engines.margin.variables import MarginVariables
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

_MOST_ITEMS = 24
_MOST_CUTS = 3000

# In bytes. The first orders fit best, so theirs are the large trees, which hold the bound down.
_FIRST_MEMORY, _LEAST_MEMORY = 80_000_000, 1_000_000


class Shared:
    """Orders read this side by side, and `exchange` changes it between their turns.

    Only triplets in free order share. Other rows have too many variables to list them for every order.
    """

    def __init__(self, net: Net, run: Run) -> None:
        self._net, self._run, self._num_trees = net, run, 0
        can_share = net.is_triplets and not net.ordered and net.num_items <= _MOST_ITEMS
        self._variables = MarginVariables.of_all_triples(net.num_items, run) if can_share else None
        self.cuts, self._multipliers = NO_ROWS, Multipliers()

    def variables_for(self, ranks: Ints) -> MarginVariables:
        return self._variables or MarginVariables.asked_by(self._net, ranks, self._run)

    def multipliers_for(self, variables: MarginVariables) -> Multipliers:
        return self._multipliers if variables is self._variables else Multipliers()

    @property
    def memory_for_a_tree(self) -> int:
        return max(_LEAST_MEMORY, _FIRST_MEMORY // (1 + self._num_trees))

    def exchange(self, useful: Rows, pool: Pool | None, is_first_turn: bool) -> None:
        """Keep the cuts that were of use most lately, and pass them to the pool of a tree that goes on."""
        self._num_trees += is_first_turn and pool is not None
        if self._variables is None:
            return
        useful = selected(useful, np.diff(useful.starts) > 2)
        cuts = carrying_and_new(useful, np.ones(len(useful)), self.cuts)[0]
        self.cuts = cuts.first(min(len(cuts), _MOST_CUTS))
        if pool is not None:
            pool.refresh(self._variables.clauses + self.cuts, len(self._variables.clauses) + _MOST_CUTS)

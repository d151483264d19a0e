"""The gap problem: the best placement that keeps the items in a given order."""

import numpy as np

from lloc_opt.cutting.clause_lp import ClauseLP
from lloc_opt.cutting.clauses import NO_CLAUSES, Clauses
from lloc_opt.cutting.pooled_lp import PooledLP
from lloc_opt.cutting.tree import BranchAndCut
from lloc_opt.engines.search.conflicts import new_finder, separate
from lloc_opt.engines.search.gap_variables import GapVariables
from lloc_opt.geometry.feasibility import Ray, find_point
from lloc_opt.geometry.forms import chain, negated
from lloc_opt.problem.arrays import Bools, Floats, Ints, Positions
from lloc_opt.problem.evaluate import violated_weight
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import break_ties
from lloc_opt.problem.proofs import Clause, GapProof
from lloc_opt.runtime.run import Run

# The first-order LP is several times faster on large problems, but cannot resolve one unit of a large cost.
_VARIABLES_FOR_POOL = 300
_MAX_COST_FOR_POOL = 1000

_MAX_CUTS = 50
_WORK_PER_ROUND = 400_000


class GapProblem:
    """Branch and cut for one order. It keeps its own cut-off, so that orders can be solved side by side.

    `positions`, by item, is the best placement that it found under the cut-off that it was given, if any.
    """

    def __init__(self, net: Net, order: Ints, cutoff: int, run: Run, record: bool = False) -> None:
        self._net, self._order, self._run = net, order, run
        self._ranks = np.argsort(order)
        variables = GapVariables.asked_by(net, self._ranks)
        self._forms = variables.forms
        self._constant, self._costs = variables.costs(net, self._ranks)
        self._finder = new_finder(net.num_items, len(variables), run.seed)
        self.violated = cutoff
        self.lower_bound = 0
        self.positions: Positions | None = None
        lp: ClauseLP | PooledLP
        if len(variables) >= _VARIABLES_FOR_POOL and 0 < abs(self._costs).max() <= _MAX_COST_FOR_POOL:
            lp = PooledLP(self._costs, variables.implications(run))
        else:
            lp = ClauseLP(len(variables), variables.implications(run))
            lp.set_costs(self._costs)
        self.search = BranchAndCut(lp, self, run, record)

    @property
    def cutoff(self) -> int:
        return self.violated - self._constant

    @property
    def proof(self) -> GapProof:
        return GapProof(self._order, self._forms, self.search.tree)

    def raise_bound(self, bound: int) -> None:
        self.lower_bound = max(self.lower_bound, self._constant + bound)

    def separate(self, values: Floats) -> Clauses:
        truth = values >= 0.5
        starts = np.empty(min(_MAX_CUTS, len(values) // 4 + 4), np.int64)
        literals, multipliers = np.empty((2, len(starts) * self._net.num_items), np.int64)
        count = separate(self._finder, self._forms, values, _WORK_PER_ROUND, starts, literals, multipliers)
        if count:
            return Clauses(starts[: count + 1], literals[: starts[count]], multipliers[: starts[count]])
        cuts = self._realise(truth)
        return cuts if len(cuts) and cuts.coverage(values)[0] < 0.9 else NO_CLAUSES

    def _realise(self, truth: Bools) -> Clauses:
        """Place the items so as to satisfy the rows that these signs do, or find the cut that forbids it."""
        num_gaps = self._net.num_items - 1
        useful = np.flatnonzero(np.where(truth, self._costs < 0, self._costs > 0))
        forms = np.where(truth[useful, None], self._forms[useful], negated(self._forms[useful]))
        found = find_point(np.concatenate([chain(np.arange(num_gaps + 1)), forms]), num_gaps + 1, self._run)
        if isinstance(found, Ray):
            is_literal = found.rows >= num_gaps
            variables = useful[found.rows[is_literal] - num_gaps]
            literals = np.where(truth[variables], -variables - 1, variables + 1)
            return Clauses.of([Clause(literals, found.multipliers[is_literal])])
        positions = break_ties(found)[self._ranks]
        violated = violated_weight(self._net.rows, self._net.weights, positions)
        if violated < self.violated:
            self.violated, self.positions = violated, positions
        return NO_CLAUSES

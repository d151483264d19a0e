"""The gap problem under a margin: the best placement that keeps the items in a given order, or ties them.

A cut says that some forms cannot all reach the margin. Its reason is a Farkas ray: the forms, times positive
integers, add up to at most k times the length of the line, while their margins add up to more.
"""

from fractions import Fraction

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.policy import Policy, fractionality, nearest_literal
from lloc_opt.cutting.pool import Pool
from lloc_opt.cutting.proximal_lp import ProximalLP
from lloc_opt.cutting.recorder import Recorder
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.cutting.simplex_lp import SimplexLP
from lloc_opt.cutting.tree import Tree
from lloc_opt.engines.margin.sharing import Shared
from lloc_opt.engines.search.one_order import MAX_COST_FOR_PROXIMAL, OneOrder
from lloc_opt.geometry.farkas import Ray, widest_point
from lloc_opt.geometry.short_rays import new_finder
from lloc_opt.geometry.sign_cuts import sign_cuts
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.proofs import GapProof
from lloc_opt.runtime.run import Run

_SWEEPS = 20
_ROUNDS_BETWEEN_SAMPLES = 4

_MAX_CUTS = 20
_FINDER_WORK_PER_ROUND = 60_000

# Each search holds the variables from one value up, and allows them one mean slack. A ray against the length
# of the line has multipliers too uneven to weigh the slack, so the threshold does most of the choosing.
_SEARCHES = (0.65, 8.0), (0.8, 4.0)
# With more margins than this to an item, most rays are plain contradictions.
_ROOMY, _ROOMY_SEARCHES = 100, ((0.5, 0.11), (0.65, 8.0))

# Past this many margins, no ray that the finder's integers can hold is too long for the line.
_LONGEST_LINE = 2**60


class _OnConflicts(Policy):
    """Branch within the Farkas cuts that carry the bound, first those that have few free variables left."""

    def branching_literal(self, lp: LP, bound: SafeBound, allowed: Bools, problem: object) -> int:
        rows, variables = bound.rows, abs(bound.rows.literals) - 1
        num_free = np.add.reduceat(lp.is_free[variables], rows.starts[:-1], dtype=np.int64)
        shares = bound.duals / bound.scale * (np.diff(rows.starts) > 2) / np.maximum(num_free, 1)
        pulls = 0.02 + np.bincount(variables, rows.per_entry(shares), len(allowed))
        return nearest_literal(lp, fractionality(lp.values) * pulls, allowed)


class MarginGaps(OneOrder):
    """Branch and cut for one order. `best` is a fork, so that orders can be solved side by side."""

    def __init__(self, best: Incumbent, order: Ints, run: Run, shared: Shared) -> None:
        net = best.net
        assert net.margin
        self.best, self._run, self._margin, self._ranks = best.fork(), run, net.margin, np.argsort(order)
        variables = shared.variables_for(self._ranks)
        self._forms, self._constant = variables.forms, int(net.weights.sum())
        costs = -variables.gains(net, self._ranks)
        # Rounded up, so cuts stay true.
        length = float(min(1 / net.margin, Fraction(_LONGEST_LINE))) * (1 + 1e-12)
        self._finder = new_finder(net.num_items, len(variables), ordered=True, seed=run.seed, length=length)
        self._useful, self._pool = NO_ROWS, Pool(variables.clauses + shared.cuts)
        self._rounds = self._turns = 0
        lp: LP
        if 0 < -costs.min(initial=0) <= MAX_COST_FOR_PROXIMAL:
            lp = ProximalLP(costs, _SWEEPS, self._pool)
        else:
            lp = SimplexLP(costs, variables.clauses)
        self._multipliers = shared.multipliers_for(variables)
        recorder = best.proof and Recorder(best.proof.spool, self._multipliers)
        self.tree = Tree(lp, _OnConflicts(memory=shared.memory_for_a_tree), run, recorder)
        self.proof = None
        if best.proof:
            table = best.proof.spool.write({"reaches": self._forms, "orders": order})
            self.proof = GapProof(table, self._constant, self.tree.proof)

    def share_with(self, shared: Shared) -> None:
        shared.exchange(self._useful, self._pool if self.tree.num_open else None, not self._turns)
        self._useful, self._turns = NO_ROWS, self._turns + 1

    def separate(self, lp: LP) -> Rows:
        finder, self._rounds = self._finder, self._rounds + 1
        if isinstance(lp, ProximalLP) and self._rounds % _ROUNDS_BETWEEN_SAMPLES == 0:
            self._useful += lp.rows
        for least, mean_slack in _ROOMY_SEARCHES if finder.length > _ROOMY * len(self._ranks) else _SEARCHES:
            held = np.flatnonzero(lp.values >= least)
            finder.forms[: len(held)] = self._forms[held]
            finder.slack[: len(held)] = np.maximum(0, 1 - lp.values[held])
            finder.mean_slack[0] = mean_slack
            cuts, multipliers = sign_cuts(finder, held[:, None] + 1, _MAX_CUTS, _FINDER_WORK_PER_ROUND)
            if len(cuts):
                if self.proof:
                    self._multipliers.keep(cuts, multipliers)
                self._useful += cuts
                return cuts
        return self._realise(lp)

    def _realise(self, lp: LP) -> Rows:
        """Place the items so as to satisfy the rows that the LP leans to, or find the cut that forbids it."""
        held = np.flatnonzero((lp.values >= 0.5) & (lp.costs < 0))
        found = widest_point(self._forms[held], len(self._ranks), self._run, self._margin)
        if not isinstance(found, Ray):
            self.best.offer(found[self._ranks])
            return NO_ROWS
        cut = Rows.of_lists([-1 - held[found.rows]])
        if self.proof:
            self._multipliers.keep(cut, found.multipliers)
        return cut.select(cut.slack(lp.values) < -0.1)

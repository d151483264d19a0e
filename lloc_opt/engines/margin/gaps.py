"""The gap problem under a margin: the best placement that keeps the items in a given order, or ties them."""

from fractions import Fraction

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.policy import Policy, fractionality, nearest_literal
from lloc_opt.cutting.pool import Pool
from lloc_opt.cutting.proximal_lp import ProximalLP
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.cutting.simplex_lp import SimplexLP
from lloc_opt.cutting.tree import Tree
from lloc_opt.engines.margin.variables import MarginVariables
from lloc_opt.geometry.farkas import Ray, widest_point
from lloc_opt.geometry.short_rays import new_finder
from lloc_opt.geometry.sign_cuts import sign_cuts
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.problem.proofs import GapProof
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run

_MAX_COST_FOR_PROXIMAL = 1000
_WORK_PER_FINDER_WORK = 2
_WORK_OF_SETTING_UP = 200_000
_SWEEPS = 20
_MAX_CUTS = 20
_FINDER_WORK_PER_ROUND = 100_000
# The least value of a variable that the finder holds, and its mean slack. A ray against the length of the
# line has uneven multipliers, so slack says little about it. The second setting suits plain contradictions.
_SEARCHES = (0.7, 4.0), (0.5, 0.11)
_MOST_ITEMS_TO_SHARE, _MOST_SHARED_CUTS = 24, 3000


class Shared:
    """Variables and cuts speak of ranks, not of items. So what one order learns holds in all the others."""

    def __init__(self, net: Net, run: Run) -> None:
        can_share = net.is_triplets and not net.ordered and net.num_items <= _MOST_ITEMS_TO_SHARE
        self.variables = MarginVariables.of_all_triples(net.num_items, run) if can_share else None
        self.cuts = NO_ROWS

    def learn(self, problem: "MarginGaps") -> None:
        if self.variables and len(self.cuts) < _MOST_SHARED_CUTS:
            self.cuts += problem.found
        problem.found = NO_ROWS


class _OnConflicts(Policy):
    """Branch on a variable of the Farkas cuts that carry the bound, and most of all of the nearly spent ones."""

    def branching_literal(self, lp: LP, bound: SafeBound, allowed: Bools, problem: object) -> int:
        rows, variables = bound.rows, abs(bound.rows.literals) - 1
        num_free = np.add.reduceat(lp.is_free[variables], rows.starts[:-1], dtype=np.int64)
        shares = bound.duals / bound.scale * (np.diff(rows.starts) > 2) / np.maximum(num_free, 1)
        pulls = 0.02 + np.bincount(variables, rows.per_entry(shares), len(allowed))
        return nearest_literal(lp, fractionality(lp.values) * pulls, allowed)


class MarginGaps:
    """Branch and cut for one order. `best` is a fork, so that orders can be solved side by side."""

    def __init__(self, best: Incumbent, order: Ints, run: Run, shared: Shared) -> None:
        net = best.net
        assert net.margin
        self.best, self._run, self._margin, self._ranks = best.fork(), run, net.margin, np.argsort(order)
        variables = shared.variables or MarginVariables.asked_by(net, self._ranks, run)
        self._forms, self._total = variables.forms, int(net.weights.sum())
        costs = -variables.gains(net, self._ranks)
        length = float(min(1 / net.margin, Fraction(2**60))) * (1 + 1e-12)
        self._finder = new_finder(net.num_items, len(variables), ordered=True, seed=run.seed, length=length)
        self.found = NO_ROWS
        lp: LP
        if 0 < -costs.min(initial=0) <= _MAX_COST_FOR_PROXIMAL:
            lp = ProximalLP(costs, _SWEEPS, Pool(variables.clauses + shared.cuts))
        else:
            lp = SimplexLP(costs, variables.clauses)
        self.tree = Tree(lp, _OnConflicts(), run)

    @property
    def cutoff(self) -> int:
        return self.best.cutoff - self._total

    @property
    def bound(self) -> int:
        return self._total + self.tree.bound

    @property
    def work(self) -> int:
        return _WORK_OF_SETTING_UP + self.tree.work + _WORK_PER_FINDER_WORK * int(self._finder.work[0])

    @property
    def proof(self) -> GapProof:
        raise InputError("there are no certificates with a margin")

    def separate(self, lp: LP) -> Rows:
        finder = self._finder
        for least, mean_slack in _SEARCHES:
            held = np.flatnonzero(lp.values >= least)
            finder.forms[: len(held)] = self._forms[held]
            finder.slack[: len(held)] = np.maximum(0, 1 - lp.values[held])
            finder.mean_slack[0] = mean_slack
            if len(cuts := sign_cuts(finder, held[:, None] + 1, _MAX_CUTS, _FINDER_WORK_PER_ROUND)[0]):
                self.found += cuts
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
        return cut.select(cut.slack(lp.values) < -0.1)

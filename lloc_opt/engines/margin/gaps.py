"""The gap problem under a margin: the best placement that keeps the items in a given order, or ties them.

A cut says that some forms cannot all reach the margin. Its reason is a Farkas ray: the forms, times positive
integers, add up to at most k times the length of the line, while their margins add up to more.
"""

from fractions import Fraction

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.policy import Policy, fractionality, nearest_literal
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.engines.margin.variables import MarginVariables
from lloc_opt.engines.search.one_order import OneOrder
from lloc_opt.engines.search.sharing import Shared
from lloc_opt.geometry.farkas import Ray, widest_point
from lloc_opt.geometry.short_rays import new_finder
from lloc_opt.geometry.sign_cuts import sign_cuts
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

# Shared cuts save a fifth, but need a variable for every triple of ranks.
_MOST_ITEMS_THAT_SHARE = 24

_MAX_CUTS = 20
_FINDER_WORK_PER_ROUND = 60_000

# Rays are sought among the variables from this value up, with this mean slack. A ray against the length of
# the line has multipliers too uneven to weigh the slack, so the threshold does most of the choosing.
_LEAST_VALUE, _MEAN_SLACK = 0.65, 8.0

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


def shared_under_margin(net: Net, run: Run) -> Shared[MarginVariables]:
    """Only triplets in free order share. Other rows have too many variables to list them for every order."""
    can_share = net.is_triplets and not net.ordered and net.num_items <= _MOST_ITEMS_THAT_SHARE
    variables = MarginVariables.of_all_triples(net.num_items, run) if can_share else None
    return Shared(variables, lambda ranks: MarginVariables.asked_by(net, ranks, run))


class MarginGaps(OneOrder):
    def __init__(self, best: Incumbent, order: Ints, run: Run, shared: Shared[MarginVariables]) -> None:
        super().__init__(best, order, run, shared)
        net = best.net
        assert net.margin
        self._margin, self._forms, self._constant = net.margin, self._variables.forms, int(net.weights.sum())
        # Rounded up, so cuts stay true.
        length = float(min(1 / net.margin, Fraction(_LONGEST_LINE))) * (1 + 1e-12)
        self._finder = new_finder(net.num_items, len(self._forms), ordered=True, seed=run.seed, length=length)
        self._set_up_tree(-self._variables.gains(net, self._ranks), _OnConflicts, {"reaches": self._forms})

    def _cuts(self, lp: LP) -> Rows:
        finder, held = self._finder, np.flatnonzero(lp.values >= _LEAST_VALUE)
        finder.forms[: len(held)] = self._forms[held]
        finder.slack[: len(held)] = np.maximum(0, 1 - lp.values[held])
        finder.mean_slack[0] = _MEAN_SLACK
        cuts, multipliers = sign_cuts(finder, held[:, None] + 1, _MAX_CUTS, _FINDER_WORK_PER_ROUND)
        if not len(cuts):
            return self._realise(lp)
        if self.proof:
            self._multipliers.keep(cuts, multipliers)
        return cuts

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

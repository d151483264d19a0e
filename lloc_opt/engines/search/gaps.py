"""The gap problem: the best placement that keeps the items in a given order."""

import math
from functools import partial

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.pool import selected
from lloc_opt.cutting.proximal_lp import ProximalLP
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.engines.search.gap_branching import WithinCuts
from lloc_opt.engines.search.gap_variables import GapVariables
from lloc_opt.engines.search.limits import MAX_FREE_ITEMS
from lloc_opt.engines.search.one_order import OneOrder
from lloc_opt.engines.search.sharing import Shared
from lloc_opt.engines.search.shifted_cuts import WORK_PER_LITERAL, shapes, shifted_cuts
from lloc_opt.geometry.farkas import Ray, find_point
from lloc_opt.geometry.forms import chain, negated
from lloc_opt.geometry.short_rays import new_finder
from lloc_opt.geometry.sign_cuts import hold_likelier_signs, is_near_border, sign_cuts
from lloc_opt.problem.arrays import Bools, Ints, Positions
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import break_ties
from lloc_opt.runtime.run import Run

_DENSE_ROWS_PER_TRIPLE = 1.5

# Rays are looked for among the signs that no long chain of others implies. Taking all costs a fifth more.
_DEPTH = 1
# More slack finds more rays, and weaker ones.
_MEAN_SLACK = 0.25
_MAX_CUTS = 50
# The finder's work in a round is the least of these, each as (fixed, for each variable).
_FINDER_WORK = (0, 500), (100_000, 50), (1_000_000, 0)


def shared_by_gaps(net: Net, run: Run, always_share: bool = False) -> Shared[GapVariables]:
    """On dense triplets each order asks about most signs, so one set of variables may as well serve all.

    A known order is the only one, so its own variables do. `always_share` lets small problems test that path.
    """
    is_dense = always_share or len(net) >= _DENSE_ROWS_PER_TRIPLE * math.comb(net.num_items, 3)
    own = partial(GapVariables.asked_by, net, run=run)
    if is_dense and net.is_triplets and 2 < net.num_items <= MAX_FREE_ITEMS:
        variables = GapVariables.of_all_triples(net.num_items)
        return Shared(variables, own, partial(shapes, variables))
    return Shared(own(np.arange(net.num_items)) if net.ordered else None, own)


class GapProblem(OneOrder):
    def __init__(
        self,
        best: Incumbent,
        order: Ints,
        run: Run,
        shared: Shared[GapVariables] | None = None,
        given: Ints | None = None,
    ) -> None:
        net = best.net
        super().__init__(best, order, run, shared or shared_by_gaps(net, run), given)
        self._forms = self._variables.forms
        self._constant, costs = self._variables.costs(net, self._ranks)
        self._finder = new_finder(net.num_items, len(self._forms), ordered=True, seed=run.seed)
        self._finder.mean_slack[0] = _MEAN_SLACK
        self._may_shift = self._shared.may_shift
        self._set_up_tree(costs, partial(WithinCuts, self._forms), {"forms": self._forms[:, [0, 2, 3, 1]]})

    def _cuts(self, lp: LP) -> Rows:
        near = np.flatnonzero(is_near_border(self._variables.steps, lp.values, _DEPTH))
        reasons = np.empty((len(near), 1), np.int64)
        hold_likelier_signs(self._finder, self._forms[near], lp.values[near], reasons)
        reasons = np.sign(reasons) * (near[:, None] + 1)
        most = min(_MAX_CUTS, len(lp.values) // 4 + 4) - 1
        work = min(fixed + each * len(lp.values) for fixed, each in _FINDER_WORK)
        cuts, multipliers = sign_cuts(self._finder, reasons, most, work)
        if not len(cuts):
            cuts, multipliers = self._realise(lp.values >= 0.5)
            if len(cuts) and cuts.slack(lp.values)[0] > -0.1:
                cuts = NO_ROWS
        if self.proof:
            self._multipliers.keep(cuts, multipliers)
        if self._may_shift and isinstance(lp, ProximalLP):
            rays = selected(lp.rows, np.diff(lp.rows.starts) > 2) + cuts
            cuts += shifted_cuts(self._variables, rays, lp.values)
            lp.work += WORK_PER_LITERAL * len(rays.literals)
        return cuts

    def accept(self, positions: Positions) -> None:
        self.best.offer(positions)

    def _realise(self, truth: Bools) -> tuple[Rows, Positions]:
        """Place the items so as to satisfy the rows that these signs do, or find the cut that forbids it."""
        num_gaps = len(self._order) - 1
        useful = np.flatnonzero(np.where(truth, self._costs < 0, self._costs > 0))
        forms = np.where(truth[useful, None], self._forms[useful], negated(self._forms[useful]))
        found = find_point(np.concatenate([chain(np.arange(num_gaps + 1)), forms]), num_gaps + 1, self._run)
        if not isinstance(found, Ray):
            self.accept(break_ties(found)[self._ranks])
            return NO_ROWS, NO_ROWS.literals
        is_literal = found.rows >= num_gaps
        variables = useful[found.rows[is_literal] - num_gaps]
        literals = np.where(truth[variables], -variables - 1, variables + 1)
        return Rows.of_lists([literals]), found.multipliers[is_literal]

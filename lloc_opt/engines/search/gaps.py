"""The gap problem: the best placement that keeps the items in a given order."""

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.policy import Policy
from lloc_opt.cutting.pool import Pool
from lloc_opt.cutting.proximal_lp import ProximalLP
from lloc_opt.cutting.recorder import Multipliers, Recorder
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.cutting.simplex_lp import SimplexLP
from lloc_opt.cutting.tree import Tree
from lloc_opt.engines.search.gap_variables import GapVariables
from lloc_opt.engines.search.one_order import MAX_COST_FOR_PROXIMAL, OneOrder
from lloc_opt.geometry.farkas import Ray, find_point
from lloc_opt.geometry.forms import chain, negated
from lloc_opt.geometry.short_rays import new_finder
from lloc_opt.geometry.sign_cuts import hold_likelier_signs, sign_cuts
from lloc_opt.problem.arrays import Bools, Ints, Positions
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.placement import break_ties
from lloc_opt.problem.proofs import GapProof
from lloc_opt.runtime.run import Run

_SWEEPS = 30

_MAX_CUTS = 50
_FINDER_WORK_PER_ROUND = 400_000
_FINDER_WORK_PER_VARIABLE = 500


class GapProblem(OneOrder):
    """Branch and cut for one order. `best` is a fork, so that orders can be solved side by side."""

    def __init__(self, best: Incumbent, order: Ints, run: Run) -> None:
        self.best, self._order, self._run = best.fork(), order, run
        net, self._ranks = best.net, np.argsort(order)
        variables = GapVariables.asked_by(net, self._ranks)
        self._forms = variables.forms
        self._constant, self._costs = variables.costs(net, self._ranks)
        self._finder = new_finder(net.num_items, len(variables), ordered=True, seed=run.seed)
        self._multipliers = Multipliers()
        lp: LP
        if 0 < abs(self._costs).max(initial=0) <= MAX_COST_FOR_PROXIMAL:
            lp = ProximalLP(self._costs, _SWEEPS, Pool(variables.implications(run)))
        else:
            lp = SimplexLP(self._costs, variables.implications(run))
        self.tree = Tree(lp, Policy(), run, best.proof and Recorder(best.proof.spool, self._multipliers))
        self.proof = None
        if best.proof:
            table = best.proof.spool.write({"forms": self._forms[:, [0, 2, 3, 1]], "orders": order})
            self.proof = GapProof(table, self._constant, self.tree.proof)

    def separate(self, lp: LP) -> Rows:
        reasons = np.empty((len(lp.values), 1), np.int64)
        hold_likelier_signs(self._finder, self._forms, lp.values, reasons)
        most = min(_MAX_CUTS, len(reasons) // 4 + 4) - 1
        work = min(_FINDER_WORK_PER_ROUND, _FINDER_WORK_PER_VARIABLE * len(reasons))
        cuts, multipliers = sign_cuts(self._finder, reasons, most, work)
        if not len(cuts):
            cuts, multipliers = self._realise(lp.values >= 0.5)
            if len(cuts) and cuts.slack(lp.values)[0] > -0.1:
                return NO_ROWS
        if self.proof:
            self._multipliers.keep(cuts, multipliers)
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

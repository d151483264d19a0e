"""Branch and cut on the 0/1 rows, with Farkas cuts in place of big-M rows. This is what proves a bound.

HiGHS's MIP solver takes no lazy rows and returns no duals, so the tree is ours and HiGHS solves its LPs.
"""

from collections.abc import Iterator

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.policy import Policy, fractionality, nearest_literal
from lloc_opt.cutting.pool import Pool, selected
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.cutting.simplex_lp import SimplexLP
from lloc_opt.cutting.tree import Tree
from lloc_opt.engines.scheduler import Method
from lloc_opt.geometry.farkas import Ray, find_point
from lloc_opt.geometry.forms import negated
from lloc_opt.geometry.short_rays import new_finder
from lloc_opt.geometry.sign_cuts import hold_likelier_signs, sign_cuts
from lloc_opt.models.binary import BinaryModel, widest_pair
from lloc_opt.problem.arrays import Bools, Floats, Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.run import Run

_LEAST_VIOLATION = 1e-3
_STALL = 0.3
# Adding every violated row makes each LP slower, and adding too few takes more rounds.
_ROWS_PER_VARIABLE = 0.3
_FEW_ROWS = 20
_MAX_RAYS = 50
_FINDER_WORK_PER_ROUND = 1_000_000

# The tree reports this much of its work. Most trees end before more annealing would pay.
_SHARE_OF_WORK = 1 / 4


class BinaryTree(Method):
    engine = "milp"

    def steps(self) -> Iterator[None]:
        problem = _Problem(self.best, self.run)
        tree = Tree(SimplexLP(problem.costs, patience=3), _OrderFirst(problem.priority), self.run)
        while tree.num_open:
            tree.advance([problem])
            self.best.raise_bound(problem.constant + tree.bound)
            self.work, self.bound = _SHARE_OF_WORK * tree.work, problem.constant + tree.estimate
            yield


class _OrderFirst(Policy):
    def __init__(self, priority: Floats) -> None:
        super().__init__(stall=_STALL)
        self._priority = priority

    def branching_literal(self, lp: LP, bound: SafeBound, allowed: Bools, cutoff: int) -> int:
        return nearest_literal(lp, fractionality(lp.values) * self._priority, allowed)


class _Problem:
    def __init__(self, best: Incumbent, run: Run) -> None:
        self._best, self._run = best, run
        self._rng = np.random.default_rng(run.seed)
        net, ranks = best.net, np.argsort(np.argsort(best.positions, kind="stable"))
        model = BinaryModel(net, widest_pair(net, ranks), run)
        self._pool = Pool(model.agreement() + model.distance_transitivity() + model.midpoint_transitivity())
        # The signs come first among the variables. Those known in advance have no say in any cut.
        self._signs = np.flatnonzero(model.known[: len(model.midpoints)] == 0)
        self._forms = np.ascontiguousarray(negated(model.midpoints.questions[self._signs]))
        num_forms = len(self._signs) + len(model.given_forms)
        self._finder = new_finder(net.num_items, num_forms, net.ordered, run.seed)
        self._finder.forms[len(self._signs) :] = model.given_forms
        holds = model.distances(net.rows)
        self.costs = np.zeros(len(model.known), np.int64)
        self.costs[abs(holds) - 1] = -np.sign(holds) * net.weights
        self.constant = int(net.weights @ (holds > 0))
        # The order first, and there the pairs that lie far apart: one way round they soon cost too much.
        self.priority = np.ones(len(self.costs))
        apart = abs(np.diff(ranks[model.order_pairs])).ravel()
        self.priority[np.flatnonzero(model.is_order_variable)] = 100 * apart

    @property
    def cutoff(self) -> int:
        return self._best.cutoff - self.constant

    def separate(self, lp: LP) -> Rows:
        rows = self._violated_rows(lp.values)
        if len(rows) >= _FEW_ROWS:
            return rows
        reasons = np.zeros((len(self._finder.forms), 1), np.int64)
        hold_likelier_signs(self._finder, self._forms, lp.values[self._signs], reasons)
        reasons[: len(self._signs), 0] = np.sign(reasons[: len(self._signs), 0]) * (self._signs + 1)
        if len(cuts := rows + sign_cuts(self._finder, reasons, _MAX_RAYS, _FINDER_WORK_PER_ROUND)[0]):
            return cuts
        cut = self._exact_cut(reasons[:, 0])
        return cut.select(cut.slack(lp.values) < -_LEAST_VIOLATION)

    def _violated_rows(self, values: Floats) -> Rows:
        violated, limit = self._pool.violated_by(values), _FEW_ROWS + int(_ROWS_PER_VARIABLE * len(values))
        if len(violated) <= limit:
            return violated
        shuffled, keep = self._rng.permutation(len(violated)), np.zeros(len(violated), bool)
        keep[shuffled[np.argsort(violated.slack(values)[shuffled], kind="stable")[:limit]]] = True
        return selected(violated, keep)

    def _exact_cut(self, held: Ints) -> Rows:
        """Offer a placement with these signs, or return the cut that shows that there is none."""
        found = find_point(self._finder.forms.astype(np.int64), self._best.net.num_items, self._run)
        if isinstance(found, Ray):
            return Rows.of_matrix(-held[None, found.rows])
        self._best.offer(found)
        return NO_ROWS

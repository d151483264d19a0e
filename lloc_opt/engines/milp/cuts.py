"""Branch and cut on the 0/1 rows, with Farkas cuts in place of big-M rows. This is what proves a bound.

HiGHS's MIP solver takes no lazy rows and returns no duals, so the tree is ours and HiGHS solves its LPs.
"""

import numpy as np

from lloc_opt.cutting.clause_lp import ClauseLP
from lloc_opt.cutting.clauses import NO_CLAUSES, Clauses
from lloc_opt.cutting.tree import BranchAndCut
from lloc_opt.engines.anneal.engine import polish
from lloc_opt.geometry import simplex
from lloc_opt.geometry.feasibility import Ray, find_point
from lloc_opt.geometry.forms import left_of, negated
from lloc_opt.models.binary import BinaryModel, widest_pair
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.placement import to_integers
from lloc_opt.problem.proofs import Clause
from lloc_opt.runtime.run import Run

_VIOLATED = 1 - 1e-3
_STALL = 0.3
_ROWS_PER_VARIABLE = 0.3
_FEW_ROWS = 20

# A ray is of use where its literals' slacks add up to under 1, and a typical ray has this many literals.
_RAY_LENGTH = 4
_MAX_RAYS = 100
_RAY_WORK = 200_000_000


def prove(best: Incumbent, run: Run) -> None:
    """Improve the incumbent and its bound until they meet."""
    if not best.proved:
        problem = _Problem(best, run)
        lp = ClauseLP(len(problem.costs), patience=3)
        lp.set_costs(problem.costs)
        BranchAndCut(lp, problem, run, stall=_STALL, priority=problem.priority).solve()


class _Problem:
    def __init__(self, best: Incumbent, run: Run) -> None:
        self._best, self._run = best, run
        self._rng = np.random.default_rng(run.seed)
        ranks = np.argsort(np.argsort(best.positions, kind="stable"))
        model = BinaryModel(best.net, widest_pair(best.net, ranks), run)
        self._pool = model.agreement() + model.distance_transitivity() + model.midpoint_transitivity()
        self._given_forms = model.given_forms
        unknown = model.known[: len(model.midpoints)] == 0
        self._signs, self._forms = (
            model.midpoints.literals[unknown],
            negated(model.midpoints.questions[unknown]),
        )
        holds = model.distances(best.net.rows)
        self.costs = np.zeros(len(model.known), np.int64)
        self.costs[abs(holds) - 1] = -np.sign(holds) * best.net.weights
        self._constant = int(best.net.weights @ (holds > 0))
        # The order first, and there the pairs that lie far apart: one way round they soon cost too much.
        self.priority = np.ones(len(self.costs))
        apart = abs(np.diff(ranks[model.order_pairs])).ravel()
        self.priority[np.flatnonzero(model.is_order_variable)] = 100 * apart

    @property
    def cutoff(self) -> int:
        return self._best.violated - self._constant

    def raise_bound(self, bound: int) -> None:
        self._best.raise_bound(bound + self._constant)

    def separate(self, values: Floats) -> Clauses:
        rows = self._violated_rows(values)
        if len(rows) >= _FEW_ROWS:
            return rows
        truth = values[self._signs - 1]
        held = np.where(truth > 0.5, self._signs, -self._signs)
        forms = np.where((truth > 0.5)[:, None], self._forms, negated(self._forms))
        # The given forms come with no literal, as no cut can give them up.
        held = np.concatenate([held, np.zeros(len(self._given_forms), np.int64)])
        forms = np.concatenate([forms, self._given_forms])
        slack = np.concatenate([np.minimum(truth, 1 - truth), np.zeros(len(self._given_forms))])
        if len(cuts := rows + self._float_cuts(held, forms, slack)):
            return cuts
        cut = self._exact_cut(held, forms)
        return cut.select(cut.coverage(values) < _VIOLATED)

    def _violated_rows(self, values: Floats) -> Clauses:
        coverage = self._pool.coverage(values)
        violated = self._rng.permutation(np.flatnonzero(coverage < _VIOLATED))
        limit = _FEW_ROWS + int(_ROWS_PER_VARIABLE * len(values))
        keep = np.zeros(len(coverage), bool)
        keep[violated[np.argsort(coverage[violated], kind="stable")[:limit]]] = True
        return self._pool.select(keep)

    def _float_cuts(self, held: Ints, forms: Ints, slack: Floats) -> Clauses:
        """Violated cuts from a system in which a form may fall short in proportion to its literal's slack."""
        size = self._best.net.num_items
        system = np.concatenate([left_of(np.zeros(size, np.int64), np.arange(1, size + 1)), forms + 1])
        floors = np.concatenate([np.zeros(size), 1 - _RAY_LENGTH * slack])
        tableau = simplex.star_tableau(floors[:size])
        pivots = 1 + _RAY_WORK // (_MAX_RAYS * (4 * len(system) + size**2))
        starts = np.empty(_MAX_RAYS + 1, np.int64)
        rows, multipliers = np.empty((2, _MAX_RAYS * (size + 1)), np.int64)
        count, _ = simplex.collect_rays(system, floors, tableau, pivots, starts, rows, multipliers)
        if np.isfinite(point := tableau.point[1:]).all():
            polish(self._best, to_integers(np.sort(point) if self._best.net.ordered else point), self._run)
        rays = [rows[starts[ray] : starts[ray + 1]] - size for ray in range(count)]
        return _cuts(held, [ray for ray in rays if slack[ray].sum() < _VIOLATED])

    def _exact_cut(self, held: Ints, forms: Ints) -> Clauses:
        """Offer a placement with these signs, or return the cut that shows that there is none."""
        found = find_point(forms, self._best.net.num_items, self._run)
        if isinstance(found, Ray):
            return _cuts(held, [found.rows])
        self._best.offer(found)
        return NO_CLAUSES


def _cuts(held: Ints, rays: list[Ints]) -> Clauses:
    return Clauses.of(Clause(-held[ray][held[ray] != 0]) for ray in rays)

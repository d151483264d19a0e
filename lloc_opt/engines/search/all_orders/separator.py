"""The problem over all orders as one thread sees it: where its cuts and its placements come from."""

from typing import NamedTuple

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.pool import Pool, selected
from lloc_opt.cutting.proximal_lp import ProximalLP
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.engines.anneal.annealing import polish
from lloc_opt.engines.search.all_orders.geometry import Geometry, Held
from lloc_opt.engines.search.all_orders.local_cuts import LocalCuts, patterns_for
from lloc_opt.engines.search.all_orders.matching import Patterns
from lloc_opt.engines.search.all_orders.variables import Variables
from lloc_opt.engines.search.gaps import GapProblem
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

SWEEPS = 32

# While rows pour in at the root, it pays to find more of them rather than to solve for those found.
_EARLY_SWEEPS = 12
_FEWEST_EARLY_ROUNDS, _MOST_EARLY_ROUNDS = 8, 50
_NEW_ROWS_WHEN_SETTLED = 0.1

# Work for each kind of cut, as a share of what the LP takes for one round.
_EARLY_SHARE = 3
# For basic, deep and Farkas cuts. Below the root, most deep cuts that are needed come from the pool.
_SHARES_AT_THE_ROOT, _SHARES_BELOW = (0.4, 0.5, 0.1), (0.25, 0.1, 0.15)
_MAX_RAYS = 200

_PLACING_SHARE = 0.06
_GAP_NODES = 5
_ROUNDS_BETWEEN_POOLINGS = 3
_ATTEMPTS_TO_PLACE = 10
# A point that costs less than this share of the cut-off is too far from any placement to be worth rounding.
_NEAR = 0.97
_POLISHING_WORK_PER_ROW = 1500


class Tables(NamedTuple):
    """What every tree over the same rows can use."""

    variables: Variables
    patterns: Patterns
    pool: Pool

    @classmethod
    def of(cls, net: Net) -> "Tables":
        variables = Variables(net)
        return cls(variables, patterns_for(variables), Pool(NO_ROWS))


class Separator:
    """`other_orders` has the clauses that keep the tree out of the orders which it has set apart."""

    def __init__(self, best: Incumbent, tables: Tables, other_orders: Pool, run: Run, number: int) -> None:
        self.best, self._pools, self._run = best.fork(), (tables.pool, other_orders), run
        self.settled_order: Ints | None = None
        self.is_at_root = True
        self._first_left = tables.variables.first_left
        self._local = LocalCuts(tables.variables, tables.patterns, np.random.default_rng([run.seed, number]))
        self._geometry = Geometry(best.net, tables.variables, run, run.seed + number)
        self._useful = NO_ROWS
        self._tried: set[bytes] = set()
        self._rounds = self._placing_work = self._other_work = 0
        # Until the basic inequalities nearly hold at the root, any other cut is soon out of date.
        self._is_settled = number > 0

    @property
    def cutoff(self) -> int:
        return self.best.cutoff

    @property
    def work(self) -> int:
        return self._local.work + self._geometry.work + self._other_work

    def hand_over_cuts(self) -> Rows:
        """The cuts that were dear to find and have carried a dual since the last call."""
        useful, self._useful = self._useful, NO_ROWS
        return useful

    def separate(self, lp: LP) -> Rows:
        assert isinstance(lp, ProximalLP)
        self._rounds += 1
        work = 1_000_000 + 8 * len(lp.costs) + 120 * len(lp.rows.literals)
        if not self._is_settled and len(cuts := self._early_cuts(lp, work)):
            return cuts
        if self._rounds % _ROUNDS_BETWEEN_POOLINGS == 0:
            self._useful += selected(lp.rows, (lp.duals > 0) & self._is_worth_pooling(lp.rows))
        basic, deep, farkas = _SHARES_AT_THE_ROOT if self.is_at_root else _SHARES_BELOW
        # A single point must be accepted or cut off, so there no basic inequality may go untested.
        basic_work = basic * work if lp.is_free.any() else 1e15
        cuts = self._local.violated(lp.values, basic_work, deep * work)
        for pool in self._pools:
            cuts += pool.violated_by(lp.values)
            self._other_work += pool.size
        self.settled_order = self._geometry.settled_order(lp.values)
        held = self._geometry.held(lp.values)
        cuts += self._geometry.cuts(held, _MAX_RAYS, int(farkas * work))
        is_near = lp.cost > _NEAR * self.cutoff
        if not len(cuts) or (is_near and self._placing_work < _PLACING_SHARE * self.work):
            rays = self._place(lp, held)
            cuts += rays.select(rays.slack(lp.values) < -0.02) if len(rays) else rays
        return cuts

    def _is_worth_pooling(self, rows: Rows) -> Bools:
        """Not the clauses on pairs alone, as those that set an order apart hold in this tree only."""
        lowest = np.minimum.reduceat(abs(rows.literals), rows.starts[:-1])
        return np.asarray((np.diff(rows.starts) > 3) & (lowest <= self._first_left))

    def _early_cuts(self, lp: ProximalLP, work: int) -> Rows:
        cuts = self._local.violated(lp.values, _EARLY_SHARE * work, 0)
        is_calm = len(cuts) < _NEW_ROWS_WHEN_SETTLED * len(lp.rows) + 100
        self._is_settled = self._rounds > (_FEWEST_EARLY_ROUNDS if is_calm else _MOST_EARLY_ROUNDS)
        lp.sweeps = SWEEPS if self._is_settled else _EARLY_SWEEPS
        return cuts

    def _place(self, lp: LP, held: Held) -> Rows:
        before = self.work
        positions, rays = self._geometry.placement(held, _ATTEMPTS_TO_PLACE)
        if positions is not None:
            polish(self.best, positions, self._run)
            self._other_work += _POLISHING_WORK_PER_ROW * len(self.best.net)
        order = self._geometry.order(lp.values)
        if order.tobytes() not in self._tried and not self.best.proved:
            self._tried.add(order.tobytes())
            self._solve_gaps(order)
        self._placing_work += self.work - before
        return rays

    def _solve_gaps(self, order: Ints) -> None:
        """A few nodes of the gap problem often find the best placement in an order, long before its proof."""
        unrecorded = self.best.fork()
        unrecorded.proof = None
        gaps = GapProblem(unrecorded, order, self._run)
        gaps.solve(_GAP_NODES)
        self.best.merge(gaps.best)
        self._other_work += gaps.work

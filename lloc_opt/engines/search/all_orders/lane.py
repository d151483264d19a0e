"""The problem over all orders as one thread sees it: where its cuts and its placements come from."""

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.pool import Pool, selected
from lloc_opt.cutting.proximal_lp import ProximalLP
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.engines.anneal.engine import polish
from lloc_opt.engines.search.all_orders.geometry import Geometry, Held
from lloc_opt.engines.search.all_orders.local_cuts import LocalCuts
from lloc_opt.engines.search.all_orders.matching import Patterns
from lloc_opt.engines.search.all_orders.variables import Variables
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.run import Run

K: dict = {
    "sweeps": 20, "early": 6,
"eb": 3,
    "stride": 1.3,
    "basic": 0.4,
    "deep": 0.5,
    "far": 0.1,
    "stall": 0.05,
    "rstall": 0.02,
    "pool": 80000,
    "rnd": 4,
    "less": 0,
    "fmin": 0.15,
    "settle": 0.1,
}

_ROUNDS_BETWEEN_POOLINGS = 5
_ATTEMPTS_TO_PLACE = 10
# A point that costs less than this share of the cut-off is too far from any placement to be worth rounding.
_NEAR = 0.97
_POLISHING_WORK_PER_ROW = 1500


class Lane:
    def __init__(
        self, best: Incumbent, variables: Variables, patterns: Patterns, pool: Pool, run: Run, number: int
    ) -> None:
        self.best, self._pool, self._run = best.fork(), pool, run
        self._local = LocalCuts(patterns, np.random.default_rng([run.seed, number]))
        self._geometry = Geometry(best.net, variables, run, run.seed + number)
        self._useful = NO_ROWS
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
        # Each kind of cut gets work in proportion to what the LP takes for one round.
        work = 1_000_000 + 8 * len(lp.costs) + 120 * len(lp.rows.literals)
        if not self._is_settled:
            cuts = self._local.violated(lp.values, K["eb"] * work, 0)
            self._is_settled = self._rounds > 8 and (
                len(cuts) < K["settle"] * len(lp.rows) + 100 or self._rounds > 50
            )
            # While rows pour in, it pays to find more of them rather than to solve for those found.
            lp.sweeps = K["sweeps"] if self._is_settled else K["early"]
            if len(cuts):
                return cuts
        if self._rounds % _ROUNDS_BETWEEN_POOLINGS == 0:
            self._useful += selected(lp.rows, (lp.duals > 0) & (np.diff(lp.rows.starts) > 3))
        basic_work = K["basic"] * work if lp.is_free.any() else 1e15
        held = self._geometry.held(lp.values)
        cuts = self._local.violated(lp.values, basic_work, K["deep"] * work) + self._pool.violated_by(
            lp.values
        )
        cuts += self._geometry.cuts(held, 200, int(K["far"] * work))
        self._other_work += self._pool.size
        is_near = lp.costs @ lp.values > _NEAR * self.cutoff
        if not len(cuts) or (is_near and 100 * self._placing_work < K["rnd"] * self.work):
            rays = self._place(held)
            cuts += rays.select(rays.slack(lp.values) < -0.02) if len(rays) else rays
        return cuts

    def _place(self, held: Held) -> Rows:
        before = self.work
        positions, rays = self._geometry.placement(held, _ATTEMPTS_TO_PLACE)
        if positions is not None:
            polish(self.best, positions, self._run)
            self._other_work += _POLISHING_WORK_PER_ROW * len(self.best.net)
        self._placing_work += self.work - before
        return rays

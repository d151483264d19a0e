"""The tree over all orders: its root, its cuts at each node, and its branching."""

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.policy import Policy, fractionality, tension
from lloc_opt.cutting.proximal_lp import ProximalLP
from lloc_opt.cutting.rows import Rows
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.cutting.tree import Tree
from lloc_opt.engines.anneal.engine import polish
from lloc_opt.engines.search.all_orders.geometry import Geometry
from lloc_opt.engines.search.all_orders.local_cuts import LocalCuts, patterns_for
from lloc_opt.engines.search.all_orders.matching import Patterns
from lloc_opt.engines.search.all_orders.variables import Variables
from lloc_opt.problem.arrays import Bools
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.run import Run

K: dict = dict(  # noqa: C408
    sweeps=30,
    basic=0.5,
    deep=0.7,
    far=0.3,
    stall=0.06,
    rstall=0.03,
    nl=4,
    nn=3,
    probe=30,
    mem=1e9,
    lanes=2,
    maxr=25,
    rnd=4,
    win=2,
)


class AllOrders:
    def __init__(self, best: Incumbent, run: Run) -> None:
        self._best, variables = best, Variables(best.net)
        patterns = patterns_for(variables)
        self._lanes = [_Lane(best, variables, patterns, run, lane) for lane in range(K["lanes"])]
        # One of two mirror images is enough, and the two ends tell them apart most firmly.
        ends = variables.left[best.positions.argmin(), best.positions.argmax()]
        lp = ProximalLP(variables.costs, K["sweeps"]).with_true(np.array([ends]))
        self.tree = Tree(lp, _StrongBranching(variables, run), run)

    @property
    def work(self) -> int:
        return self.tree.work + sum(lane.work for lane in self._lanes)

    def advance(self) -> None:
        for lane in self._lanes:
            lane.best.merge(self._best)
        try:
            self.tree.advance(self._lanes)
        finally:
            for lane in self._lanes:
                self._best.merge(lane.best)


class _Lane:
    """The problem as one thread sees it."""

    def __init__(
        self, best: Incumbent, variables: Variables, patterns: Patterns, run: Run, lane: int
    ) -> None:
        self.best, self._run = best.fork(), run
        self._local = LocalCuts(patterns, np.random.default_rng([run.seed, lane]))
        self._geometry = Geometry(best.net, variables, run, run.seed + lane)
        self._rounds = self._rounding_work = 0

    @property
    def cutoff(self) -> int:
        return self.best.cutoff

    @property
    def work(self) -> int:
        return self._local.work + self._geometry.work

    def separate(self, lp: LP) -> Rows:
        self._rounds += 1
        assert isinstance(lp, ProximalLP)
        work = 1_000_000 + lp.sweeps * (len(lp.costs) // 4 + 4 * len(lp.rows.literals))
        is_early = lp.work < 10 * work and not lp.lower[:-1].sum() > 1 and self._rounds < 10
        cuts = self._local.violated(
            lp.values,
            1e12 if is_early or not lp.is_free.any() else K["basic"] * work,
            0 if is_early else K["deep"] * work,
        )
        if is_early:
            return cuts
        held = self._geometry.held(lp.values)
        cuts += self._geometry.cuts(held, 200, int(K["far"] * work))
        if not len(cuts) or self._rounding_work < self.work * K["rnd"] / 100:
            before = self.work
            positions, rays = self._geometry.placement(held, 10)
            cuts += rays.select(rays.slack(lp.values) < -0.02) if len(rays) else rays
            if positions is not None:
                polish(self.best, positions, self._run)
            self._rounding_work += self.work - before + 1500 * len(self.best.net)
        return cuts


class _StrongBranching(Policy):
    def __init__(self, variables: Variables, run: Run) -> None:
        super().__init__(memory=int(K["mem"]))
        self._first_left, self._run = variables.first_left, run

    def should_split(self, lp: LP, bounds: list[float], gap: float, is_root: bool) -> bool:
        window = max(10, len(bounds) // 4) if is_root else K["win"]
        return len(bounds) > window + 1 and (
            bounds[-1] - bounds[-1 - window] <= K["rstall" if is_root else "stall"] * gap
            or (not is_root and len(bounds) > K["maxr"])
        )

    def is_settled_without_cuts(self) -> bool:
        return False

    def branching_literal(self, lp: LP, bound: SafeBound, allowed: Bools, cutoff: int) -> int:
        fractions = fractionality(lp.values)
        scores, first = np.where(allowed, fractions * tension(bound), -1), self._first_left
        answers = np.argsort(-scores[:first])[: K["nn"]]
        orders = first + np.argsort(-(scores * fractions)[first:])[: K["nl"]]
        candidates = [v + 1 for v in [*answers, *orders] if allowed[v] and fractions[v] > 0.1] or [
            scores.argmax() + 1
        ]
        if len(candidates) == 1:
            return int(candidates[0])

        def gain(literal: int) -> float:
            child = lp.with_true(np.array([literal]))
            assert isinstance(child, ProximalLP)
            child.sweeps = K["probe"]
            estimate = child.improve(self._run).estimate
            lp.work += child.work
            return max(0.01, min(cutoff - 1, estimate) - bound.estimate + 0.05)

        return int(max(candidates, key=lambda literal: gain(literal) * gain(-literal)))

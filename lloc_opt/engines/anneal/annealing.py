"""Annealing as a method, and as a call that improves an incumbent."""

from collections.abc import Iterator

import numpy as np

from lloc_opt.engines.anneal.chains import Chains
from lloc_opt.engines.anneal.population import SWEEPS_PER_EFFORT, evolve
from lloc_opt.engines.scheduler import Method
from lloc_opt.engines.search.limits import is_listable, is_sparse, listing_finds_placements
from lloc_opt.problem.arrays import Positions
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

_WORK_PER_EFFORT_AND_ROW = 15 * SWEEPS_PER_EFFORT
_ROWS_WORTH_A_MOVE = 15
_MOST_EFFORT = 243
# A round of this much work is worth trying even after two that gained next to nothing.
_CHEAP_ROUND = 450_000_000
# Even the shortest round takes a millisecond, in which most small proofs end.
_WORK_BEFORE_A_SECOND_ROUND = 4_000_000
_GAIN_THAT_PAYS = 0.001
# A bound under this share of the best value is far from a proof.
_NEAR = 0.95
_POLISH_SWEEPS = 24
_MOST_POLISH_ROUNDS = 12


class Annealing(Method):
    """Rounds of three times the effort of the last. Beside a proof it takes a falling share of the work."""

    engine = "anneal"
    proves = is_beside_listing = False

    def __init__(self, best: Incumbent, run: Run) -> None:
        super().__init__(best, run)
        self.bound, self._effort = -1, first_effort(best.net, self.is_beside_listing)
        self._history = [best.violated]

    def steps(self) -> Iterator[None]:
        while True:
            anneal(self.best, self.run, min(self._effort, _MOST_EFFORT), len(self._history))
            self.work += self._next_work
            self._history.append(self.best.violated)
            self._effort *= 3
            yield

    def due(self, leader: Method) -> float:
        """Where no bound comes near, a better placement is most of what there is to gain."""
        if not self.work:  # The first round can wait where another method has found a placement.
            has_waited = self.start and self.best.violated < self._history[0]
            return _WORK_BEFORE_A_SECOND_ROUND if has_waited else self.start
        idle_rounds = self._history.count(self.best.violated) - 1
        is_far = leader.bound < _NEAR * self.best.violated and not leader.is_in_sight
        if is_far and leader.work > _CHEAP_ROUND / 10:
            return self.work * (1 + (idle_rounds + (not self._pays)) ** 2)
        patience = min(2 + idle_rounds, 4) * min(self._effort, _MOST_EFFORT) ** 0.25
        return max(patience * max(self._next_work, self.work), _WORK_BEFORE_A_SECOND_ROUND)

    @property
    def is_spent(self) -> bool:
        is_worth_it = self._pays or self._next_work <= _CHEAP_ROUND or not self.work
        return not is_worth_it or self._effort > min(_MOST_EFFORT, self.best.net.num_items**2)

    @property
    def _next_work(self) -> float:
        rows = len(self.best.net) + _ROWS_WORTH_A_MOVE * self.best.net.num_items
        return min(self._effort, _MOST_EFFORT) * _WORK_PER_EFFORT_AND_ROW * rows

    @property
    def _pays(self) -> bool:
        return self._history[-3:][0] - self._history[-1] > _GAIN_THAT_PAYS * self._history[-1]


class AnnealingBesideListing(Annealing):
    """The listing finds placements too, so one short chain may be start enough."""

    is_beside_listing = True


def first_effort(net: Net, is_beside_listing: bool) -> float:
    """Where the proof will find few placements by itself, a better start is worth three times the work."""
    if is_beside_listing and listing_finds_placements(net):
        return 0.2
    return 3 if not (net.ordered or net.is_triplets) or (is_sparse(net) and is_listable(net)) else 1


def anneal(best: Incumbent, run: Run, effort: float = 1.0, attempt: int = 0) -> None:
    """Improve the incumbent, with work in proportion to `effort` and to the size of the problem."""
    if not best.proved:
        run.check()
        evolve(best, run, effort, attempt)
        best.is_annealed |= effort >= 1


def polish(best: Incumbent, positions: Positions, run: Run) -> None:
    """Descend from these positions, which may have ties, and offer the result."""
    best.offer(positions)
    if best.proved:
        return
    run.check()
    chains, rng = Chains(best.net, best.lower_bound, run), np.random.default_rng(run.seed)
    sample = chains.given(positions, rng)
    for seed in rng.integers(2**62, size=_MOST_POLISH_ROUNDS).tolist():
        before, sample = sample.cost, chains.reheated(_POLISH_SWEEPS, seed, sample, heat=0.5, reach=1)
        if before - sample.cost <= _GAIN_THAT_PAYS * before:
            break
    best.offer(sample.x)
    if not best.proved:
        run.check()

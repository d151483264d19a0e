"""List the orders that can beat the incumbent, in rounds of rising bound."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from lloc_opt.engines.search.completions import tighten
from lloc_opt.engines.search.merge_bound import OrderWalk
from lloc_opt.engines.search.order_bound import between_costs, pay_costs, prefix_costs
from lloc_opt.engines.search.packing import Packer
from lloc_opt.engines.search.set_table import slot_of
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.proofs import GapProof
from lloc_opt.runtime.run import Run
from lloc_opt.runtime.tasks import map_tasks

Survivors = list[tuple[int, Ints]]

# Up to this size a single round costs less than the bookkeeping of several.
_ITEMS_FOR_ONE_ROUND = 11
_ITEMS_FOR_A_HIGH_START = 20

# Work is counted in nodes of the walk.
_WORK_PER_SET = 4
_WORK_PER_ORDER_AND_TRIPLE = 0.2
_WORK_FOR_LANES = 20_000
_WORK_FOR_TIGHTENING = 100_000
_GROWTH_PER_ROUND = 8
_NUM_LANES = 8


class Listing:
    """Every order whose merge bound is under `threshold` has been listed.

    `on_work` is told of all work as it is done, and may improve the incumbent meanwhile.
    """

    def __init__(self, best: Incumbent, run: Run, on_work: Callable[[int], None] = lambda _: None) -> None:
        self._best, self._run, self._on_work = best, run, on_work
        self._pay = pay_costs(best.net)
        self._between = between_costs(self._pay)
        self._packers: list[Packer] = []
        self._rounds: list[tuple[int, int]] = []
        self._work = self._last_walk = 0
        self.threshold = 0

    def next_round(self) -> Iterator[Survivors]:
        """Batches of further orders with their bounds, less those that the packing bound rules out."""
        start, target = self._work, min(self._next_target(), self._best.violated)
        table = prefix_costs(self._between, target, lambda sets: self._spend(_WORK_PER_SET * sets))
        target = min(target, self._plausible_target(table))
        guess = np.argsort(self._best.positions, kind="stable")
        if self._last_walk > _WORK_FOR_TIGHTENING:
            guess = self._quicker_direction(table, guess)
            table = tighten(self._pay, self._between, table, guess, target, self._last_walk, self._run)
        num_lanes = _NUM_LANES if self._work > _WORK_FOR_LANES else 1
        self._packers += [Packer(self._pay) for _ in range(num_lanes - len(self._packers))]
        walks = [OrderWalk(self._pay, self._between, table, guess, k, num_lanes) for k in range(num_lanes)]
        while lanes := [lane for lane in zip(walks, self._packers, strict=True) if not lane[0].finished]:
            survivors: Survivors = []
            for found, proofs, work in map_tasks(lambda lane: self._advance(*lane, target), lanes, self._run):
                survivors += found
                if self._best.proof is not None:
                    self._best.proof.add(proofs)
                self._spend(work)
            yield survivors
        self._last_walk = sum(walk.work for walk in walks)
        self._rounds.append((target, self._work - start))
        self.threshold = target

    def _spend(self, work: int) -> None:
        self._work += work
        self._run.check()
        self._on_work(work)

    def _advance(self, walk: OrderWalk, packer: Packer, target: int) -> tuple[Survivors, list[GapProof], int]:
        self._run.check()
        cutoff, before = self._best.violated, walk.work
        orders = walk.advance(self.threshold, min(target, cutoff))
        proofs: list[GapProof] = []
        if self._best.proof is None:
            bounds = packer.bounds(orders, cutoff).tolist()
        else:
            bounds, proofs = packer.bounds_with_proofs(orders, cutoff)
        survivors = [(bound, orders[k].copy()) for k, bound in enumerate(bounds) if bound < cutoff]
        packing = _WORK_PER_ORDER_AND_TRIPLE * len(orders) * math.comb(len(self._pay), 3)
        return survivors, proofs, walk.work - before + int(packing)

    def _next_target(self) -> int:
        """Aim for a fixed growth in work: it limits both repeated work and the wait for a better bound."""
        cutoff, num_items = self._best.violated, len(self._pay)
        is_small = num_items <= _ITEMS_FOR_A_HIGH_START
        if num_items <= _ITEMS_FOR_ONE_ROUND or (is_small and 0 < self._work < _WORK_FOR_LANES / 2):
            return cutoff
        step = cutoff / 8 if self._rounds else cutoff * (0.75 if is_small else 0.25)
        if len(self._rounds) > 1:
            (earlier, earlier_work), (last, last_work) = self._rounds[-2:]
            rate = math.log(max(last_work / earlier_work, 1.01)) / max(1, last - earlier)
            growth = max(_GROWTH_PER_ROUND, _WORK_FOR_LANES / last_work)
            step = min(math.log(growth) / rate, step)
        return cutoff if self.threshold + 1.3 * step >= cutoff else self.threshold + max(1, int(step))

    def _plausible_target(self, table: Ints) -> int:
        """A poor incumbent would set the target far too high. The least order bound tells the real scale."""
        everything = (1 << len(self._pay)) - 1
        mask, least = table[slot_of(table, everything)].tolist()
        leeway = len(self._pay) * int(self._best.net.weights.mean())
        return 2 * max(least, self.threshold) + leeway if mask == everything else self._best.violated

    def _quicker_direction(self, table: Ints, guess: Ints) -> Ints:
        """The walk can be several times shorter from one end. Race the two on an easier target."""
        guesses = guess, guess[::-1]
        walks = [OrderWalk(self._pay, self._between, table, guess) for guess in guesses]
        easier = self._rounds[-2][0] if len(self._rounds) > 1 else self.threshold
        while not any(walk.finished for walk in walks):
            self._run.check()
            for walk in walks:
                walk.advance(easier, easier)
        return guesses[walks[1].work < walks[0].work]

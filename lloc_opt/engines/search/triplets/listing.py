"""List the orders that can beat the incumbent, in rounds of rising bound."""

import math
from collections.abc import Generator, Iterator
from functools import partial
from operator import itemgetter
from typing import TypeVar

import numpy as np

from lloc_opt.engines.search.limits import lists_before_annealing
from lloc_opt.engines.search.order_source import Survivors
from lloc_opt.engines.search.triplets.closure import lattice_table
from lloc_opt.engines.search.triplets.completions import tighten
from lloc_opt.engines.search.triplets.merge_bound import OrderWalk
from lloc_opt.engines.search.triplets.order_bound import between_costs, pay_costs, prefix_costs
from lloc_opt.engines.search.triplets.packing import Packer
from lloc_opt.engines.search.triplets.set_table import slot_of
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.proofs import ListedOrders
from lloc_opt.runtime.run import Run
from lloc_opt.runtime.tasks import map_tasks

Outcome = TypeVar("Outcome")

# Up to this size a round that overshoots costs less than several that fall short.
_ITEMS_FOR_A_HIGH_START = 20

# Within the listing, work is counted in nodes of the walk.
_NODES_PER_ORDER_AND_TRIPLE = 0.2
_NODES_FOR_SHARDS = 20_000
_NODES_FOR_A_RACE, _NODES_FOR_TIGHTENING = 100_000, 1_500_000
_SHARE_FOR_PREPARING = 0.1
_MOST_GROWTH_OF_A_WALK = 100
_NODES_PER_STEP = 20_000
_GROWTH_PER_ROUND = 8
_NUM_SHARDS = 8

# A low target lists few orders, and one that is too low costs a further round.
_SPARE_ROWS_WHEN_GUESSING = 2
_SHARE_OF_A_FIRST_TARGET = 0.08
_NO_TABLE = np.empty((0, 2), np.int64)


class Listing:
    """Every order whose merge bound is under `threshold` has been listed, unless packing ruled it out.

    If it `guesses`, it also offers placements in the most promising orders.
    """

    def __init__(self, best: Incumbent, run: Run, guesses: bool) -> None:
        self._best, self._run, self._guesses = best, run, guesses
        self._table, self._table_target = _NO_TABLE, 0
        self._pay = pay_costs(best.net)
        self._between = between_costs(self._pay)
        self.aim = self.estimate = 0
        self._packers: list[Packer] = []
        self._rounds: list[tuple[int, int]] = []
        self._round: Iterator[Survivors] | None = None
        self._nodes = self.threshold = 0
        self._walks = [0, 0]
        if best.proof:
            best.proof.listed.keep(lattice_table(len(self._pay)))

    @property
    def work(self) -> int:
        return self._nodes * 6 * len(self._pay) + sum(packer.work for packer in self._packers)

    def advance(self) -> Survivors:
        self._round = self._round or self._list_round()
        if (survivors := next(self._round, None)) is None:
            self._round = None
        return survivors or []

    def _list_round(self) -> Iterator[Survivors]:
        start, target = self._nodes, min(self._next_target(), self._best.cutoff)
        self.aim = target
        if target > self._table_target:
            self._table, self._table_target = _NO_TABLE, target  # Two tables need not fit at once.
            self._table = yield from self._counted(prefix_costs(self._between, target))
        table = self._table
        target = min(target, self._plausible_target(table))
        guess = self._best.positions.argsort(kind="stable")
        earlier, last = self._walks[-2:]
        expected = last * min(max(1, last / max(1, earlier)), _MOST_GROWTH_OF_A_WALK)
        spare = int(_SHARE_FOR_PREPARING * expected)
        if expected > _NODES_FOR_A_RACE:
            easier = self.threshold if 2 * last <= spare else self._rounds[-2:][0][0]
            guess = yield from self._counted(self._quicker_direction(table, guess, easier))
        if expected > _NODES_FOR_TIGHTENING:
            table = yield from self._counted(tighten(self._pay, self._between, table, guess, target, spare))
        num_shards = _NUM_SHARDS if self._nodes > _NODES_FOR_SHARDS else 1
        self._packers += [Packer(self._pay) for _ in range(num_shards - len(self._packers))]
        walks = [OrderWalk(self._pay, self._between, table, guess, k, num_shards) for k in range(num_shards)]
        while shards := [shard for shard in zip(walks, self._packers, strict=True) if not shard[0].finished]:
            survivors: Survivors = []
            for found, nodes in map_tasks(partial(self._walk_on, target), shards, self._run):
                survivors += found
                self._nodes += nodes
            if all(walk.finished for walk in walks):
                self.threshold = target
                self._walks.append(sum(walk.work for walk in walks))
                self._rounds.append((target, self._nodes - start))
                if self._best.proof:
                    self._best.proof.listed.cover = {"cover": "merge", "mirror": guess[[0, -1]]}
            if self._guesses:
                _guess_in(survivors, self._packers[0], self._best)
            yield survivors

    def _counted(self, steps: Generator[int, None, Outcome]) -> Generator[Survivors, None, Outcome]:
        """Count the nodes that these steps yield, and pause after enough of them."""
        next_pause = self._nodes + _NODES_PER_STEP
        while True:
            try:
                self._nodes += next(steps)
            except StopIteration as end:
                return end.value
            self._run.check()
            if self._nodes >= next_pause:
                next_pause = self._nodes + _NODES_PER_STEP
                yield []

    def _walk_on(self, target: int, shard: tuple[OrderWalk, Packer]) -> tuple[Survivors, int]:
        self._run.check()
        walk, packer = shard
        best, before = self._best, walk.work
        orders, bounds = walk.advance(self.threshold, min(target, best.cutoff))
        if self._guesses and len(self._packers) == 1 and len(orders) > 1 and 2 * target < best.cutoff:
            # The incumbent is poor, and packing each order up to it would be wasted.
            best.offer(packer.placement(orders[bounds.argmin()], target))
            orders = orders[bounds < best.cutoff]
        packing = _NODES_PER_ORDER_AND_TRIPLE * len(orders) * math.comb(len(self._pay), 3)
        survivors = _survivors(orders, packer, best) if len(orders) else []
        return survivors, walk.work - before + int(packing)

    def _next_target(self) -> int:
        """Aim for a fixed growth in work: it limits both repeated work and the wait for a better bound."""
        cutoff, num_items = self._best.cutoff, len(self._pay)
        if self._guesses and lists_before_annealing(net := self._best.net):
            return cutoff if self._rounds else 1 + int(_SHARE_OF_A_FIRST_TARGET * net.weights.sum())
        is_small = num_items <= _ITEMS_FOR_A_HIGH_START
        if is_small and 0 < self._nodes < _NODES_FOR_SHARDS / 2:
            return cutoff
        step = cutoff / 8 if self._rounds else cutoff * (0.75 if is_small else 0.25)
        if len(self._rounds) > 1:
            (earlier, earlier_nodes), (last, last_nodes) = self._rounds[-2:]
            rate = math.log(max(last_nodes / earlier_nodes, 1.01)) / max(1, last - earlier)
            growth = max(_GROWTH_PER_ROUND, _NODES_FOR_SHARDS / last_nodes)
            step = min(math.log(growth) / rate, step)
        return cutoff if self.threshold + 1.3 * step >= cutoff else self.threshold + max(1, int(step))

    def _plausible_target(self, table: Ints) -> int:
        """A poor incumbent would set the target far too high. The least order bound tells the real scale."""
        everything = (1 << len(self._pay)) - 1
        mask, least = table[slot_of(table, everything)].tolist()
        rows = _SPARE_ROWS_WHEN_GUESSING if self._guesses else len(self._pay)
        spare = rows * max(1, int(self._best.net.weights.sum()) // max(1, len(self._best.net)))
        return 2 * max(least, self.threshold) + spare if mask == everything else self._best.cutoff

    def _quicker_direction(self, table: Ints, guess: Ints, easier: int) -> Generator[int, None, Ints]:
        """The walk can be several times shorter from one end. Race the two on an easier target."""
        guesses = guess, guess[::-1]
        walks = [OrderWalk(self._pay, self._between, table, guess) for guess in guesses]
        while not any(walk.finished for walk in walks):
            for walk in walks:
                walk.advance(easier, easier)
            yield 0
        return guesses[walks[1].work < walks[0].work]


class PackedOrder:
    """A known order of a few items, which packing mostly settles without an LP."""

    aim = estimate = 0

    def __init__(self, best: Incumbent) -> None:
        self._best, self.threshold, self.work = best, 0, 0
        if best.proof:
            best.proof.listed.keep(lattice_table(best.net.num_items))

    def advance(self) -> Survivors:
        packer, self.threshold = Packer(pay_costs(self._best.net)), self._best.cutoff
        survivors = _survivors(np.arange(self._best.net.num_items)[None], packer, self._best)
        _guess_in(survivors, packer, self._best)
        return survivors


def _survivors(orders: Ints, packer: Packer, best: Incumbent) -> Survivors:
    cutoff = best.cutoff
    if best.proof:
        bounds = [_pack_on_record(packer, order, cutoff, best.proof.listed) for order in orders]
    else:
        bounds = packer.bounds(orders, cutoff).tolist()
    return [(bound, orders[k].copy()) for k, bound in enumerate(bounds) if bound < cutoff]


def _guess_in(survivors: Survivors, packer: Packer, best: Incumbent) -> None:
    if survivors and (least := min(survivors, key=itemgetter(0)))[0] < best.cutoff:
        best.offer(packer.placement(least[1], best.cutoff))


def _pack_on_record(packer: Packer, order: Ints, cutoff: int, listed: ListedOrders) -> int:
    bound, node = packer.bound_and_node(order, cutoff)
    if bound < cutoff:
        listed.pass_on(order, bound, node)
    else:
        listed.keep({"orders": order}, node)
    return bound

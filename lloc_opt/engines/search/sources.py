"""Where the orders come from: the one that is known, or a listing that suits the kind of comparison."""

import math
from typing import Protocol

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

MAX_FREE_ITEMS = 62
MAX_ORDERED_ITEMS, MAX_ORDERED_ROWS = 500, 60_000
MAX_QUADRUPLE_ITEMS, MAX_QUADRUPLES = 30, 10_000
_MOST_ITEMS_FOR_A_GLANCE, _MOST_ITEMS_FOR_A_PROBE = 18, 11
_ROWS_PER_TRIPLE_FOR_A_PROBE = 0.8

# Orders, each with a bound on what it violates.
Survivors = list[tuple[int, Ints]]


class OutOfMemory(Exception):
    """What the listing has to remember does not fit the memory budget."""


class OrderSource(Protocol):
    """No order that is yet to be listed, nor its mirror image, violates less than `threshold`."""

    @property
    def threshold(self) -> int: ...

    @property
    def estimate(self) -> float:
        """The threshold before it is rounded up, or 0 if it is not rounded."""

    @property
    def aim(self) -> int:
        """The threshold that the round under way will reach, or 0 if there are no rounds."""

    @property
    def work(self) -> int: ...

    def advance(self) -> Survivors:
        """Further orders that may stay under the incumbent's cut-off, if this step has found any."""


def listing_refusal(net: Net) -> str | None:
    if net.ordered:
        fits = net.num_items <= MAX_ORDERED_ITEMS and len(net) <= MAX_ORDERED_ROWS
        limit = f"{MAX_ORDERED_ITEMS} items and {MAX_ORDERED_ROWS:,} questions"
    elif net.is_triplets:
        fits, limit = net.num_items <= MAX_FREE_ITEMS, f"{MAX_FREE_ITEMS} items in free order"
    else:
        fits = net.num_items <= MAX_QUADRUPLE_ITEMS and len(net) <= MAX_QUADRUPLES
        limit = f"{MAX_QUADRUPLE_ITEMS} items and {MAX_QUADRUPLES:,} distinct quadruples in free order"
    return None if fits else f"it takes at most {limit}"


def is_glanced_at(net: Net) -> bool:
    """Whether one short chain of annealing is start enough, as the listing soon finds what it has missed."""
    return net.num_items <= _MOST_ITEMS_FOR_A_GLANCE and net.is_triplets


def is_probed(net: Net) -> bool:
    """Whether to look for orders that fit very well even before that chain. Dense data has few of them."""
    is_dense = len(net) >= _ROWS_PER_TRIPLE_FOR_A_PROBE * math.comb(net.num_items, 3)
    return net.num_items <= _MOST_ITEMS_FOR_A_PROBE and is_dense and net.is_triplets and not net.ordered


def order_source(best: Incumbent, run: Run, guesses: bool = False) -> OrderSource:
    """Each listing is imported when it is needed, as its kernels take time to load."""
    guesses = guesses and is_glanced_at(best.net)
    if best.net.ordered and not guesses:
        return _KnownOrder(best)
    if best.net.is_triplets:
        from lloc_opt.engines.search.triplets.listing import Listing, PackedOrder

        return PackedOrder(best) if best.net.ordered else Listing(best, run, guesses)
    from lloc_opt.engines.search.quadruples.frontier import Frontier

    return Frontier(best)


class _KnownOrder:
    aim = estimate = 0

    def __init__(self, best: Incumbent) -> None:
        self._best, self.threshold, self.work = best, 0, 0

    def advance(self) -> Survivors:
        self.threshold = self._best.cutoff
        return [(0, np.arange(self._best.net.num_items))]

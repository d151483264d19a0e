"""Where the orders come from: the one that is known, or a listing that suits the kind of comparison."""

import numpy as np

from lloc_opt.engines.search.limits import listing_finds_placements
from lloc_opt.engines.search.order_source import OrderSource, Survivors
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.run import Run


def order_source(best: Incumbent, run: Run, guesses: bool = False) -> OrderSource:
    """Each listing is imported when it is needed, as its kernels take time to load."""
    guesses = guesses and listing_finds_placements(best.net)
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

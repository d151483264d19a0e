"""Tighten the completion costs with the interleavings among the remaining items."""

from collections.abc import Generator

import numpy as np

from lloc_opt.engines.search.triplets.merge_bound import OrderWalk
from lloc_opt.engines.search.triplets.set_table import EMPTY, slot_of
from lloc_opt.problem.arrays import Ints

_WORK_PER_SET = 100


def tighten(
    pay: Ints, between: Ints, prefix_costs: Ints, guess: Ints, below: int, work: int
) -> Generator[int, None, Ints]:
    """A table of completion costs, valid for the orders whose bound is under `below`.

    Small sets go first, so that each search is guided by the tightened costs of its subsets. Sets that the
    work does not reach keep their order bound. It yields the work of each search.
    """
    completions = prefix_costs.copy()
    walk = OrderWalk(pay, between, completions, guess)
    masks = prefix_costs[:, 0]
    # A suffix that holds the left end of the guess and not its right end belongs to a mirror image.
    slots = np.flatnonzero((masks != EMPTY) & (masks >> guess[0] & 1 <= masks >> guess[-1] & 1))
    sizes = np.bitwise_count(masks[slots])
    everything = (1 << len(pay)) - 1
    for slot in slots[np.argsort(sizes, kind="stable")][(sizes < 3).sum() : -1].tolist():
        before = walk.work
        rest = int(masks[slot])
        prefix, cost = prefix_costs[slot_of(prefix_costs, rest ^ everything)].tolist()
        if prefix != EMPTY and cost < below:
            completions[slot, 1] = walk.least_completion(rest, below - cost) or completions[slot, 1]
        yield walk.work - before + _WORK_PER_SET
        work -= _WORK_PER_SET
        if walk.work > work:
            break
    return completions

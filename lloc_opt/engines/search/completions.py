"""Tighten the completion costs with the interleavings among the remaining items."""

import numpy as np

from lloc_opt.engines.search.merge_bound import OrderWalk
from lloc_opt.engines.search.set_table import EMPTY, slot_of
from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.run import Run

_WORK_PER_SET = 100


def tighten(
    pay: Ints, between: Ints, prefix_costs: Ints, guess: Ints, below: int, work: int, run: Run
) -> Ints:
    """A table of completion costs, valid for the orders whose bound is under `below`.

    Small sets go first, so that each search is guided by the tightened costs of its subsets. Sets that the
    work does not reach keep their order bound.
    """
    completions = prefix_costs.copy()
    walk = OrderWalk(pay, between, completions, guess)
    masks = prefix_costs[:, 0]
    # A suffix that holds the left end of the guess and not its right end belongs to a mirror image.
    slots = np.flatnonzero((masks != EMPTY) & (masks >> guess[0] & 1 <= masks >> guess[-1] & 1))
    sizes = np.bitwise_count(masks[slots])
    everything = (1 << len(pay)) - 1
    for slot in slots[np.argsort(sizes, kind="stable")][(sizes < 3).sum() : -1].tolist():
        run.check()
        rest = int(masks[slot])
        prefix, cost = prefix_costs[slot_of(prefix_costs, rest ^ everything)].tolist()
        if prefix != EMPTY:
            completions[slot, 1] = walk.least_completion(rest, below - cost) or completions[slot, 1]
        work -= _WORK_PER_SET
        if walk.work > work:
            break
    return completions

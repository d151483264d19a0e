"""The least that any run does, whatever its time limit."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from lloc_opt.engines.anneal.annealing import Annealing, anneal
from lloc_opt.engines.anneal.chains import Chains
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.run import Run

# Up to this size a whole round of annealing takes a tenth of a second. Larger problems get one short chain.
ROWS_FOR_A_ROUND = 30_000
_SWEEPS_OF_A_SHORT_CHAIN = 3

# A round takes a millisecond however small its problem, so more groups than this share one.
_MOST_GROUPS_ONE_BY_ONE = 50


def place_quickly(incumbents: Sequence[Incumbent], run: Run) -> None:
    """It is not cut short, and its time is at most linear in the rows."""
    run = run.without_limit()
    if len(incumbents) > _MOST_GROUPS_ONE_BY_ONE:
        nets = [best.net for best in incumbents]
        starts = list(accumulate((net.num_items for net in nets), initial=0))
        rows = np.concatenate([net.rows + start for net, start in zip(nets, starts, strict=False)])
        weights = np.concatenate([net.weights for net in nets])
        place_quickly(
            [joint := Incumbent(replace(nets[0], num_items=starts[-1], rows=rows, weights=weights))], run
        )
        for best, positions in zip(incumbents, np.split(joint.positions, starts[1:-1]), strict=True):
            best.offer(positions)
        return
    effort = min(1, ROWS_FOR_A_ROUND / max(1, sum(len(best.net) for best in incumbents)))
    for best in incumbents:
        before = best.violated
        if len(best.net) <= ROWS_FOR_A_ROUND or best.net.margin:
            anneal(best, run, effort)
        elif not best.proved:
            best.offer(
                Chains(best.net, best.lower_bound, run).fresh(_SWEEPS_OF_A_SHORT_CHAIN, run.seed, True).x
            )
        if best.violated < before:
            best.engine = Annealing.engine

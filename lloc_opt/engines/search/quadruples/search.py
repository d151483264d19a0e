"""The exact search for quadruples in free order."""

import numpy as np

from lloc_opt.engines.anneal.engine import anneal
from lloc_opt.engines.search.gaps import GapProblem
from lloc_opt.engines.search.quadruples.frontier import Frontier
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

MAX_ITEMS = 30
MAX_ROWS = 10_000

# Work is counted in pairing bounds.
_FIRST_EFFORT = 3
_WORK_PER_EFFORT = 500


def quadruples_refusal(net: Net) -> str | None:
    if net.num_items > MAX_ITEMS or len(net) > MAX_ROWS:
        return (
            f"it takes quadruples in free order up to {MAX_ITEMS} items and {MAX_ROWS:,} distinct questions"
        )
    return None


def search_quadruples(best: Incumbent, run: Run, warm_start: bool = True) -> None:
    """Improve `best` until it is proved. Triplets may be mixed in."""
    frontier = Frontier(best.net)
    effort = _FIRST_EFFORT
    while frontier and not best.proved:
        run.check()
        best.raise_bound(frontier.least_bound)
        if warm_start and frontier.work >= (effort - _FIRST_EFFORT) * _WORK_PER_EFFORT:
            anneal(best, run, effort)
            effort *= 4
        batch = frontier.pop()
        if batch.num_unplaced > 1:
            frontier.expand(batch, best.violated)
            continue
        for order, bound in zip(batch.orders.astype(np.int64), batch.bounds.tolist(), strict=True):
            if bound < best.violated:
                _solve_gaps(best, order, run)
    best.raise_bound(best.violated)


def _solve_gaps(best: Incumbent, order: Ints, run: Run) -> None:
    gaps = GapProblem(best.net, order, best.violated, run)
    try:
        gaps.search.solve()
    finally:
        if gaps.positions is not None:
            best.offer(gaps.positions)

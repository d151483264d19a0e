"""Try the pivots, the most promising first, and keep the best placement of buckets."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from lloc_opt.arc_set.solver import order_arcs
from lloc_opt.engines.anneal.stopping import is_running
from lloc_opt.engines.approx.steps import equal_buckets, extension, retraction, tournament
from lloc_opt.engines.base import Engine
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.problem.evaluate import violated_weight
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import break_ties
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run, Stopped
from lloc_opt.runtime.tasks import map_tasks

# With fewer arcs than items a tournament cannot give an order, and more pivots only cost time.
_PIVOTS_ON_SPARSE_DATA = 16
# Pivots that share a cut-off. It is fixed, so that the answer does not depend on the number of threads.
_BATCH = 4


class Candidate(NamedTuple):
    """The order from one pivot, its retraction, and a placement of the buckets that violates `violated`."""

    violated: int
    pivot: int
    order: Ints
    retracted: Net
    bucket_positions: Positions
    # No placement violates less of the pivot's own triplets.
    arc_bound: int

    @property
    def positions(self) -> Positions:
        return extension(equal_buckets(self.order, self.retracted.num_items), self.bucket_positions)


@dataclass(frozen=True)
class Trial:
    """`complete` says that time did not cut it short. `lower_bound` holds for every placement."""

    best: Candidate
    pivots: int
    lower_bound: int
    complete: bool


def try_pivots(net: Net, buckets: int, solver: Engine, run: Run) -> Trial:
    """It returns a placement even if the run is over."""
    ordering = run.share(run.remaining / 2)
    pivots = _pivots(net, buckets)

    def in_time(pivot: int) -> Candidate | None:
        wanted = is_running(ordering) or pivot == pivots[0]
        return _candidate(net, pivot, buckets, ordering) if wanted else None

    candidates = [candidate for candidate in map_tasks(in_time, pivots, run) if candidate]
    complete = ordering.remaining > 0
    candidates.sort(key=lambda candidate: candidate.violated)
    best, solved = _solved(candidates[0], candidates[0].violated, solver, run)
    lower_bound = sum(candidate.arc_bound for candidate in candidates)
    if solved and buckets == net.num_items:
        lower_bound = best.violated
    for first in range(1, len(candidates), _BATCH):
        if not is_running(run):
            break
        solve = partial(_solved, cutoff=best.violated, solver=solver, run=run)
        for found, _ in map_tasks(solve, candidates[first : first + _BATCH], run):
            best = found if found.violated < best.violated else best
    return Trial(best, len(candidates), lower_bound, complete and run.remaining > 0)


def _pivots(net: Net, buckets: int) -> list[int]:
    if net.ordered or buckets == net.num_items:
        return [0]
    busiest = np.argsort(-np.bincount(net.rows[:, 0], minlength=net.num_items), kind="stable").tolist()
    return list(busiest if len(net) >= net.num_items**2 else busiest[:_PIVOTS_ON_SPARSE_DATA])


def _candidate(net: Net, pivot: int, buckets: int, run: Run) -> Candidate:
    """The buckets are evenly spaced for now."""
    order, arc_bound = np.arange(net.num_items), 0
    if not net.ordered:
        found = order_arcs(net.num_items, *tournament(net, pivot), run.share(threads=1), max_nodes=1)
        order, arc_bound = np.append(pivot, found.order[found.order != pivot]), found.lower_bound
    retracted = retraction(net, equal_buckets(order, buckets))
    positions = break_ties(np.arange(buckets))
    return Candidate(_violated(retracted, positions), pivot, order, retracted, positions, arc_bound)


def _solved(candidate: Candidate, cutoff: int, solver: Engine, run: Run) -> tuple[Candidate, bool]:
    """The candidate at its best if that is under `cutoff`, and whether the solver proved as much."""
    retracted = candidate.retracted
    if reason := solver.refusal(retracted):
        raise InputError(f"engine {solver.name} cannot place {retracted.num_items} buckets: {reason}")
    inner = Incumbent(retracted)
    inner.offer(candidate.bucket_positions)
    inner.limit = cutoff - retracted.forced
    if not inner.proved:
        with suppress(Stopped):
            solver.solve(inner, run.share(threads=1))
    # Buckets on one point would violate rows that the retraction counts as satisfied.
    positions = break_ties(inner.positions)
    return candidate._replace(
        violated=_violated(retracted, positions), bucket_positions=positions
    ), inner.proved


def _violated(retracted: Net, positions: Positions) -> int:
    return retracted.forced + violated_weight(retracted.rows, retracted.weights, positions)

"""A lower bound at any size: share out the rows' weights among conflicts, each of which must lose a row."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lloc_opt.cutting.proximal_lp import ProximalLP
from lloc_opt.engines.scheduler import Method
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.net import Net

_BASE_WORK = 70_000_000
_WORK_PER_ROW = 2_500

# The graph of conflicts takes up to 500 bytes a row, and its set-up cannot be interrupted.
_MAX_ROWS = 1_000_000
_SET_UP_SECONDS_PER_ROW = 5e-7

_SEEDS_PER_ROUND = 20_000
_SWEEPS_PER_ROUND = 10
_STALL_ROUNDS = 5
_ARC_PENALTY = 0.02


class CyclePacking(Method):
    """Its work grows with the rows. It goes furthest when the incumbent is already good."""

    engine = "anneal"

    def steps(self) -> Iterator[None]:
        from lloc_opt.arc_set.cycles import CycleFinder
        from lloc_opt.engines.bounds.conflict_graph import conflict_graph
        from lloc_opt.engines.bounds.recording import PackingRecorder

        best, run = self.best, self.run
        if run.remaining < _SET_UP_SECONDS_PER_ROW * min(len(best.net), _MAX_ROWS):
            return
        kept = _densest_part(best.net)
        net = replace(best.net, rows=best.net.rows[kept], weights=best.net.weights[kept])
        graph = conflict_graph(net)
        lost = int(net.weights @ graph.lost)
        recorder = best.proof and PackingRecorder(best.net, kept, lost, best.proof.spool)
        best.raise_bound(lost, recorder)
        run.check()
        # Every conflict has a row that the incumbent violates.
        seeds = graph.seeds[violated_rows(net.rows, best.positions)[graph.seeds[:, 0]]]
        if not len(seeds):
            return
        seeds = np.random.default_rng(run.seed).permutation(seeds)
        batches = np.array_split(seeds, 1 + len(seeds) // _SEEDS_PER_ROUND)
        cycles = CycleFinder(graph.num_nodes, graph.tails, graph.heads, graph.rows)
        lp = ProximalLP(net.weights, _SWEEPS_PER_ROUND)
        # Two searches in a random graph meet after about the root of its size.
        reach = 500 + 4 * len(graph.tails) // graph.num_nodes + 6 * math.isqrt(graph.num_nodes)
        window, bounds = _STALL_ROUNDS * len(batches), [0.0]
        while self.work < _BASE_WORK + _WORK_PER_ROW * len(net):
            cuts = cycles.violated(batches[len(bounds) % len(batches)], lp.values, _ARC_PENALTY, reach, run)
            lp.add(recorder.plain_cycles(cuts) if recorder else cuts)
            bound = lp.improve(run)
            if recorder:
                recorder.note(bound)
            best.raise_bound(lost + bound.value, recorder)
            bounds.append(max(bounds[-1], bound.estimate))
            if len(bounds) > window and bounds[-1] - bounds[-1 - window] <= bounds[-1] / 1000:
                return
            reach = min(reach + reach // (8 * len(batches)), 10 * len(graph.tails))
            self.work, self.bound = cycles.work + lp.work, lost + bounds[-1]
            yield


def _densest_part(net: Net) -> Ints:
    """A bound for some rows holds for all. Those among the first items conflict more than a random sample."""
    if len(net) <= _MAX_ROWS:
        return np.arange(len(net))
    return np.argpartition(net.rows.max(axis=1), _MAX_ROWS)[:_MAX_ROWS]

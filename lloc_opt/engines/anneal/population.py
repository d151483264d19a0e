"""Anneal many placements briefly, then fewer and fewer of the best for longer."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lloc_opt.engines.anneal.chains import Chains
from lloc_opt.engines.anneal.landscape import Sample
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.run import Run
from lloc_opt.runtime.tasks import map_tasks

SWEEPS_PER_EFFORT = 140
_SWEEPS_PER_ITEM = 6
# Fewer sweeps than this are too few to share among several chains.
_SWEEPS_FOR_ONE_CHAIN = 24
# Below this a chain is over before a thread has started.
_WORK_WORTH_A_THREAD = 500_000
_SHARE_OF_FRESH_STARTS = 0.3
_FIRST_SURVIVORS, _LAST_SURVIVORS = 0.5, 0.15


def evolve(best: Incumbent, run: Run, effort: float, attempt: int) -> None:
    if best.net.margin is not None:
        from lloc_opt.engines.anneal.with_margin import anneal_on_lattices

        anneal_on_lattices(best, run, effort, attempt)
        return
    chains = Chains(best.net, best.lower_bound, run)
    budget = effort * min(SWEEPS_PER_EFFORT, _SWEEPS_PER_ITEM * best.net.num_items)
    if effort < 1 and budget <= _SWEEPS_FOR_ONE_CHAIN:
        best.offer(chains.fresh(math.ceil(budget), run.seed % 2**31 + attempt, False).x)
        return
    # Calls that follow each other must not repeat the same chains.
    rng = np.random.default_rng([run.seed, best.violated, round(100 * effort), attempt])
    population = [chains.given(best.positions, rng)]

    def admit(chain: Callable[..., Sample], sweeps: int, tasks: list[tuple[Any, ...]]) -> None:
        worth_threads = sweeps * chains.landscape.sweep_work >= _WORK_WORTH_A_THREAD
        population.extend(map_tasks(lambda task: chain(sweeps, *task), tasks, run, worth_threads))
        population.sort(key=lambda sample: sample.cost)
        if population[0].cost < best.violated:
            best.offer(population[0].x)

    def sweeps_each(share: float, count: int) -> int:
        return max(4, int(budget * share / count))

    # Chains come in pairs, so that two threads are equally busy.
    size = 2 * math.ceil(2 * math.sqrt(effort))
    sweeps = sweeps_each(_SHARE_OF_FRESH_STARTS, size)
    for pair in rng.integers(2**62, size=(size // 2, 2)).tolist():
        admit(chains.fresh, sweeps, [(pair[0], True), (pair[1], False)])
        if best.proved:
            return
        run.check()

    generations = max(2, round(2.5 * effort**0.35))
    for generation in range(generations):
        survivors = _FIRST_SURVIVORS * (_LAST_SURVIVORS / _FIRST_SURVIVORS) ** (generation / generations)
        count = 2 * max(1, round(size * survivors / 2))
        parents = (population[: count // 4] + population)[:count]
        sweeps = sweeps_each((1 - _SHARE_OF_FRESH_STARTS) / generations, count)
        tasks = [(int(rng.integers(2**62)), parent, rng.random(), rng.random()) for parent in parents]
        population.clear()
        admit(chains.reheated, sweeps, tasks)
        if best.proved:
            return
        run.check()

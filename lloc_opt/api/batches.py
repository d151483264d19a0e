"""Solve many instances side by side, under one time limit."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace

from joblib import Parallel, delayed

from lloc_opt.api.solving import solve_in
from lloc_opt.engines.base import Engine
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.orders import Order
from lloc_opt.problem.result import Result
from lloc_opt.problem.weights import Weight
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run


def solve_each(
    instances: Mapping[Hashable, Instance],
    engine: str | Engine,
    order: Order,
    run: Run,
    on_solved: Callable[[int], object] = lambda _: None,
) -> dict[Hashable, Result]:
    """A result for every instance, even after Ctrl-C. `on_solved` is told how many have one so far."""
    results: dict[Hashable, Result] = {}
    waiting = list(instances)
    with run:
        while waiting:
            share = _fair_share(run, len(waiting))
            for name, result in _one_round({name: instances[name] for name in waiting}, engine, order, run):
                results[name] = min(result, results.get(name, result), key=_shortfall)
                on_solved(len(results))
            # Easy instances leave time over. The others start again if that gives them clearly more.
            waiting = [name for name in waiting if results[name].stopped_by == "time_limit"]
            if waiting and _fair_share(run, len(waiting)) <= 1.5 * share:
                break
    if run.stopped_by == "interrupt":  # Also those that were still waiting for their second turn.
        results |= {name: replace(results[name], stopped_by="interrupt") for name in waiting}
    return {name: results[name] for name in instances}


def _one_round(
    instances: Mapping[Hashable, Instance], engine: str | Engine, order: Order, run: Run
) -> Iterator[tuple[Hashable, Result]]:
    num_left = itertools.count(len(instances), -1)

    def solve_one(name: Hashable) -> tuple[Hashable, Result]:
        threads = max(1, run.threads // len(instances))
        phase, started = run.share(_fair_share(run, next(num_left)), threads), run.elapsed
        try:
            result = solve_in(phase, instances[name], engine, order)
        except InputError as error:
            raise InputError(f"group {name!r}: {error}") from None
        return name, replace(result, seconds=run.elapsed - started)

    # Threads share the clock and the interrupt, and the kernels release the GIL.
    parallel = Parallel(run.threads, require="sharedmem", return_as="generator_unordered")
    try:
        yield from parallel(delayed(solve_one)(name) for name in instances)
    except BaseException:
        run.interrupt()
        raise


def _fair_share(run: Run, num_left: int) -> float:
    return run.remaining / math.ceil(num_left / run.threads)


def _shortfall(result: Result) -> tuple[Weight, Weight]:
    return result.violated, -result.lower_bound

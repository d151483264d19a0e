"""Solve many instances side by side, under one time limit."""

import itertools
import math
import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace

from lloc_opt.api.certifying import CertificateFile
from lloc_opt.api.solving import solve_in
from lloc_opt.engines.base import Engine
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.orders import Order
from lloc_opt.problem.result import Result
from lloc_opt.problem.weights import Weight
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run
from lloc_opt.runtime.tasks import map_tasks

# Most small instances are proved in this time. Equal shares that are shorter would prove none.
_SHORTEST_SHARE_SECONDS = 0.02

# What it takes to answer for an instance that gets no time.
_SECONDS_PER_ANSWER = 0.0002

# Smaller solves spend their time in Python, where threads only hinder each other.
_ITEMS_WORTH_THREADS = 10


def solve_each(
    instances: Mapping[Hashable, Instance],
    engine: str | Engine,
    order: Order,
    run: Run,
    on_solved: Callable[[int], object] = lambda _: None,
    certificates: Mapping[Hashable, CertificateFile] | None = None,
) -> dict[Hashable, Result]:
    """A result for every instance, even after Ctrl-C. `on_solved` is told how many have one so far."""
    results: dict[Hashable, Result] = {}
    waiting, caller = list(instances), threading.get_ident()
    worth_threads = any(instance.num_items >= _ITEMS_WORTH_THREADS for instance in instances.values())

    def take_turn(name: Hashable) -> None:
        threads = max(1, run.threads // len(waiting))
        phase, started = run.share(_fair_share(run, next(num_left)), threads), run.elapsed
        try:
            result = solve_in(
                phase, instances[name], engine, order, certificates[name] if certificates else None
            )
        except InputError as error:
            raise InputError(f"group {name!r}: {error}") from None
        result = replace(result, seconds=run.elapsed - started)
        results[name] = min(result, results.get(name, result), key=_shortfall)
        if threading.get_ident() == caller:
            run.call_back(on_solved, len(results))

    with run:
        while waiting:
            share, num_left = _fair_share(run, len(waiting)), itertools.count(len(waiting), -1)
            map_tasks(take_turn, waiting, run, worth_threads)
            # Easy instances leave time over. The others start again if that gives them clearly more.
            waiting = [name for name in waiting if results[name].stopped_by == "time_limit"]
            if waiting and _fair_share(run, len(waiting)) <= 1.5 * share:
                break
    if run.stopped_by == "interrupt":  # Also those that were still waiting for their second turn.
        results |= {name: replace(results[name], stopped_by="interrupt") for name in waiting}
    return {name: results[name] for name in instances}


def _fair_share(run: Run, num_left: int) -> float:
    spare = max(0.0, run.remaining - num_left * _SECONDS_PER_ANSWER)
    return min(spare, max(spare / math.ceil(num_left / run.threads), _SHORTEST_SHARE_SECONDS))


def _shortfall(result: Result) -> tuple[Weight, Weight]:
    return result.violated, -result.lower_bound

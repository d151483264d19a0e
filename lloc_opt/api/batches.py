"""Solve many instances side by side, under one time limit."""

import itertools
import math
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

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

# The rest is for the way there and back.
_SHARE_ON_A_CLUSTER = 0.9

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
    caller, files = threading.get_ident(), certificates or {}
    worth_threads = any(instance.num_items >= _ITEMS_WORTH_THREADS for instance in instances.values())

    def keep(name: Hashable, result: Result) -> None:
        results[name] = min(result, results.get(name, result), key=_shortfall)
        if threading.get_ident() == caller:
            run.call_back(on_solved, len(results))

    def is_open(name: Hashable) -> bool:
        return name not in results or results[name].stopped_by == "time_limit"

    def rounds(names: list[Hashable], workers: Callable[[], int]) -> Iterator[tuple[list[Hashable], float]]:
        """Easy instances leave time over. The others start again if that gives them clearly more."""
        last_share = -1.0
        while names and (share := _fair_share(run, len(names), workers())) > 1.5 * last_share:
            yield names, share
            names = [name for name in names if name in results and is_open(name)]
            last_share = share

    def take_turn(num_names: int, num_left: Iterator[int], name: Hashable) -> None:
        phase = run.share(_fair_share(run, next(num_left), run.threads), max(1, run.threads // num_names))
        keep(name, _solve_one(name, instances[name], engine, order, files.get(name), phase))

    def on_cluster() -> None:
        from lloc_opt.runtime.cluster import as_finished, num_workers

        for names, share in rounds(list(instances), partial(num_workers, run)):
            solve = partial(_solve_far_away, engine, order, _SHARE_ON_A_CLUSTER * share, bool(files))
            for name, result, proof in as_finished(solve, [(name, instances[name]) for name in names], run):
                unwritten = files[name].copy(proof, result) if proof else []
                keep(name, replace(result, notes=(*result.notes, *unwritten)))

    with run:
        if run.cluster:
            with run.outliving_the_cluster():
                on_cluster()
        left = [name for name in instances if (name not in results if run.cluster else is_open(name))]
        for names, _ in rounds(left, lambda: run.threads):
            turn = partial(take_turn, len(names), itertools.count(len(names), -1))
            map_tasks(turn, names, run, worth_threads)
    if run.stopped_by == "interrupt":  # Also those that were still waiting for their second turn.
        results |= {name: replace(results[name], stopped_by="interrupt") for name in results if is_open(name)}
    return {name: results[name] for name in instances}


def _solve_one(
    name: Hashable,
    instance: Instance,
    engine: str | Engine,
    order: Order,
    file: CertificateFile | None,
    run: Run,
) -> Result:
    started = run.elapsed
    try:
        result = solve_in(run, instance, engine, order, file)
    except InputError as error:
        raise InputError(f"group {name!r}: {error}") from None
    return replace(result, seconds=run.elapsed - started)


def _solve_far_away(
    engine: str | Engine,
    order: Order,
    seconds: float,
    certify: bool,
    task: tuple[Hashable, Instance],
    run: Run,
) -> tuple[Hashable, Result, bytes | None]:
    """A worker may share no disk with us, so it sends the certificate back."""
    name, instance = task
    with TemporaryDirectory() as folder:
        path = Path(folder, "proof")
        file = CertificateFile(path, None, instance, run) if certify else None
        result = _solve_one(name, instance, engine, order, file, run.share(seconds))
        return name, file.hand_over(result) if file else result, path.read_bytes() if path.exists() else None


def _fair_share(run: Run, num_left: int, workers: int) -> float:
    spare = max(0.0, run.remaining - num_left * _SECONDS_PER_ANSWER)
    return min(spare, max(spare / math.ceil(num_left / workers), _SHORTEST_SHARE_SECONDS))


def _shortfall(result: Result) -> tuple[Weight, Weight]:
    return result.violated, -result.lower_bound

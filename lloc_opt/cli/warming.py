"""Small problems that between them run every kernel. Other processes solve them to fill the cache."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, cast

import numpy as np

import lloc_opt
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net
from lloc_opt.runtime import jit
from lloc_opt.runtime.file_lock import CAN_TAKE_TURNS
from lloc_opt.runtime.run import Run
from lloc_opt.runtime.tasks import map_tasks
from lloc_opt.runtime.worker import call_in_worker

_SECONDS_FOR_A_HARD_ONE = 2.0


def _noisy(num_items: int, num_rows: int | None = None, quadruples: bool = False) -> Instance:
    return lloc_opt.generate("gauss", num_items, num_rows, quadruples=quadruples)[0]


def _solve(*size: Any, **options: Any) -> None:
    lloc_opt.solve(_noisy(*size), time_limit=_SECONDS_FOR_A_HARD_ONE, threads=1, **options)


def _packing() -> None:
    """Straight to the slowest kernel to compile, which a solve reaches only after several others."""
    from lloc_opt.engines.search.triplets.packing import Packer

    Packer(np.zeros((4, 4, 4), np.int64)).bounds(np.arange(4)[None], 1)


def _sweeps() -> None:
    from lloc_opt.engines.anneal.engine import anneal

    instance = _noisy(8)
    anneal(Incumbent(Net.from_rows(instance.num_items, instance.rows, instance.weights)), Run())


def _one_order() -> None:
    """Straight to the kernels of the gap problem."""
    _solve(8, 150, True, order="natural", engine=lloc_opt.Search(warm_start=False))


def _centre() -> None:
    from lloc_opt.geometry.centre import central_point
    from lloc_opt.geometry.greedy import greedy_point

    greedy_point(np.array([[2, 0, 1, 1]]), np.ones(1, np.int64), 3)
    central_point(np.array([[0, 1, 0, 2]]), np.arange(3))


def _arc_sets() -> None:
    for size, density in ((8, 1), (40, 1), (150, 0.04)):
        rng = np.random.default_rng(0)
        matrix = rng.integers(1, 9, (size, size)) * (rng.random((size, size)) < density)
        lloc_opt.feedback_arc_set(matrix, _SECONDS_FOR_A_HARD_ONE)


def _studies() -> None:
    from lloc_opt import studies

    studies.embed(_noisy(5), dimension=2)
    studies.exact_ranges([0, 1, 3, 7])


def _check() -> None:
    lloc_opt.check(_noisy(12, 60))


def _margin() -> None:
    _solve(9, engine=lloc_opt.Milp(margin=0.1))


def _certificates() -> None:
    from lloc_opt.engines.scheduler import take_turns
    from lloc_opt.engines.search.all_orders.method import TreeOverAllOrders

    class TreeAlone(lloc_opt.Search):
        """Beside other methods, it would depend on the machine's speed whether the tree closes a leaf."""

        def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
            return take_turns([TreeOverAllOrders(best, run)], best, run)

    jobs: list[tuple[Instance, Any]] = [
        (_noisy(8), "search"),
        (_noisy(20), "search"),
        (_noisy(8), TreeAlone()),
        (_noisy(8, 150, True), "search"),
        (_noisy(8, 60), "maxsat"),
        (_noisy(70, 3000), "search"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for instance, engine in jobs:
            path = os.path.join(folder, "proof")
            lloc_opt.solve(
                instance, engine=engine, time_limit=_SECONDS_FOR_A_HARD_ONE, threads=1, certificate=path
            )
            lloc_opt.verify(instance, path)


def _report() -> None:
    lloc_opt.report(_noisy(6), replicates=20, threads=1)


# The longest first, so that the cores finish together.
JOBS: dict[str, Callable[[], None]] = {
    "quadruples": partial(_solve, 8, 150, True),
    "packing": _packing,
    "arc sets": _arc_sets,
    "many items": partial(_solve, 70, 3000),
    "margin": _margin,
    "dense": partial(_solve, 20),
    "known order": partial(_solve, 8, order="natural"),
    "annealing": partial(_solve, 300, 6000, engine="anneal"),
    "certificates": _certificates,
    "one order": _one_order,
    "sweeps": _sweeps,
    "centre": _centre,
    "check": _check,
    "report": _report,
    "studies": _studies,
}


def jobs_for_a_solve(instance: Instance, is_ordered: bool) -> list[str]:
    """What a solve that is too long for plain Python needs after annealing, the longest first."""
    from lloc_opt.engines.search.limits import MAX_FREE_ITEMS

    if is_ordered:
        return ["one order"]
    if (instance.rows[:, 0] != instance.rows[:, 2]).any():
        return ["quadruples", "one order"]
    return ["packing", "one order"] if instance.num_items <= MAX_FREE_ITEMS else []


def jobs_for_a_report() -> list[str]:
    """Even the smallest report anneals for too long for plain Python."""
    from lloc_opt.engines.anneal.sweeps import sweep

    return [] if cast(jit.Kernel, sweep).is_cached else ["sweeps"]


def compile_all(names: Sequence[str], run: Run) -> list[str]:
    """Do these jobs, one process to each of the run's threads. Returns the failures to save code."""
    failures = map_tasks(lambda name: call_in_worker(partial(_do, name), run), names, run, CAN_TAKE_TURNS)
    return [failure for failure in failures if failure]


def _do(name: str) -> str | None:
    from lloc_opt.runtime import kernel_cache

    with jit.running_as("compiled"):
        JOBS[name]()
    return kernel_cache.failure


@contextmanager
def compiling_ahead(names: Sequence[str]) -> Iterator[None]:
    """Compile what this process will need next, while it compiles what it needs now."""
    with ExitStack() as stack:
        with suppress(OSError):
            for place, name in enumerate(names if CAN_TAKE_TURNS else ()):
                from multiprocessing import get_context

                # A fork has the libraries loaded already, which saves a second.
                context: Any = get_context("fork" if sys.platform == "linux" else "spawn")
                process = context.Process(target=_do_quietly, args=(name, 19 if place else 0))
                process.start()
                stack.callback(process.join)
                stack.callback(process.kill)
        yield


def _do_quietly(name: str, niceness: int) -> None:
    """Whatever is left undone, the command does when it gets there."""
    with suppress(BaseException), open(os.devnull, "w") as sys.stderr:
        os.nice(niceness)
        _do(name)

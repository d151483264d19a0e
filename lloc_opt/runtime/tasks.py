"""Run independent tasks on the threads of a run. The kernels and HiGHS release the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar

from lloc_opt.runtime.run import Run, Stopped

Task = TypeVar("Task")
Key = TypeVar("Key", bound=Hashable)
Outcome = TypeVar("Outcome")

_POLL_SECONDS = 0.05
_MAX_THREADS = 4096
_MOST_TASKS_AT_ONCE = 25


def map_tasks(
    function: Callable[[Task], Outcome], tasks: Sequence[Task], run: Run, worth_threads: bool = True
) -> list[Outcome]:
    """The outcomes in the order of the tasks. No task is still running when this returns or raises.

    Once a task raises, no other starts. An error other than `Stopped` also ends the run, and so those that
    have started. The calling thread takes tasks too, so a task may map tasks of its own.
    """
    num_helpers = min(run.threads, len(tasks)) - 1 if worth_threads else 0
    if num_helpers < 1:
        return [function(task) for task in tasks]
    outcomes: list[Any] = [None] * len(tasks)
    errors: list[BaseException] = []
    waiting = iter(range(len(tasks)))

    def work() -> None:
        try:
            for place in waiting:
                outcomes[place] = function(tasks[place])
        except BaseException as error:
            fail(error)

    def fail(error: BaseException) -> None:
        errors.append(error)
        deque(waiting, maxlen=0)
        if not isinstance(error, Stopped):
            run.interrupt()

    helpers = [_pool(os.getpid()).submit(work) for _ in range(num_helpers)]
    work()
    for helper in helpers:
        helper.cancel()  # One that has not woken yet is not worth waiting for.
        while not helper.done():
            try:
                with suppress(TimeoutError):
                    helper.result(_POLL_SECONDS)
                    break
                run.check()  # Progress is reported from this thread only.
            except BaseException as error:
                if not isinstance(error, Stopped):
                    fail(error)
    if errors:
        raise min(errors, key=lambda error: isinstance(error, Stopped))
    return outcomes


def map_in_time(
    function: Callable[[Key, Run], Outcome],
    tasks: Sequence[Key],
    run: Run,
    worth_threads: bool = True,
    on_done: Callable[[int], object] | None = None,
) -> dict[Key, Outcome]:
    """The outcomes of those tasks that end before the run does, in the order of the tasks.

    Each task is given a run of one thread, on the cluster if the run has one.
    `on_done` is called with 1, 2, 3, ... from the calling thread.
    """
    outcomes: dict[Key, Outcome] = {}
    caller, told = threading.get_ident(), 0

    def tell() -> None:
        nonlocal told
        while on_done and told < len(outcomes) and threading.get_ident() == caller:
            told += 1
            run.call_back(on_done, told)

    def attempt(task: Key) -> None:
        run.check()
        outcome = function(task, run.share(threads=1))
        run.check()  # A task that was cut short may return all the same.
        outcomes[task] = outcome
        tell()

    if run.cluster:
        from lloc_opt.runtime.cluster import as_finished, num_workers

        with run.outliving_the_cluster():
            size = min(_MOST_TASKS_AT_ONCE, 1 + len(tasks) // (4 * num_workers(run)))
            batches = (tasks[first : first + size] for first in range(0, len(tasks), size))
            for finished in as_finished(partial(map_in_time, function), batches, run):
                outcomes |= finished
                tell()
    with suppress(Stopped):
        map_tasks(attempt, [task for task in tasks if task not in outcomes], run, worth_threads)
    tell()
    return {task: outcomes[task] for task in tasks if task in outcomes}


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Threads start on demand and are kept. A forked child has none of its parent's, so it gets its own."""
    return ThreadPoolExecutor(_MAX_THREADS, "lloc")

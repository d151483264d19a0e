"""Run independent tasks on the threads of a run."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from lloc_opt.runtime.run import Run, Stopped

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def map_tasks(
    function: Callable[[Task], Outcome], tasks: Sequence[Task], run: Run, worth_threads: bool = True
) -> list[Outcome]:
    """The outcomes in the order of the tasks. No task is still running when this returns or raises."""
    if run.threads == 1 or len(tasks) < 2 or not worth_threads:
        return [function(task) for task in tasks]
    from concurrent.futures import ThreadPoolExecutor, wait

    with ThreadPoolExecutor(min(run.threads, len(tasks))) as pool:
        futures = [pool.submit(function, task) for task in tasks]
        try:
            # Progress is reported from this thread only.
            while wait(futures, timeout=0.05).not_done:
                with suppress(Stopped):
                    run.check()
        except BaseException:
            run.interrupt()
            raise
        return [future.result() for future in futures]

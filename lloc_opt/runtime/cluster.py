"""Hand tasks to joblib, which runs them on the threads of a run or on the workers of a Dask cluster."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import takewhile
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from lloc_opt.runtime import clock
from lloc_opt.runtime.connection import Call, installation
from lloc_opt.runtime.errors import ClusterError, InputError, SolverError
from lloc_opt.runtime.run import Run, Stopped

with clock.paused():
    from joblib import Parallel, delayed
    from joblib.parallel import ParallelBackendBase

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_POLL_SECONDS = 0.05
_SECONDS_BETWEEN_PINGS, _LONGEST_SILENCE_SECONDS = 2, 30


def num_workers(run: Run) -> int:
    """How many tasks can run at once. A cluster that has no worker yet is waited for."""
    if run.cluster is None:
        return run.threads
    answer, began = Call(run.cluster.nthreads), time.monotonic()
    while not answer.done.wait(_POLL_SECONDS):
        if not run.remaining or time.monotonic() > began + _LONGEST_SILENCE_SECONDS:
            raise ClusterError("the scheduler does not answer")
    try:
        return max(1, sum(answer.result(0).values()))
    except Exception as error:
        raise ClusterError(error) from None


def as_finished(
    function: Callable[[Task, Run], Outcome], tasks: Iterable[Task], run: Run
) -> Iterator[Outcome]:
    """The outcomes as they come. A task is drawn, from any thread, only shortly before it is needed.

    Each is given a run of one thread. Once the run is over, no task starts, and those on a cluster are
    waited for only a moment and then cancelled. Dask repeats the task of a worker that is lost.
    """
    endings: SimpleQueue[tuple[Outcome] | BaseException | None] = SimpleQueue()
    one, grace, is_wanted = run.share(threads=1), run.with_grace(), [True]
    workers, next_ping = num_workers(run), time.monotonic() + _SECONDS_BETWEEN_PINGS
    dask = _Dask(run.cluster) if run.cluster else None
    function = partial(_until_cancelled, installation(), function) if dask else function
    parallel = Parallel(
        max(2, workers) if run.cluster else workers,  # With one job, joblib would do the work itself.
        dask or "threading",
        return_as="generator_unordered",
        pre_dispatch=workers + 1,
        batch_size=1,
    )

    def serve() -> None:
        try:
            in_time = takewhile(lambda _: is_wanted and run.remaining, tasks)
            for outcome in parallel(delayed(function)(task, one) for task in in_time):
                endings.put((outcome,))
            endings.put(None)
        except BaseException as error:
            endings.put(error)

    threading.Thread(target=serve, daemon=True).start()
    try:
        while not run.cluster or grace.remaining:
            with suppress(Stopped):
                run.check()
            with suppress(Empty):
                if (ending := endings.get(timeout=_POLL_SECONDS)) is None:
                    return
                if isinstance(ending, BaseException):
                    is_ours = not run.cluster or isinstance(ending, InputError | SolverError)
                    raise ending if is_ours else ClusterError(ending)
                yield ending[0]
            if run.cluster and run.cluster.status != "running":
                raise ClusterError("the scheduler is gone")
            if run.cluster and run.remaining and time.monotonic() > next_ping:
                num_workers(run)
                next_ping = time.monotonic() + _SECONDS_BETWEEN_PINGS
    finally:
        is_wanted.clear()
        if dask and dask.futures:
            Call(partial(dask.client.cancel, list(dask.futures)))


def _until_cancelled(sender: int, function: Callable[[Task, Run], Outcome], task: Task, run: Run) -> Outcome:
    """Dask only marks a running task whose client has cancelled it, or is gone."""
    from distributed import get_worker

    if sender != installation():
        raise ClusterError("a worker has another version of lloc-opt")
    worker, ended = get_worker(), threading.Event()
    state = worker.state.tasks[worker.get_current_task()]

    def watch() -> None:
        while not ended.wait(_POLL_SECONDS):
            if state.state == "cancelled" or worker.status.name.startswith("clos"):
                run.interrupt()

    threading.Thread(target=watch, daemon=True).start()
    try:
        return function(task, run)
    finally:
        ended.set()


class _Dask(ParallelBackendBase):
    """joblib's own backend leaves large arguments on one worker, where they are lost with it."""

    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__(nesting_level=0)
        self.client, self.futures = client, set[Any]()

    def effective_n_jobs(self, n_jobs: int) -> int:
        return n_jobs

    def submit(self, func: Any, callback: Any = None) -> Any:
        self.futures.add(future := self.client.submit(func, pure=False))
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        self.futures.discard(future)
        return future.result()

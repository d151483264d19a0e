"""Hand tasks to joblib, which runs them on the threads of a run or on the workers of a Dask cluster."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from joblib import Parallel, delayed
from joblib.parallel import ParallelBackendBase

from lloc_opt.runtime.errors import ClusterError, InputError, SolverError
from lloc_opt.runtime.run import Run, Stopped

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_POLL_SECONDS = 0.05
_SECONDS_TO_CONNECT = 5


def connect(address: str) -> Any:
    """A client, which the caller must close."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a Dask address needs Dask: pip install 'lloc-opt[dask]'") from None
    if not isinstance(address, str) or not address:
        raise InputError(f"dask must be the address of a scheduler, as tcp://HOST:8786, not {address!r}")
    try:
        return Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def num_workers(run: Run) -> int:
    """How many tasks can run at once. A cluster that has no worker yet is waited for."""
    if run.cluster is None:
        return run.threads
    try:
        return max(1, sum(run.cluster.nthreads().values()))
    except Exception as error:
        raise ClusterError(error) from None


def as_finished(
    function: Callable[[Task, Run], Outcome], tasks: Iterable[Task], run: Run
) -> Iterator[Outcome]:
    """The outcomes as they come. A task is drawn, from any thread, only shortly before it is needed.

    Each is given a run of one thread. Once the run is over, no task starts, and those on a cluster are
    waited for only a moment. Dask repeats the task of a worker that is lost.
    """
    endings: SimpleQueue[tuple[Outcome] | BaseException | None] = SimpleQueue()
    one, grace, is_wanted = run.share(threads=1), run.with_grace(), [True]
    workers = num_workers(run)
    parallel = Parallel(
        max(2, workers) if run.cluster else workers,  # With one job, joblib would do the work itself.
        _Dask(run.cluster) if run.cluster else "threading",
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
    finally:
        is_wanted.clear()


class _Dask(ParallelBackendBase):
    """joblib's own backend leaves large arguments on one worker, where they are lost with it."""

    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__(nesting_level=0)
        self._client = client

    def effective_n_jobs(self, n_jobs: int) -> int:
        return n_jobs

    def submit(self, func: Any, callback: Any = None) -> Any:
        future = self._client.submit(func, pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        return future.result()

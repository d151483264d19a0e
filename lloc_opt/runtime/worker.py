"""Make a call in another process, which can be ended at any moment.

Neither Pyomo nor its solvers stop on time or on Ctrl-C, and Pyomo redirects the output of the whole process.
A process pool would not do: it cannot end a solver's executable, and it leaks when a worker is killed.
"""

import atexit
import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Run

Value = TypeVar("Value")

_POLL_SECONDS = 0.05


class _Worker:
    def __init__(self) -> None:
        self._folder = tempfile.mkdtemp(prefix="lloc-")  # A solver that is ended leaves its model files.
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self._folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "TMPDIR": self._folder},
            start_new_session=True,
        )

    def exchange(self, function: Callable[[], Any]) -> tuple[Any, Exception | None]:
        try:
            pickle.dump(function, self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise SolverError("the solver's process crashed or ran out of memory") from None

    def end(self) -> None:
        with suppress(OSError), self.process:
            _kill_with_children(self.process.pid)
        shutil.rmtree(self._folder, ignore_errors=True)


# Starting a worker takes a second, so each is kept for the next call. A forked child must start its own.
_idle_workers: dict[int, list[_Worker]] = {}


def call_in_worker(function: Callable[[], Value], run: Run) -> Value:
    """The function's value, or `Stopped` as soon as the run is over."""
    run.check()
    idle = _idle_workers.setdefault(os.getpid(), [])
    try:
        worker = idle.pop()
    except IndexError:
        worker = _Worker()
    with ThreadPoolExecutor(1) as thread:
        try:
            reply = thread.submit(worker.exchange, function)
            while not wait([reply], _POLL_SECONDS).done:
                run.check()
            value, error = reply.result()
        except BaseException:
            worker.end()
            raise
    idle.append(worker)
    if error is not None:
        raise error
    return value


@atexit.register
def _end_idle_workers() -> None:
    for worker in _idle_workers.pop(os.getpid(), []):
        worker.end()


def _kill_with_children(pid: int) -> None:
    if sys.platform == "win32":
        os.kill(pid, signal.SIGTERM)
    else:
        os.killpg(pid, signal.SIGKILL)


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Solvers print.
    requests: queue.SimpleQueue[Callable[[], Any]] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:  # The parent is gone.
            shutil.rmtree(sys.argv[1], ignore_errors=True)
            _kill_with_children(os.getpid())

    threading.Thread(target=listen, daemon=True).start()
    reply: tuple[Any, Exception | None]
    while True:
        try:
            reply = requests.get()(), None
        except Exception as error:
            reply = None, error
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    _serve()

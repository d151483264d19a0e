"""The clock, the interrupt and the progress reports of one call."""

import math
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from types import FrameType
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from lloc_opt.runtime import clock
from lloc_opt.runtime.connection import connect, disconnect
from lloc_opt.runtime.errors import ClusterError, InputError

StopReason = Literal["time_limit", "interrupt", "out_of_reach"]

_GRACE_SECONDS = 0.3
_SECONDS_BETWEEN_REPORTS = 0.1


class Progress(NamedTuple):
    seconds: float
    best: int | Fraction
    bound: int | Fraction


class Stopped(Exception):
    """The run is over. It unwinds an engine, which has left whatever it found in its incumbent."""


@dataclass
class _Shared:
    """What all phases of a run have in common."""

    deadline: float
    grace_ends: float = math.inf
    interrupted: bool = False
    next_report: float = 0.0
    cluster_failure: str | None = None


class Run:
    """Engines call `check` at least every few tenths of a second. `threads=None` means all cores.

    A public call does its work inside `with Run(...) as run`. There Ctrl-C raises nothing and ends the run
    instead. So does SIGTERM, if the program has given it a handler that raises `KeyboardInterrupt`.
    """

    def __init__(
        self,
        time_limit: float | None = None,
        seed: int = 0,
        on_progress: Callable[[Progress], object] | None = None,
        threads: int | None = 1,
        dask: str | None = None,
    ) -> None:
        if time_limit is not None and not (
            isinstance(time_limit, float | int | np.number) and time_limit >= 0
        ):
            raise InputError(f"the time limit must be a number of seconds, 0 or more, not {time_limit!r}")
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"the seed must be a whole number, 0 or more, not {seed!r}")
        if threads is not None and not (isinstance(threads, int | np.integer) and threads >= 1):
            raise InputError(f"threads must be a whole number, 1 or more, not {threads!r}")
        self.seed = int(seed)
        self.threads = available_cores() if threads is None else int(threads)
        # Whoever holds the incumbent sets this to a function that returns (best, bound).
        self.standing: Callable[[], tuple[int | Fraction, int | Fraction]] | None = None
        self._client: Any = None
        self._on_progress, self._dask = on_progress, dask
        self._start = clock.now()
        self._deadline = math.inf if time_limit is None else self._start + float(time_limit)
        self._shared = _Shared(self._deadline)
        self._has_grace = False
        self._thread = threading.get_ident()

    @property
    def elapsed(self) -> float:
        return clock.now() - self._start

    @property
    def remaining(self) -> float:
        """Seconds left, which may be infinite."""
        now, shared = clock.now(), self._shared
        if not self._has_grace:
            return 0.0 if shared.interrupted else max(0.0, self._deadline - now)
        # The grace starts when it is first needed, however late an engine has returned.
        if shared.interrupted or now >= shared.deadline:
            shared.grace_ends = min(shared.grace_ends, now + _GRACE_SECONDS)
            ends = shared.grace_ends
        else:
            ends = shared.deadline + _GRACE_SECONDS
        return max(0.0, min(self._deadline, ends) - now)

    @property
    def stopped_by(self) -> StopReason | None:
        if self.remaining:
            return None
        return "interrupt" if self._shared.interrupted else "time_limit"

    @property
    def cluster(self) -> Any:
        """A client of the `dask` scheduler, if one was given and has not failed."""
        return None if self._shared.cluster_failure else self._client

    @contextmanager
    def outliving_the_cluster(self) -> Iterator[None]:
        """If the cluster fails, the block ends, and all phases go on without it."""
        try:
            yield
        except ClusterError as error:
            self._shared.cluster_failure = f"The work went on without the cluster: {error}."

    @property
    def notes(self) -> list[str]:
        return [self._shared.cluster_failure] if self._shared.cluster_failure else []

    def interrupt(self) -> None:
        self._shared.interrupted = True

    def check(self) -> None:
        """Report progress if it is due, and raise `Stopped` if the run is over."""
        if self._on_progress and self.elapsed >= self._shared.next_report:
            self.report()
        if not self.remaining:
            raise Stopped

    def report(self) -> None:
        if self._on_progress and self.standing and threading.get_ident() == self._thread:
            self._shared.next_report = self.elapsed + _SECONDS_BETWEEN_REPORTS
            self.call_back(self._on_progress, Progress(self.elapsed, *self.standing()))

    def call_back(self, callback: Callable[..., object], *arguments: Any) -> None:
        """Call a user's function, which may end the run by raising `KeyboardInterrupt`."""
        try:
            callback(*arguments)
        except KeyboardInterrupt:
            self.interrupt()

    def share(self, seconds: float = math.inf, threads: int | None = None) -> Self:
        """A run for one phase: it ends after `seconds` or with this one, and shares its interrupt."""
        phase = object.__new__(type(self))
        vars(phase).update(vars(self))
        phase._deadline = min(self._deadline, clock.now() + seconds) if seconds > 0 else -math.inf
        phase.threads, phase._dask = threads or self.threads, None
        return phase

    def with_grace(self) -> Self:
        """A run for finishing an answer. It outlasts the whole run by a moment that all phases share."""
        phase = self.share()
        if self._deadline > -math.inf:  # A phase that was given no time has nothing to finish.
            phase._deadline, phase._has_grace = math.inf, True
        return phase

    def without_limit(self) -> Self:
        """A run for short work that neither the time limit nor Ctrl-C is to cut short."""
        phase = self.share()
        phase._deadline, phase._shared, phase._on_progress = math.inf, _Shared(math.inf), None
        return phase

    def __reduce__(self) -> tuple[Any, ...]:
        """Sent to a worker, it is a run of one thread with the time that is left."""
        return Run, (self.remaining, self.seed)

    def __enter__(self) -> Self:
        if self._dask is not None:
            self._client = connect(self._dask, self.remaining)
        if threading.current_thread() is threading.main_thread():
            if not _entered:
                for number in (signal.SIGINT, signal.SIGTERM):
                    if callable(handler := signal.getsignal(number)):
                        _replaced_handlers[number] = signal.signal(number, partial(_on_signal, handler))
            elif _entered[-1]._shared.interrupted:
                self.interrupt()
            _entered.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        if self._dask is not None:
            disconnect(self._client)
        if self in _entered:
            _entered.remove(self)
            while _replaced_handlers and not _entered:
                signal.signal(*_replaced_handlers.popitem())


# The runs that the main thread is in, from the outermost.
_entered: list[Run] = []
_replaced_handlers: dict[int, Any] = {}


def _on_signal(handler: Callable[..., object], number: int, frame: FrameType | None) -> None:
    try:
        handler(number, frame)
    except KeyboardInterrupt:
        if not _entered:
            raise
        for run in _entered:
            run.interrupt()


def available_cores() -> int:
    """Those that this process may use, which on a cluster are fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

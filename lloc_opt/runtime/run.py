"""The clock, the interrupt and the progress reports of one call."""

import copy
import math
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from types import TracebackType
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from lloc_opt.runtime.errors import InputError

StopReason = Literal["time_limit", "interrupt", "out_of_reach"]

_SECONDS_BETWEEN_REPORTS = 0.1


class Progress(NamedTuple):
    seconds: float
    best: int | Fraction
    bound: int | Fraction


class Stopped(Exception):
    """Unwinds an engine when its time is up. Whatever it found is in its incumbent."""


@dataclass
class _Shared:
    interrupted: bool = False
    next_report: float = 0.0


class Run:
    """Engines call `check` at least every few tenths of a second.

    As a context manager, a run turns Ctrl-C into a request to stop and ends the block at `Stopped`.
    """

    def __init__(
        self,
        time_limit: float | None = None,
        seed: int = 0,
        on_progress: Callable[[Progress], object] | None = None,
        threads: int = 1,
    ) -> None:
        if time_limit is not None and not (
            isinstance(time_limit, float | int | np.number) and time_limit >= 0
        ):
            raise InputError(f"the time limit must be a number of seconds, 0 or more, not {time_limit!r}")
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"the seed must be a whole number, 0 or more, not {seed!r}")
        if not isinstance(threads, int | np.integer) or threads < 1:
            raise InputError(f"threads must be a whole number, 1 or more, not {threads!r}")
        self.seed = int(seed)
        self.threads = int(threads)
        # Whoever holds the incumbent sets this to a function that returns (best, bound).
        self.standing: Callable[[], tuple[int | Fraction, int | Fraction]] | None = None
        self._on_progress = on_progress
        self._start = time.monotonic()
        self._deadline = math.inf if time_limit is None else self._start + float(time_limit)
        self._shared = _Shared()
        self._thread = threading.current_thread()
        self._previous_handler: Any = None

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    @property
    def remaining(self) -> float:
        """Seconds left, which may be infinite."""
        return 0.0 if self._shared.interrupted else max(0.0, self._deadline - time.monotonic())

    @property
    def stopped_by(self) -> StopReason | None:
        if self._shared.interrupted:
            return "interrupt"
        return None if self.remaining else "time_limit"

    def interrupt(self) -> None:
        self._shared.interrupted = True

    def check(self) -> None:
        """Report progress if it is due, and raise `Stopped` if the run is over."""
        if self._on_progress and self.elapsed >= self._shared.next_report:
            self.report()
        if not self.remaining:
            raise Stopped

    def report(self) -> None:
        if self._on_progress and self.standing and threading.current_thread() is self._thread:
            self._shared.next_report = self.elapsed + _SECONDS_BETWEEN_REPORTS
            self._on_progress(Progress(self.elapsed, *self.standing()))

    def share(self, seconds: float = math.inf, threads: int | None = None) -> Self:
        """A run for one phase: it ends after `seconds` or with this one, and shares its interrupt."""
        phase = copy.copy(self)
        phase._deadline = min(self._deadline, time.monotonic() + seconds)
        phase.threads = threads or self.threads
        phase._previous_handler = None
        return phase

    def __enter__(self) -> Self:
        in_main_thread = threading.current_thread() is threading.main_thread()
        if in_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            self._previous_handler = signal.signal(signal.SIGINT, lambda *_: self.interrupt())
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> bool:
        if self._previous_handler is not None:
            signal.signal(signal.SIGINT, self._previous_handler)
            self._previous_handler = None
        if isinstance(error, KeyboardInterrupt):
            self.interrupt()
        return isinstance(error, Stopped | KeyboardInterrupt)

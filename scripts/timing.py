"""Time a call once everything that it needs is loaded."""

import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from numba.core import event

# Short runs are noisy, so a call is repeated until it has used this much.
_REPEAT_SECONDS = 0.1
_MOST_COLD_RUNS = 3

Clock = Callable[[], float]


class Timed(NamedTuple):
    answer: Any
    seconds: float


def timed(call: Callable[[], Any], clock: Clock = time.perf_counter) -> Timed:
    start = clock()
    answer = call()
    return Timed(answer, clock() - start)


def warm_runs(call: Callable[[], Any], repeats: int = 3, clock: Clock = time.perf_counter) -> list[Timed]:
    """Up to `repeats` runs. One that imported a module, or loaded or compiled a kernel, is not counted."""
    runs: list[Timed] = []
    num_cold = 0
    while len(runs) < repeats and sum(run.seconds for run in runs) < _REPEAT_SECONDS:
        num_modules = len(sys.modules)
        with event.install_recorder("numba:compiler_lock") as loading:
            run = timed(call, clock)
        if (loading.buffer or len(sys.modules) > num_modules) and num_cold < _MOST_COLD_RUNS:
            num_cold += 1
        else:
            runs.append(run)
    return runs


def fastest(call: Callable[[], Any], repeats: int = 3, clock: Clock = time.perf_counter) -> Timed:
    return min(warm_runs(call, repeats, clock), key=lambda run: run.seconds)

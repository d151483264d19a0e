"""Stop each long call by its time limit and by a real Ctrl-C, and check what it returns."""

import os
import signal
import threading
import time
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from cases import generated

import lloc_opt
from tables.calls import SCRATCH
from tables.graphs import sparse, tournament
from tables.remote import remote
from tables.settings import Rows, Settings, require

_PATIENCE_SECONDS = 120


def _noisy(size: int, num_rows: int | None = None, noise: float = 0.4, **shape: bool) -> Any:
    return partial(generated, "flip", size, 0, num_rows=num_rows, noise=noise, **shape)


CASES = {
    "auto": _noisy(30),
    "auto, 300 items": _noisy(300, 100_000),
    "search": _noisy(40),
    "search, known order": _noisy(200, 40_000, ordered=True),
    "search, quadruples": _noisy(20, 5000, quadruples=True),
    "search, certified": _noisy(22, 400),
    "maxsat": _noisy(30),
    "milp": _noisy(20),
    "cells": _noisy(6, 200, quadruples=True),
    "anneal": _noisy(5000, 500_000),
    "approx": _noisy(120),
    "check": _noisy(2000, 14_000, 0),
    "check, certified": _noisy(2000, 14_000, 0),
    "fas, dense": partial(tournament, 300, 0.5, 0),
    "fas, sparse": partial(sparse, 2000, 12_000, 0),
    "fas, certified": partial(tournament, 80, 0.5, 0),
}


def stopping(settings: Settings) -> Rows:
    """How many seconds late the calls return, at worst."""
    yield "Stopped by", "Seconds late", "Latest call"
    names = [name for name, _ in settings.chosen(CASES)]
    with remote() as call:
        for name in names:
            call(stop, name, "time_limit", 0.3)  # Loads the kernels.
        for reason, title in [("time_limit", "time limit"), ("interrupt", "Ctrl-C")] if names else []:
            delays = []
            for name, seconds in product(names, [0.3, 1.1]):
                late, stopped_by, is_valid = outcome = call(stop, name, reason, seconds)
                allowed = 1 if reason == "interrupt" else 0.1 * seconds + 0.5
                require(late <= allowed and stopped_by == reason and is_valid, f"{name}, {title}: {outcome}")
                delays.append((late, name))
            yield title, f"{max(delays)[0]:.2f}", max(delays)[1]


def stop(name: str, reason: str, seconds: float) -> tuple[float, str | None, bool]:
    """How late the call returns, why, and whether with a valid answer and no certificate but of its bound.

    This is for a remote process only: the signal goes to its whole group, as from a terminal.
    """
    os.setpgid(0, 0)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background inherits none.
    job, case, path = name.partition(",")[0], CASES[name](), Path(SCRATCH.name, "certificate")
    options = {"time_limit": seconds, "certificate": path if name.endswith("certified") else None}
    interrupt = threading.Timer(seconds, os.killpg, (os.getpid(), signal.SIGINT))
    due = time.monotonic() + seconds
    if reason == "interrupt":
        options["time_limit"] = _PATIENCE_SECONDS
        interrupt.start()
    if job == "fas":
        result = lloc_opt.feedback_arc_set(case, **options)
    elif job == "check":
        result = lloc_opt.check(case.instance, **options)
    else:
        result = lloc_opt.solve(case.instance, engine=job, order=case.order, **options)
    late = time.monotonic() - due
    interrupt.cancel()
    is_sound = not path.exists() or lloc_opt.verify(case.instance, path).value == result.lower_bound
    path.unlink(missing_ok=True)
    return late, result.stopped_by, bool(_is_valid(job, case, result)) and is_sound


def _is_valid(job: str, case: Any, result: Any) -> bool:
    if job == "check":
        return result.status != "conflict"
    if job == "fas":
        backward = np.tril(case.toarray()[np.ix_(result.order, result.order)]).sum()
        is_whole = sorted(result.order) == list(range(case.shape[0]))
        return is_whole and result.lower_bound <= result.weight == backward
    positions = np.array([result.exact_positions[label] for label in case.instance.labels], object)
    a, b, c, d = positions[case.instance.rows.T]
    violated = (abs(a - b) >= abs(c - d)).sum()
    return violated == result.violated and result.lower_bound <= min(violated, case.best_known)

"""What `features` and `regression` time. Older checkouts run this too, so it uses the public API alone."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

from timing import Timed, fastest

import lloc_opt

LLOC = Path(sys.executable).with_name("lloc")
SCRATCH = tempfile.TemporaryDirectory()


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def run_command(*words: object, **variables: str) -> None:
    # An installed package has its bytecode, even where the environment asks for none.
    variables |= {"PYTHONPYCACHEPREFIX": SCRATCH.name, "PYTHONDONTWRITEBYTECODE": "", "LLOC_KERNELS": "auto"}
    subprocess.run(list(map(str, words)), check=True, capture_output=True, env=os.environ | variables)


def measure(job: str, data: Any, options: dict[str, Any], cpu: bool) -> Timed:
    """The answer is a bound and the value reached, or two zeros if the job seeks no optimum."""
    best_of = partial(fastest, clock=cpu_seconds if cpu else time.perf_counter)
    if job == "read":
        return Timed((0, 0), best_of(lambda: lloc_opt.read(data)).seconds)
    if job == "start-up":
        run_command(LLOC, "solve", data)
        return Timed((0, 0), best_of(lambda: run_command(LLOC, "solve", data)).seconds)
    if job == "fas":
        result, seconds = best_of(lambda: lloc_opt.feedback_arc_set(data, **options))
        return Timed((result.lower_bound, result.weight), seconds)
    instance = lloc_opt.Instance.from_indices(*data)
    if job in ("check", "ranges", "bootstrap", "report"):
        return Timed((0, 0), best_of(lambda: getattr(lloc_opt, job)(instance, **options)).seconds)
    certificate = Path(SCRATCH.name, "certificate") if job in ("certify", "verify") else None
    engine = "auto" if certificate else job
    solve = partial(lloc_opt.solve, instance, engine=engine, threads=1, certificate=certificate, **options)
    result, seconds = best_of(solve)
    if job == "verify":
        verdict, seconds = best_of(lambda: lloc_opt.verify(instance, certificate))
        assert verdict.value == result.violated, verdict
    return Timed((result.lower_bound, result.violated), seconds)

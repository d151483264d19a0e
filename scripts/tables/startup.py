"""Whole commands on a small file."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import timed

from tables.calls import LLOC, run_command
from tables.settings import Rows, Settings, duration

_DRINKS = Path(__file__).parents[2] / "instances/drinks.csv"
_FLOOR = "import highspy, numba\n\n@numba.njit(cache=True)\ndef add(a, b):\n    return a + b\n\nadd(1, 2)\n"


def start_up(settings: Settings) -> Rows:
    """The `lloc` command beside the least that numba and HiGHS cost."""
    yield "Command", "Time"
    with tempfile.TemporaryDirectory() as folder:
        floor = Path(folder, "floor.py")
        floor.write_text(_FLOOR)
        commands = {"floor": [sys.executable, floor], "lloc --help": [LLOC, "--help"]}
        commands["lloc solve"] = commands["the first lloc solve, which compiles"] = [LLOC, "solve", _DRINKS]
        for name, words in settings.chosen(commands):
            run = partial(run_command, *words)
            run()  # Warms the caches.
            is_first = name.endswith("compiles")
            runs = (
                [timed(partial(run, NUMBA_CACHE_DIR=folder))] if is_first else [timed(run) for _ in range(7)]
            )
            yield name, duration(runs)

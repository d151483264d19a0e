"""Whole commands on a small file."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from timing import Timed, timed

from tables.calls import LLOC, run_command
from tables.settings import Rows, Settings, duration, figure

_DRINKS = Path(__file__).parents[2] / "instances/drinks.csv"
_REPEATS = 5


def start_up(settings: Settings) -> Rows:
    """Whole commands with an empty cache of machine code, beside the time that importing numpy takes."""
    yield "Command", "Time", "Times the import of numpy"
    with tempfile.TemporaryDirectory() as folder:
        commands = {
            "lloc --help": ["--help"],
            "lloc solve": ["solve", _DRINKS],
            "lloc report": ["report", _DRINKS, "--output", Path(folder, "page.html")],
        }
        for name, words in settings.chosen(commands):
            pairs = [
                (_cold(folder, sys.executable, "-c", "import numpy"), _cold(folder, LLOC, *words))
                for _ in range(1 + _REPEATS)
            ]
            floors, runs = zip(*pairs[1:], strict=True)  # The first writes the bytecode.
            ratio = median(run.seconds for run in runs) / median(floor.seconds for floor in floors)
            yield name, duration(runs), figure(ratio)


def _cold(folder: str, *words: object) -> Timed:
    return timed(partial(run_command, *words, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder)))

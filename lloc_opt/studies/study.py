"""What the experiments share: seeded trials run in parallel, and the tables that come of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product, takewhile
from typing import Any

import numpy as np

from lloc_opt.problem.arrays import Floats
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run, StopReason
from lloc_opt.runtime.tasks import map_in_time

MAX_TRIALS = 100_000

Row = dict[str, Any]
Setting = tuple[int, ...]


@dataclass(frozen=True)
class Study:
    """Named tables, each a list of rows that `pandas.DataFrame` takes as it is."""

    name: str
    tables: dict[str, list[Row]]
    stopped_by: StopReason | None = None

    def to_json(self) -> dict[str, Any]:
        return {"study": self.name, "stopped_by": self.stopped_by, **self.tables}


@dataclass(frozen=True)
class Batch:
    """How trials are run. `jobs` defaults to one per core; `on_progress` receives (done, total)."""

    seed: int = 0
    jobs: int | None = None
    on_progress: Callable[[int, int], object] | None = None

    def repeat(
        self, trial: Callable[..., Any], settings: Sequence[Setting], repeats: int
    ) -> tuple[dict[Setting, Floats], StopReason | None]:
        """For each setting, one row per repeat of what `trial(*setting, rng, run)` returns.

        A trial's random numbers depend only on the seed, its setting and its repeat, so a run of some
        settings agrees with a run of all. Ctrl-C keeps the repeats that every setting has finished.
        """
        require_count(repeats, "the number of trials", 1, MAX_TRIALS)
        if not settings:
            raise InputError("there is nothing to run: a list of sizes or dimensions is empty")
        tasks = list(product(range(repeats), settings))

        def seeded(task: tuple[int, Setting], run: Run) -> Any:
            repeat, setting = task
            return trial(*setting, np.random.default_rng([self.seed, repeat, *setting]), run)

        def on_done(done: int) -> None:
            if self.on_progress:
                self.on_progress(done, len(tasks))

        with Run(seed=self.seed, threads=self.jobs) as run:
            outcomes = map_in_time(seeded, tasks, run, on_done=on_done)
        results = [outcomes[task] for task in takewhile(outcomes.__contains__, tasks)]
        kept = len(results) - len(results) % len(settings)
        if not kept:
            raise KeyboardInterrupt  # There is nothing to keep.
        rows = {setting: np.array(results[k : kept : len(settings)]) for k, setting in enumerate(settings)}
        return rows, run.stopped_by if kept < len(tasks) else None


DEFAULT_BATCH = Batch()


def require_count(value: Any, what: str, least: int, most: int) -> None:
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        raise InputError(f"{what} must be a whole number from {least} to {most:,}, not {value!r}")


def distinct_counts(values: Sequence[int], what: str, least: int, most: int) -> list[int]:
    for value in values:
        require_count(value, what, least, most)
    return sorted(set(map(int, values)))

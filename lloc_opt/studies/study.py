"""What the experiments share: seeded trials run in parallel, and the tables that come of them."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from lloc_opt.problem.arrays import Floats
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run, StopReason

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
        from joblib import Parallel, delayed

        require_count(repeats, "the number of trials", 1, MAX_TRIALS)
        if not settings:
            raise InputError("there is nothing to run: a list of sizes or dimensions is empty")
        run = Run(seed=self.seed, threads=(os.cpu_count() or 1) if self.jobs is None else self.jobs)

        def seeded(repeat: int, setting: Setting) -> Any:
            run.check()
            return trial(*setting, np.random.default_rng([self.seed, repeat, *setting]), run)

        results, total = [], repeats * len(settings)
        with run:
            # The kernels and HiGHS release the GIL.
            parallel = Parallel(run.threads, backend="threading", return_as="generator")
            for result in parallel(delayed(seeded)(*task) for task in product(range(repeats), settings)):
                results.append(result)
                if self.on_progress:
                    self.on_progress(len(results), total)
        kept = len(results) - len(results) % len(settings)
        if not kept:
            raise KeyboardInterrupt
        rows = {setting: np.array(results[k : kept : len(settings)]) for k, setting in enumerate(settings)}
        return rows, run.stopped_by if kept < total else None


DEFAULT_BATCH = Batch()


def require_count(value: Any, what: str, least: int, most: int) -> None:
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        raise InputError(f"{what} must be a whole number from {least} to {most:,}, not {value!r}")


def distinct_counts(values: Sequence[int], what: str, least: int, most: int) -> list[int]:
    for value in values:
        require_count(value, what, least, most)
    return sorted(set(map(int, values)))

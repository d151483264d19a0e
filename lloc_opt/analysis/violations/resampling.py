"""Intervals for the least-violation placement, and a mean scale, from random halves of the data.

Counting errors converges at the cube root of the sample size, where drawing with replacement is inconsistent.
Each replicate here keeps every unit with probability one half (Hartigan's subsample values, 1969).
"""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from lloc_opt.analysis.data.alignment import aligned, hull
from lloc_opt.analysis.data.observed import Observed, Observer
from lloc_opt.analysis.data.solved import Solved, Spans
from lloc_opt.analysis.estimate import Estimate, require_level
from lloc_opt.analysis.violations.optima import MAX_ITEMS, spans_in_cell
from lloc_opt.analysis.violations.refit import is_quick_to_prove, refit, repeated
from lloc_opt.problem.arrays import Floats
from lloc_opt.problem.limits import require_at_most
from lloc_opt.problem.orders import Order
from lloc_opt.problem.result import describe_stop
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run

_REPLICATES_PROVED, _REPLICATES_ANNEALED = 1000, 200
_FROM_NOTHING = 40
# Corners cost as much as the rest of a replicate, so only this many have them.
_WITH_CORNERS = 60
# A corner is the utmost that a half allows. Their central 86% give 95% coverage, with a third less width.
_CORNER_POWER = 3
_MAX_NUMBERS = 100_000_000


@dataclass(frozen=True, eq=False)
class Bootstrap(Estimate):
    """Everything is in the order and the units of `result.positions`."""

    mean: dict[Hashable, float] = field(repr=False)
    num_proved: int

    _NAME, _COLUMN = "Mean of replicates", "mean"

    @property
    def scale(self) -> dict[Hashable, float]:
        return self.mean

    def __str__(self) -> str:
        return (
            f"{len(self.replicates):,} fits to random halves of the {self.unit}s, {self.num_proved:,} proved."
        )


class _Replicate(NamedTuple):
    centre: Floats
    corners: Floats
    proved: bool


def bootstrap(
    data: Any,
    weights: Iterable[Any] | None = None,
    *,
    order: Order = None,
    observer: Observer = None,
    replicates: int | None = None,
    level: float = 0.95,
    time_limit: float | None = 60,
    seed: int = 0,
    threads: int | None = None,
    dask: str | None = None,
) -> Bootstrap:
    """Solve, then refit random halves of the answers, or of the observers where a column names them.

    `observer` is a column's name, "none", or a value for each row. By default there are 1,000 replicates,
    each a proved optimum, or 200 annealed ones where proofs would be slow. `dask` names a cluster.

    >>> low, high = bootstrap("instances/drinks.csv", replicates=100).intervals["milk"]
    >>> low < high
    True
    """
    require_replicates(replicates)
    require_level(level)
    with Run(time_limit, seed, threads=threads, dask=dask) as run:
        solved = Solved.of(Observed.of(data, weights, observer), order, run)
        ranges = spans_in_cell(solved, run.share(run.remaining / 3))
        return resample(solved, ranges, replicates, level, run)


def require_replicates(count: int | None) -> None:
    if count is not None and not (isinstance(count, int | np.integer) and count > 0):
        raise InputError(f"replicates must be a whole number, 1 or more, not {count!r}")


def resample(
    solved: Solved,
    ranges: Spans | None,
    count: int | None,
    level: float,
    run: Run,
    show: Callable[[str], object] = lambda _: None,
) -> Bootstrap:
    """An interval holds the item's range under all answers, and the ranges under most halves of them."""
    exact, size = is_quick_to_prove(solved), solved.instance.num_items
    count = count or min(_REPLICATES_PROVED if exact else _REPLICATES_ANNEALED, _MAX_NUMBERS // size)
    require_at_most(count * size, _MAX_NUMBERS, "replicates times items")
    fits = _replicates(solved, count, run, lambda done: show(f"replicate {done:,} of {count:,}"))
    scales, corners = (
        aligned(np.concatenate([np.empty((0, size)), *rows]), solved.positions, solved.ordered)
        for rows in ([fit.centre[None] for fit in fits], [fit.corners for fit in fits])
    )
    of_centres, placed = _percentiles(scales, level), np.isfinite(scales).sum(axis=0)
    own = np.array(list(ranges.values())) if ranges else np.column_stack([solved.positions] * 2)
    intervals = np.where(
        np.isnan(of_centres), np.nan, hull(of_centres, _percentiles(corners, level**_CORNER_POWER), own)
    )
    mean = np.where(placed, np.nansum(scales, axis=0) / np.maximum(placed, 1), solved.positions)
    notes = [*solved.observed.notes, *run.notes]
    if len(fits) < count:
        notes.append(
            f"Only {len(fits):,} of {count:,} replicates were fitted: {describe_stop(run.stopped_by)}."
        )
    if missing := int(np.isnan(intervals[:, 0]).sum()):
        notes.append(f"Items that too few replicates place to give a {100 * level:g}% interval: {missing:,}.")
    if size > MAX_ITEMS:
        notes.append(
            f"Past {MAX_ITEMS} items, the interval of an item that few answers hold may be too narrow."
        )
    return Bootstrap(
        result=solved.result,
        intervals=solved.pairs_by_label(intervals),
        level=level,
        unit="answer" if solved.trials.observers is None else "observer",
        replicates=scales,
        notes=tuple(notes),
        mean=dict(zip(solved.instance.labels, mean.tolist(), strict=True)),
        num_proved=sum(fit.proved for fit in fits),
    )


def _replicates(solved: Solved, count: int, run: Run, on_done: Callable[[int], object]) -> list[_Replicate]:
    size, starts = solved.instance.num_items, None

    def replicate(number: int, rng: np.random.Generator, one: Run) -> _Replicate:
        fit = refit(solved, solved.trials.half(rng), rng, one, starts)
        has_corners = number < _WITH_CORNERS and size <= MAX_ITEMS
        corners = fit.corners(rng, one) if has_corners else np.empty((0, size))
        return _Replicate(fit.positions, corners, fit.best.proved)

    first = repeated(replicate, range(min(count, _FROM_NOTHING)), solved, run, on_done)
    complete = [fit.centre for fit in first if np.isfinite(fit.centre).all()]
    # With few starts to choose from, ties would be settled too much alike.
    if len(complete) > _FROM_NOTHING // 2 and is_quick_to_prove(solved):
        starts = np.array(complete)
    later = range(_FROM_NOTHING, count)
    return first + repeated(replicate, later, solved, run, lambda done: on_done(len(first) + done))


def _percentiles(scales: Floats, level: float) -> Floats:
    """k replicates cut the line into k + 1 parts; whole parts are left out at each end."""
    intervals = np.full((scales.shape[1], 2), np.nan)
    for item, column in enumerate(scales.T):
        values = np.sort(column[np.isfinite(column)])
        if left_out := math.floor((len(values) + 1) * (1 - level) / 2 + 1e-9):
            intervals[item] = values[left_out - 1], values[-left_out]
    return intervals

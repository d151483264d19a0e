"""Intervals and a mean scale from random halves of the data.

Counting errors converges at the cube root of the sample size, where drawing with replacement is inconsistent.
Each replicate here keeps every unit with probability one half (Hartigan's subsample values, 1969).
"""

import math
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from lloc_opt.analysis.refit import Refit, answer_counts, is_quick_to_prove, refit, repeated
from lloc_opt.analysis.solved import Observer, Solved
from lloc_opt.api.solving import default_threads
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.limits import require_at_most
from lloc_opt.problem.orders import Order
from lloc_opt.problem.result import Result, describe_stop
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run

_REPLICATES_PROVED, _REPLICATES_ANNEALED = 1000, 200
_FROM_NOTHING = 40
_MAX_NUMBERS = 100_000_000
_SHARE_FOR_THE_FIT = 0.3


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """`replicates` has a row for each, with the items in the order and units of `result.positions`.

    An interval is NaN where too few replicates place the item to give one at this `level`.
    """

    result: Result
    mean: dict[Hashable, float] = field(repr=False)
    intervals: dict[Hashable, tuple[float, float]] = field(repr=False)
    level: float
    unit: Literal["answer", "observer"]
    replicates: Floats = field(repr=False)
    num_proved: int
    notes: tuple[str, ...]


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
) -> Bootstrap:
    """Solve, then refit random halves of the answers, or of the observers where a column names them.

    `observer` is a column's name, "none", or a value for each row. By default there are 1,000 replicates,
    each a proved optimum, or 200 annealed ones where proofs would be slow.

    >>> low, high = bootstrap("instances/drinks.csv", replicates=100).intervals["milk"]
    >>> low < high
    True
    """
    require_settings(replicates, level)
    with Run(time_limit, seed, threads=default_threads() if threads is None else threads) as run:
        solved = Solved.of(data, weights, order, observer, run.share(_SHARE_FOR_THE_FIT * run.remaining))
        return resample(solved, replicates, level, run)
    raise KeyboardInterrupt  # Only a handler that is not ours can end the block early.


def require_settings(replicates: int | None, level: float) -> None:
    if replicates is not None and not (isinstance(replicates, int | np.integer) and replicates > 0):
        raise InputError(f"replicates must be a whole number, 1 or more, not {replicates!r}")
    if not (isinstance(level, float | np.floating) and 0 < level < 1):
        raise InputError(f"the level must lie between 0 and 1, such as 0.95, not {level!r}")


def resample(
    solved: Solved, count: int | None, level: float, run: Run, show: Callable[[str], object] = lambda _: None
) -> Bootstrap:
    exact, size = is_quick_to_prove(solved), solved.instance.num_items
    count = count or min(_REPLICATES_PROVED if exact else _REPLICATES_ANNEALED, _MAX_NUMBERS // size)
    require_at_most(count * size, _MAX_NUMBERS, "replicates times items")
    fits: list[Refit] = []
    for fit in _replicates(solved, count, run):
        fits.append(fit)
        show(f"replicate {len(fits):,} of {count:,}")
    scales = aligned(
        np.array([fit.positions for fit in fits]).reshape(-1, size), solved.positions, solved.ordered
    )
    intervals, placed = _intervals(scales, level), np.isfinite(scales).sum(axis=0)
    mean = np.where(placed, np.nansum(scales, axis=0) / np.maximum(placed, 1), solved.positions)
    notes = list(solved.notes)
    if len(fits) < count:
        notes.append(
            f"Only {len(fits):,} of {count:,} replicates were fitted: {describe_stop(run.stopped_by)}."
        )
    if missing := int(np.isnan(intervals[:, 0]).sum()):
        notes.append(f"Items that too few replicates place to give a {100 * level:g}% interval: {missing:,}.")
    return Bootstrap(
        solved.result,
        dict(zip(solved.instance.labels, mean.tolist(), strict=True)),
        solved.pairs_by_label(intervals),
        level,
        "answer" if solved.observers is None else "observer",
        scales,
        sum(fit.proved for fit in fits),
        tuple(notes),
    )


def _replicates(solved: Solved, count: int, run: Run) -> Iterator[Refit]:
    draw, starts, complete = half_sampler(solved), None, []

    def replicate(_: int, rng: np.random.Generator, one: Run) -> Refit:
        return refit(solved, draw(rng), rng, one, starts)

    for fit in repeated(replicate, range(min(count, _FROM_NOTHING)), solved, run):
        complete += [fit.positions] * bool(np.isfinite(fit.positions).all())
        yield fit
    # With few starts to choose from, ties would be settled too much alike.
    starts = np.array(complete) if len(complete) > _FROM_NOTHING // 2 else None
    yield from repeated(replicate, range(_FROM_NOTHING, count), solved, run)


def half_sampler(solved: Solved) -> Callable[[np.random.Generator], Ints]:
    """A function that draws the weights of one replicate."""
    counts, each = answer_counts(solved)
    observers, are_single = solved.observers, counts.max() <= 1

    def draw(rng: np.random.Generator) -> Ints:
        if observers is None:
            return each * (
                counts * (rng.random(len(counts)) < 0.5) if are_single else rng.binomial(counts, 0.5)
            )
        while not (kept := rng.random(observers.max() + 1) < 0.5).any():
            pass
        return solved.instance.weights * kept[observers]

    return draw


def aligned(scales: Floats, reference: Floats, ordered: bool) -> Floats:
    """Each row in the reference's units, which comparisons leave open.

    In a fixed order the ends go to 0 and 1. In a free one any item may be an end, so a row is mirrored if it
    runs against the reference, and gets its mean and standard deviation. A least-squares fit would instead
    shrink the replicates that differ most.
    """
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Unplaced items stay NaN.
        if ordered:
            return np.asarray((scales - scales[:, :1]) / (scales[:, -1:] - scales[:, :1]))
        target = np.where(np.isnan(scales), np.nan, reference)
        centred = scales - np.nanmean(scales, axis=1, keepdims=True)
        direction = np.where(np.nansum(centred * target, axis=1, keepdims=True) < 0, -1, 1)
        stretch = np.nanstd(target, axis=1, keepdims=True) / np.nanstd(scales, axis=1, keepdims=True)
        return np.asarray(np.nanmean(target, axis=1, keepdims=True) + direction * stretch * centred)


def _intervals(scales: Floats, level: float) -> Floats:
    """k replicates cut the line into k + 1 parts; whole parts are left out at each end."""
    intervals = np.full((scales.shape[1], 2), np.nan)
    for item, column in enumerate(scales.T):
        values = np.sort(column[np.isfinite(column)])
        if left_out := math.floor((len(values) + 1) * (1 - level) / 2 + 1e-9):
            intervals[item] = values[left_out - 1], values[-left_out]
    return intervals

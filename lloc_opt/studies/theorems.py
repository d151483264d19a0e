"""The theorems of Ellenberg and Jain about the line, as experiments."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from lloc_opt.problem.arrays import Floats
from lloc_opt.runtime.run import Run
from lloc_opt.studies.alignment import least_max_displacement
from lloc_opt.studies.hausdorff import hausdorff_to_cube
from lloc_opt.studies.radius import MAX_POINTS, exact_ranges
from lloc_opt.studies.study import (
    DEFAULT_BATCH,
    MAX_TRIALS,
    Batch,
    Row,
    Study,
    distinct_counts,
    require_count,
)

LINE_SIZES = (5, 10, 20, 40, 80)

_CLUSTER_WIDTH = 0.1
_DRAWS_PER_TRIAL = 10_000


def displacement_bound(alpha: float) -> float:
    """Some similarity brings each point this near, if the set holds 0 and 1 and is `alpha` from [0, 1]."""
    return 2 * alpha * (math.log2(1 / alpha) + 1.5)


def upper_bound(sizes: Sequence[int] = LINE_SIZES, sets: int = 20, batch: Batch = DEFAULT_BATCH) -> Study:
    """Uniform sets that hold 0 and 1, against the bound.

    Pinning is a similarity, so a radius within the bound confirms it for every weakly isotonic placement.
    """
    return _against_bound("upper-bound", lambda inner: inner, sizes, sets, batch)


def clusters(sizes: Sequence[int] = LINE_SIZES, sets: int = 20, batch: Batch = DEFAULT_BATCH) -> Study:
    """Sets within 0.1 of 0 or 1. No triplet compares the clusters' widths, however many points they have."""

    def parted(inner: Floats) -> Floats:
        return _CLUSTER_WIDTH * inner + (1 - _CLUSTER_WIDTH) * (np.arange(len(inner)) % 2)

    return _against_bound("clusters", parted, sizes, sets, batch)


def _against_bound(
    name: str, place: Callable[[Floats], Floats], sizes: Sequence[int], sets: int, batch: Batch
) -> Study:
    def trial(size: int, rng: np.random.Generator, run: Run) -> list[float]:
        x = np.sort(np.append(place(rng.random(size - 2)), [0, 1]))
        alpha, ranges = hausdorff_to_cube(x), exact_ranges(x, run)
        return [alpha, displacement_bound(alpha), ranges.radius, least_max_displacement(x, ranges.farthest)]

    settings = [(size,) for size in distinct_counts(sizes, "a number of points", 3, MAX_POINTS)]
    results, stopped_by = batch.repeat(trial, settings, sets)
    rows: list[Row] = []
    for (size,), trials in results.items():
        means = dict(zip(("alpha", "bound", "radius", "aligned"), trials.mean(axis=0).tolist(), strict=True))
        shares = trials[:, 2] / trials[:, 1]
        verdict = {"largest_share": float(shares.max()), "over_bound": int((shares > 1).sum())}
        rows.append({"n": size, "sets": len(trials)} | means | verdict)
    return Study(name, {"sizes": rows}, stopped_by)


def perturbation(
    sizes: Sequence[int] = range(3, 11), draws: int = 1_000_000, batch: Batch = DEFAULT_BATCH
) -> Study:
    """The chance that n uniform points keep every triplet when each moves uniformly by up to 1/n.

    `draws` is rounded up to a multiple of 10,000. Intervals are Clopper and Pearson's, at 95%.
    """
    from scipy.stats import binomtest

    require_count(draws, "the number of draws", 1, MAX_TRIALS * _DRAWS_PER_TRIAL)
    settings = [(size,) for size in distinct_counts(sizes, "a number of points", 3, 100)]
    results, stopped_by = batch.repeat(_unchanged_draws, settings, math.ceil(draws / _DRAWS_PER_TRIAL))
    rows: list[Row] = []
    for (size,), counts in results.items():
        kept, drawn = int(counts.sum()), len(counts) * _DRAWS_PER_TRIAL
        low, high = map(float, binomtest(kept, drawn).proportion_ci())
        chance = {"chance": kept / drawn, "chance_low": low, "chance_high": high}
        rows.append({"n": size, "draws": drawn, "kept": kept} | chance)
    return Study("perturbation", {"chances": rows}, stopped_by)


def _unchanged_draws(size: int, rng: np.random.Generator, _: Run) -> int:
    x = rng.random((_DRAWS_PER_TRIAL, size))
    both = np.stack([x, x + rng.uniform(-1 / size, 1 / size, x.shape)])
    for anchor in range(size):  # Most draws fail at the first anchor, and cost nothing more.
        before, after = np.argsort(abs(both - both[:, :, [anchor]]), axis=2)
        both = both[:, (before == after).all(axis=1)]
    return int(both.shape[1])

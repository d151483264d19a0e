"""Figures 1 and 3 of Ellenberg and Jain: how fast the displacement falls as points are added."""

from collections.abc import Sequence

import numpy as np

from lloc_opt.problem.arrays import Floats
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run
from lloc_opt.studies.alignment import pinned
from lloc_opt.studies.radius import exact_ranges
from lloc_opt.studies.sampling import MAX_DIMENSION, MAX_POINTS, Sampler, uniform_points
from lloc_opt.studies.study import (
    DEFAULT_BATCH,
    MAX_TRIALS,
    Batch,
    Row,
    Study,
    distinct_counts,
    require_count,
)

SIZES = tuple(range(10, 50, 5))

_RESAMPLES = 2_000
_FAILURES, _MAX, _AVERAGE, _SAMPLED, _EXACT = range(5)
_MEASURES = {"max": _MAX, "average": _AVERAGE, "sampled": _SAMPLED, "exact": _EXACT}


def rates(
    dimensions: Sequence[int] = (1, 2, 3, 4, 5),
    sizes: Sequence[int] = SIZES,
    sets: int = 100,
    embeddings: int = 10,
    empty_corner: bool = False,
    batch: Batch = DEFAULT_BATCH,
) -> Study:
    """Embed random point sets, keep the worst embedding of each, and fit a power of n to its displacement.

    With `empty_corner`, no point lies in the corner cube of side n^(-1/3). Tables: "displacements",
    "slopes" and, for the line, "radius". Intervals are 95%, from resampling the point sets.
    """
    dimensions = distinct_counts(dimensions, "a dimension", 1, MAX_DIMENSION)
    sizes = distinct_counts(sizes, "a number of points", 3, MAX_POINTS)
    require_count(sets, "the number of sets", 2, MAX_TRIALS)
    require_count(embeddings, "the number of embeddings", 1, MAX_TRIALS)
    if len(sizes) < 2:
        raise InputError("a slope needs at least two sizes")

    def trial(dimension: int, size: int, rng: np.random.Generator, run: Run) -> list[float]:
        points = uniform_points(size, dimension, rng, size ** (-1 / 3) if empty_corner else 0.0)
        return _measure(points, embeddings, rng, run)

    results, stopped_by = batch.repeat(trial, [(d, n) for d in dimensions for n in sizes], sets)
    if min(map(len, results.values())) < 2:
        raise KeyboardInterrupt  # One set gives no interval.
    tables: dict[str, list[Row]] = {"displacements": [], "slopes": []}
    for dimension in dimensions:
        trials = np.array([results[dimension, size] for size in sizes])
        means = _resampled_means(trials, np.random.default_rng([batch.seed, dimension]))
        tables["displacements"] += _displacement_rows(dimension, sizes, trials, means)
        for measure, column in list(_MEASURES.items())[: trials.shape[2] - 1]:
            slopes = np.polyfit(np.log(sizes), np.log(means[:, :, column]), 1)[0]
            tables["slopes"].append({"d": dimension, "measure": measure, **_interval("slope", slopes)})
        if dimension == 1:
            tables["radius"] = _radius_rows(sizes, trials, means)
    return Study("corner" if empty_corner else "rates", tables, stopped_by)


def _measure(points: Floats, embeddings: int, rng: np.random.Generator, run: Run) -> list[float]:
    sampler = Sampler(points)
    placements = np.array([sampler.draw(rng, run) for _ in range(embeddings)])
    worst = max(np.linalg.norm(placements - points, axis=2), key=np.max)
    measures = [sampler.failures, worst.max(), worst.mean()]
    if points.shape[1] == 1:
        ranges = exact_ranges(points, run)
        sampled = max(abs(pinned(ranges.points, y) - ranges.points).max() for y in placements[:, :, 0])
        measures += [sampled, ranges.radius]
    return measures


def _resampled_means(trials: Floats, rng: np.random.Generator) -> Floats:
    """Indexed by size, resample and measure. Resample 0 is the data itself."""
    sets = trials.shape[1]
    resamples = (rng.multinomial(sets, np.full(sets, 1 / sets), len(trials)) for _ in range(_RESAMPLES))
    means = [np.einsum("ns,nsm->nm", counts, trials) / sets for counts in resamples]
    return np.stack([trials.mean(axis=1), *means], axis=1)


def _interval(name: str, resampled: Floats) -> Row:
    low, high = np.quantile(resampled[1:], [0.025, 0.975]).tolist()
    return {name: float(resampled[0]), f"{name}_low": low, f"{name}_high": high}


def _displacement_rows(dimension: int, sizes: list[int], trials: Floats, means: Floats) -> list[Row]:
    return [
        {"d": dimension, "n": size, "sets": len(sets), "failed_starts": int(sets[:, _FAILURES].sum())}
        | _interval("max", mean[:, _MAX])
        | _interval("average", mean[:, _AVERAGE])
        for size, sets, mean in zip(sizes, trials, means, strict=True)
    ]


def _radius_rows(sizes: list[int], trials: Floats, means: Floats) -> list[Row]:
    return [
        {"n": size}
        | _interval("sampled", mean[:, _SAMPLED])
        | _interval("exact", mean[:, _EXACT])
        | _interval("ratio", mean[:, _EXACT] / mean[:, _SAMPLED])
        | {"least_ratio": float((sets[:, _EXACT] / sets[:, _SAMPLED]).min())}
        for size, sets, mean in zip(sizes, trials, means, strict=True)
    ]

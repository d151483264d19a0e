"""Simulated observers, and probit MLDS as a reference that shares no code with the package.

Each experiment has a scale of its own, a power function with an exponent from 1/2 to 2 unless the design
fixes it. Gaussian noise is added to the difference of the two distances, as probit MLDS assumes.
"""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_ndtr

import lloc_opt
from lloc_opt.analysis.data.alignment import aligned
from lloc_opt.analysis.model.probit import Probit
from lloc_opt.problem.arrays import Bools, Floats, Ints
from lloc_opt.problem.instance import Instance

# A simulation cannot wait for proofs, and needs none.
SECONDS_TO_SOLVE = 0.1


class Design(NamedTuple):
    """With `ranked`, that many questions in a row are one trial, and share the noise of their distances.

    `sides` is None where they are not recorded, "fixed" or "random". `bias` and `band` are in d'. `growth` is
    the share of the noise that is in proportion to the larger distance. `exponents` is the standard deviation
    of the logarithm of each observer's exponent. `gains` are those of the first observers.
    """

    questions: Ints
    noise: float
    order: str = "natural"
    lapses: float = 0.0
    observers: int = 1
    scale: tuple[float, ...] | None = None
    weighted: bool = False
    ranked: int = 1
    sides: str | None = None
    bias: float = 0.0
    band: float = 0.0
    growth: float = 0.0
    exponents: float = 0.0
    gains: tuple[float, ...] = ()
    each: int | None = None  # How many of the questions each observer is asked, if not all.

    @property
    def size(self) -> int:
        return len(self.scale) if self.scale else int(self.questions.max()) + 1


def triads(size: int, repeats: int = 1) -> Ints:
    return np.array([(b, a, b, c) for a, b, c in combinations(range(size), 3)] * repeats)


def every_triplet(size: int) -> Ints:
    return np.array([(a, b, a, c) for a in range(size) for b, c in combinations(set(range(size)) - {a}, 2)])


def some_triplets(size: int, count: int) -> Ints:
    return np.random.default_rng(0).permutation(every_triplet(size))[:count]


def rankings(size: int, shown: int, count: int) -> Ints:
    trials = np.random.default_rng(0).permuted(np.tile(np.arange(size), (count, 1)), axis=1)[:, : 1 + shown]
    return np.array([(a, b, a, c) for a, *others in trials.tolist() for b, c in combinations(others, 2)])


def with_rare_item(questions: Ints, item: int, kept: list[tuple[int, int, int, int]]) -> Ints:
    return np.concatenate([questions[(questions != item).all(axis=1)], kept])


PLATEAUS = (0, 0, 0, 0.1, 0.3, 0.5, 0.7, 0.9, 1, 1)

USUAL = {
    "165 triads, 11 stimuli": Design(triads(11), 0.15),
    "165 triads, little noise": Design(triads(11), 0.03),
    "165 triads, no noise": Design(triads(11), 0.0),
    "1,200 triads, 10 stimuli": Design(triads(10, 10), 0.15),
    "420 quadruples, 10 stimuli": Design(np.array(list(combinations(range(10), 4)) * 2), 0.15),
    "360 triads with lapses": Design(triads(10, 3), 0.07, lapses=0.1),
    "360 triplets, free order": Design(every_triplet(10), 0.15, "free"),
    "120 triplets, free order": Design(some_triplets(10, 120), 0.08, "free"),
    "800 triplets, 16 items, free order": Design(some_triplets(16, 800), 0.15, "free"),
    "6 observers, 120 triads each": Design(triads(10), 0.15, observers=6),
    "15 observers, 120 triads each": Design(triads(10), 0.15, observers=15),
}
AWKWARD = {
    "plateaus": Design(triads(10, 2), 0.12, scale=PLATEAUS),
    "plateaus, free order": Design(every_triplet(10), 0.12, "free", scale=PLATEAUS),
    "an item in two easy questions": Design(
        with_rare_item(triads(10, 2), 4, [(3, 0, 3, 9), (4, 3, 4, 9), (4, 0, 4, 5)]), 0.1
    ),
    "an item in two questions, free order": Design(
        with_rare_item(every_triplet(10), 4, [(0, 4, 0, 9), (9, 4, 9, 0)]), 0.1, "free"
    ),
    "a gap that no hard question crosses": Design(
        triads(8, 3), 0.04, scale=(0, 0.05, 0.12, 0.2, 0.8, 0.85, 0.93, 1)
    ),
    "165 triads, much noise": Design(triads(11), 0.4),
    "an even scale with little noise": Design(triads(7, 2), 0.05, scale=tuple(np.linspace(0, 1, 7))),
    "lapses, free order": Design(every_triplet(10), 0.08, "free", lapses=0.2),
    "weights of 1000 / reaction time": Design(triads(10, 2), 0.15, weighted=True),
    "40 rankings of 6, free order": Design(rankings(10, 6, 40), 0.15, "free", ranked=15),
}
GROWING = {f"{84 * repeats:,} triads, 9 stimuli": Design(triads(9, repeats), 0.15) for repeats in (1, 4, 32)}


def among_neighbours(size: int, count: int, reach: int) -> Ints:
    questions = every_triplet(size)
    return np.random.default_rng(0).choice(questions[np.ptp(questions, axis=1) <= reach], count)


PLAIN = Design(triads(12, 4), 0.1, scale=tuple(np.linspace(0, 1, 12) ** 0.6), sides="fixed")
_EVEN = tuple(np.linspace(0, 1, 30))
REAL = {
    "neighbours only, free order": Design(among_neighbours(30, 600, 6), 0.05, "free", scale=_EVEN),
    "two blocks that share an item": Design(
        np.vstack([every_triplet(6), every_triplet(6) + 5] * 4), 0.08, "free"
    ),
    "one anchor": Design(np.array([(3, a, 3, b) for a, b in combinations(range(8), 2)] * 20), 0.1, "free"),
    "no bias, sides unknown": PLAIN._replace(sides=None),
    "no bias, fixed sides": PLAIN,
    "no bias, random sides": PLAIN._replace(sides="random"),
    "23% of answers are 'same'": PLAIN._replace(band=0.8),
    **{f"bias {bias}": PLAIN._replace(bias=bias) for bias in (0.25, 0.5, 1)},
    "noise that grows with distance": PLAIN._replace(growth=0.7),
    "8 observers whose exponents vary": PLAIN._replace(questions=triads(12), observers=8, exponents=0.3),
    "40 workers, 4 of them bad": PLAIN._replace(observers=40, each=60, gains=(0, 0, 0, -1), sides="random"),
}


def experiment(design: Design, rng: np.random.Generator) -> tuple[Floats, Instance, Ints]:
    """The true scale, the answers, and the observer of each row."""
    truth = np.array(design.scale or np.linspace(0, 1, design.size) ** (2 ** rng.uniform(-1, 1)), float)
    parts = [_answered(design, truth, who, rng) for who in range(design.observers)]
    rows, swapped, same = map(np.concatenate, zip(*parts, strict=True))
    weights = np.round(1000 / rng.lognormal(7, 0.7, len(rows)), 4) if design.weighted else np.ones(len(rows))
    instance = replace(
        Instance.from_indices(range(design.size), rows),
        trials=np.arange(len(rows)) // design.ranked if design.ranked > 1 else None,
        swapped=swapped if design.sides else None,
        same=same if design.band else None,
    )
    return truth, instance.reweighted(weights), np.arange(len(rows)) // len(parts[0][0])


def _answered(design: Design, scale: Floats, who: int, rng: np.random.Generator) -> tuple[Ints, Bools, Bools]:
    """One observer's rows, which of them chose the second side, and which neither."""
    if design.exponents:
        scale = scale ** np.exp(rng.normal(0, design.exponents))
    elif design.observers > 1 and not design.each:  # A personal deviation from the group's scale.
        scale = scale + 0.05 * rng.normal() * np.sin(np.pi * scale)
    questions = rng.choice(design.questions, design.each) if design.each else design.questions
    if design.sides == "random":
        questions = np.where(rng.random((len(questions), 1)) < 0.5, questions, questions[:, [2, 3, 0, 1]])
    a, b, c, d = scale[questions].T
    trial, larger = np.arange(len(questions)) // design.ranked, np.maximum(abs(a - b), abs(c - d))
    errors = rng.normal(0, design.noise / np.sqrt(2), (len(questions), design.size))
    noise = errors[trial, questions[:, 3]] - errors[trial, questions[:, 1]]
    if design.growth:  # The noise has its stated size at the mean of the larger distance, over all triads.
        noise *= 1 + design.growth * (
            larger / abs(np.diff(scale[triads(len(scale))])[:, ::2]).max(axis=1).mean() - 1
        )
    gain = design.gains[who] if who < len(design.gains) else 1
    evidence = gain * (abs(c - d) - abs(a - b)) + noise + design.bias * design.noise
    same = abs(evidence) < design.band * design.noise
    swapped = ((evidence <= 0) ^ (rng.random(len(a)) < design.lapses / 2)) & ~same
    return np.where(swapped[:, None], questions[:, [2, 3, 0, 1]], questions), swapped, same


def answers_about(points: Floats, count: int, noise: float, rng: np.random.Generator) -> Ints:
    """Random triplets about points of any dimension, with one lapse in twenty answers."""
    rows = rng.permuted(np.tile(np.arange(len(points)), (count, 1)), axis=1)[:, :3]
    first, second = (np.linalg.norm(points[rows[:, 0]] - points[rows[:, k]], axis=1) for k in (1, 2))
    first_closer = (second - first + rng.normal(0, noise, count) > 0) ^ (rng.random(count) < 0.025)
    return np.where(first_closer[:, None], rows, rows[:, [0, 2, 1]])


def shape(name: str, size: int) -> Floats:
    """Points that are about 1 across."""
    if name == "circle":
        angles = 2 * np.pi * np.arange(size) / size
        return np.column_stack([np.cos(angles), np.sin(angles)]) / 2
    if name == "grid":
        side = round(size**0.5)
        return np.indices((side, side)).reshape(2, -1).T / (side - 1) / np.sqrt(2)
    return np.linspace(0, 1, size)[:, None] ** 0.7


def probit_mlds(rows: Ints, size: int) -> tuple[Floats, Floats]:
    """Maximum likelihood difference scaling, a probit regression in the order of the indices.

    Returns the scale in d', and the width of the usual 95% interval of each item on the scale from 0 to 1.
    """
    distinct, counts = np.unique(np.sort(rows.reshape(-1, 2, 2)).reshape(-1, 4), axis=0, return_counts=True)
    terms = np.eye(size)[distinct]
    design = (terms[:, 3] - terms[:, 2] - terms[:, 1] + terms[:, 0])[:, 1:]

    def loss(scale: Floats) -> tuple[float, Floats]:
        z = design @ scale
        return -counts @ log_ndtr(z), -(counts * np.exp(-(z**2) / 2 - log_ndtr(z))) @ design / np.sqrt(
            2 * np.pi
        )

    scale = np.append(0, minimize(loss, np.linspace(0, 1, size)[1:], jac=True).x)
    z = design @ scale[1:]
    information = counts * np.exp(-(z**2) - log_ndtr(z) - log_ndtr(-z)) / (2 * np.pi)
    slopes = (np.eye(size) - np.outer(scale / scale[-1], np.eye(size)[-1]))[:, 1:] / scale[-1]
    covariance = slopes @ np.linalg.pinv(design.T @ (information[:, None] * design)) @ slopes.T
    return scale, 2 * 1.96 * np.sqrt(abs(covariance.diagonal()))


class Outcomes(NamedTuple):
    """A row for each experiment and a column for each item."""

    covered: Floats
    width: Floats
    error: Floats
    optimum_error: Floats
    mlds_width: Floats
    mlds_error: Floats
    covered_in_d_prime: Floats
    d_prime_covered: Floats
    correlation: Floats


def _d_prime_coverage(found: Probit, truth: Floats, design: Design) -> tuple[Floats | float, float]:
    """For each item and for the whole length. NaN where the noise has no one size.

    A fit that says that it cannot measure the noise claims nothing, and so does not miss.
    """
    low, high = found.d_prime_interval
    if not design.noise or design.growth:
        return np.nan, np.nan
    if low != low:
        return 1.0, 1.0
    own = dict(zip(found.positions, found.in_d_prime(), strict=True))
    own, spans = (np.array([of[item] for item in range(len(truth))]) for of in (own, found.d_prime_intervals))
    truth = truth / design.noise
    if found.anchor is not None:
        truth = abs(truth - truth[found.anchor])
    elif design.order == "free":
        truth = own.mean() + (truth - truth.mean()) * np.sign(np.corrcoef(own, truth)[0, 1])
    return (spans[:, 0] <= truth) & (truth <= spans[:, 1]), low <= np.ptp(truth) <= high


@patch("lloc_opt.analysis.model.probit.BRIEF_SOLVE_SECONDS", SECONDS_TO_SOLVE)
def simulate(design: Design, method: str, experiments: int, rng: np.random.Generator) -> Outcomes:
    ordered, outcomes = design.order == "natural", []
    for _ in range(experiments):
        truth, instance, observers = experiment(design, rng)
        options = {"order": design.order, "observer": observers, "seed": int(rng.integers(2**31))}
        if method == "probit":
            found = lloc_opt.probit(instance, **options)
        else:
            found = lloc_opt.bootstrap(instance, replicates=99, threads=1, **options)
        scale, optimum, intervals = (
            np.array([by_item[item] for item in range(design.size)])
            for by_item in (found.scale, found.result.positions, found.intervals)
        )
        target = aligned(truth[None], scale if method == "probit" else optimum, ordered)[0]
        (mlds, mlds_width), (low, high) = probit_mlds(instance.rows, design.size), intervals.T
        error, optimum_error, mlds_error = aligned(np.array([scale, optimum, mlds]), truth, ordered) - truth
        covered = (low <= target) & (target <= high)
        whole = _d_prime_coverage(found, truth, design) if method == "probit" else (np.nan, np.nan)
        each = [covered, high - low, error, optimum_error, mlds_width, mlds_error]
        outcomes.append(np.broadcast_arrays(*each, *whole, abs(np.corrcoef(scale, truth)[0, 1])))
    return Outcomes(*np.swapaxes(outcomes, 0, 1)[..., slice(1, -1) if ordered else slice(None)])


def conditions(designs, rng, is_paired=False):
    """One instance with the answers under each design, and the condition and the observer of each row."""
    parts = []
    for number, design in enumerate(designs):
        _, instance, who = experiment(design, rng)
        parts.append(
            (
                instance.rows,
                instance.swapped,
                np.full(len(who), number),
                who + 1000 * number * (not is_paired),
            )
        )
    rows, swapped, condition, who = map(np.concatenate, zip(*parts, strict=True))
    return replace(Instance.from_indices(range(designs[0].size), rows), swapped=swapped), condition, who

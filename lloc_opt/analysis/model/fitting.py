"""Climb to a peak of the likelihood, under weak priors."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from lloc_opt.analysis.model.likelihood import Model, Traits
from lloc_opt.problem.arrays import Floats
from lloc_opt.runtime.run import Run

# Answers without an error have no likeliest scale. In a fixed order these are the standard deviations, in d',
# of a step about the mean step and of the whole range.
_STEP_SD, _RANGE_SD = 2.0, 100.0
# The lapse rate is fitted as if from this many earlier lapses and attentive answers.
PRIOR_LAPSES, PRIOR_ATTENTIVE = 0.1, 15.0
# Of the bias, the band and the growth.
TRAIT_SDS = np.array([0.7, 3.0, 1.0])

# In d', by how much two items of a known order may be found the other way round.
_OVERLAP_SD = 0.2
# In d'. Rounding the corner of a distance at 0 lets two items pass each other.
_ROUNDING = 0.05
# Of the lapse rate's logit and the other traits.
_LIMITS = np.array([(-20, 5), (-10, 10), (1e-3, 50), (0, 0.95)])
_MAX_STEPS = 2000

START_RANGE = 6.0
ROUGHLY, EXACTLY = 1e-6, 1e-11


class Fit(NamedTuple):
    """`points` has a row for each item, in d'. `free` names the traits that are fitted.

    `loss` is the negative log of likelihood times prior.
    """

    points: Floats
    traits: Traits
    free: Collection[str]
    loss: float = math.inf
    converged: bool = False

    @property
    def x(self) -> Floats:
        return self.points[:, 0]

    @property
    def is_free(self) -> Floats:
        return np.array([name in self.free for name in Traits._fields], float)

    def moved_to(self, points: Floats) -> "Fit":
        return Fit(points.reshape(len(points), -1), self.traits, self.free)


def first_guess(model: Model, positions: Floats, lapse: float | None, bias: float | None) -> Fit:
    """From positions about 1 across. A trait that is None is fitted, if the answers can show it."""
    has_band = model.num_choices > 2
    shown = {"lapse": lapse is None, "bias": bias is None and model.sides.any(), "band": has_band}
    traits = Traits(0.03 if lapse is None else float(lapse), float(bias or 0), 0.5 * has_band)
    return Fit(START_RANGE * positions[:, None], traits, [name for name in shown if shown[name]])


def prior(points: Floats, signed: bool) -> tuple[float, Floats]:
    """Its loss and gradient. In free order, items come from a normal distribution of unknown spread."""
    if signed:
        steps, length = points[1:] - points[:-1], points[-1] - points[0]
        pull = (steps - length / max(len(steps), 1)) / _STEP_SD**2 + length / _RANGE_SD**2
        gradient = np.zeros_like(points)
        gradient[1:] = pull
        gradient[:-1] -= pull
        return float(np.vdot(steps, pull) / 2), gradient
    centred = points - points.sum(axis=0) / len(points)
    variance = 1 + float(np.vdot(centred, centred)) / points.size
    return points.size / 2 * math.log(variance), centred / variance


def prior_precision(x: Floats, signed: bool) -> Floats:
    unit = np.eye(len(x))
    return prior(unit, signed)[1] if signed else np.asarray((unit - 1 / len(x)) / (1 + x.var()))


def climb(
    model: Model,
    start: Fit,
    run: Run,
    tolerance: float = EXACTLY,
    basis: Floats | None = None,
    firmness: float = 1,
    max_steps: int = _MAX_STEPS,
) -> Fit:
    """With a `basis`, the line moves only by combinations of its columns. `firmness` weighs the priors."""
    is_free, first = start.is_free, np.array(start.traits)
    first[0] = logit(first[0]) if is_free[0] else 0
    # In these units the loss curves about equally along every variable.
    item_unit = 1 / np.sqrt(1 + model.degrees / 4)[:, None]
    trait_unit = 1 / np.sqrt(1 + model.weights.sum() * np.array([0.003, 0.25, 0.25, 0.1]))
    directions = None if basis is None else basis / np.linalg.norm(basis / item_unit, axis=0)

    def unpacked(values: Floats) -> tuple[Floats, Traits]:
        moves, (odds, *others) = values[:-4], (first + values[-4:] * trait_unit).tolist()
        traits = Traits(float(expit(odds)) if is_free[0] else start.traits.lapse, *others)
        if directions is None:
            return start.points + moves.reshape(start.points.shape) * item_unit, traits
        return start.points + directions @ moves[:, None], traits

    def objective(values: Floats) -> tuple[float, Floats]:
        loss, by_points, by_traits = _loss_and_slopes(model, *unpacked(values), is_free, firmness)
        by_moves = by_points * item_unit if directions is None else directions.T @ by_points
        return loss, np.concatenate([by_moves.ravel(), by_traits * trait_unit])

    def stop_in_time(_: Floats) -> None:
        if not run.remaining:
            raise StopIteration

    size = start.points.size if directions is None else directions.shape[1]
    limits = (_LIMITS - first[:, None]) * (is_free / trait_unit)[:, None]
    found = minimize(
        objective,
        np.zeros(size + 4),
        jac=True,
        method="L-BFGS-B",
        bounds=[(None, None)] * size + limits.tolist(),
        callback=stop_in_time,
        options={"ftol": tolerance, "maxiter": max_steps},
    )
    has_settled = bool(run.remaining) and found.nit < max_steps
    return Fit(*unpacked(found.x), start.free, float(found.fun), has_settled)


def _loss_and_slopes(
    model: Model, points: Floats, traits: Traits, is_free: Floats, firmness: float
) -> tuple[float, Floats, Floats]:
    """The slopes are in the points, and in the lapse rate's logit and the other traits."""
    ends = points.T.take(model.ends, axis=1)
    steps = ends[:, 1::2] - ends[:, ::2]
    lengths = steps[0] if model.signed else np.sqrt((steps * steps).sum(axis=0) + _ROUNDING**2)
    near, far = lengths
    chances = model.chances(model.evidence(near, far, traits), traits, model.same)
    pull = -model.weights / chances.value
    force = pull * chances.by_evidence
    forces = (force * model.sensitivities(traits)) * [[-1.0], [1.0]]
    by_growth = force @ model.slopes_in_growth(far - near, traits) if is_free[3] else 0
    loss, by_points = prior(points, model.signed)
    loss, by_points = firmness * loss, firmness * by_points
    if model.before is not None and len(model.before):
        earlier, later = model.before.T
        overlaps = np.maximum(points[earlier, 0] - points[later, 0], 0) / _OVERLAP_SD
        loss += float(overlaps @ overlaps / 2)
        for items, sign in ((earlier, 1), (later, -1)):
            by_points[:, 0] += sign / _OVERLAP_SD * np.bincount(items, overlaps, model.num_items)
    for axis, along in enumerate([forces] if model.signed else steps * (forces / lengths)):
        for items, sign in ((model.ends[1::2], 1), (model.ends[::2], -1)):
            by_points[:, axis] += sign * np.bincount(items.ravel(), along.ravel(), model.num_items)
    lapse, others = traits.lapse, np.array(traits[1:]) * is_free[1:] / TRAIT_SDS
    by_traits = np.array([0, force @ model.sides, pull @ chances.by_band, by_growth])
    by_traits[1:] += others / TRAIT_SDS
    loss += float(others @ others / 2 - model.weights @ np.log(chances.value))
    if is_free[0]:
        attentive, slope = firmness * PRIOR_ATTENTIVE, pull @ chances.by_lapse
        loss -= PRIOR_LAPSES * math.log(lapse) + attentive * math.log1p(-lapse)
        by_traits[0] = (slope * lapse - PRIOR_LAPSES) * (1 - lapse) + attentive * lapse
    return loss, by_points, by_traits * is_free

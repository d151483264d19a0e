"""Cross-validation: how well the optimum, a probit line and a probit plane predict answers they never saw."""

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lloc_opt.analysis.model.fitting import ROUGHLY, START_RANGE, Fit, climb
from lloc_opt.analysis.model.likelihood import Model
from lloc_opt.analysis.model.probit import Basis, Probit
from lloc_opt.analysis.violations.refit import refit, repeated
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.run import Run

# In standard errors. Folds share their training answers, so these errors vary more than independent ones do.
_BETTER_THAN_CHANCE = 3.0
# A plane overfits answers from a line, so less of a lead is enough there.
_CLEAR_FOR_A_PLANE, _PLAUSIBLE_FOR_A_PLANE = 2.0, 1.3
# With thousands of answers a plane also gains a little on a line that is only bent. This share of the line's
# errors, or of its lead over chance if that is less, is too little to matter.
_LEAST_GAIN = 0.05
# With this many answers held out, that gain is several standard errors, and more folds would add nothing.
_ENOUGH_HELD_OUT = 10_000
# Signs of differences settle long before the likelihood does.
_TOLERANCE = 10 * ROUGHLY


class HeldOut(NamedTuple):
    """The shares of held-out weight that three fits get wrong, and what follows from them.

    `needs_second_dimension` is None where the answers are too few, or too noisy, to tell.
    `guessers` are the observers whom the fit finds to guess or to reverse.
    """

    optimum: float
    line: float
    plane: float
    beats_chance: bool
    needs_second_dimension: bool | None
    guessers: tuple[Hashable, ...]
    folds: int


class _Tested(NamedTuple):
    """Held-out trials: how often each was held out, its weight, what each fit misses, and two of their leads.

    A lead is over chance. It leaves out what a mere preference for one side would gain.
    """

    repeats: Ints
    weight: Floats
    optimum: Floats
    line: Floats
    plane: Floats
    lead_of_line: Floats
    lead_of_plane: Floats

    def share(self, missed: Floats) -> float:
        return float(self.repeats @ missed / (self.repeats @ self.weight))

    def z_score(self, gains: Floats) -> float:
        """How many standard errors the total gain lies above none."""
        return float(self.repeats @ gains / (np.sqrt(self.repeats @ gains**2) or 1))


def cross_validate(scale: Probit, run: Run) -> HeldOut | None:
    """None unless every fold that is planned ends in time, and they hold some weight."""
    basis, trials = scale.basis, scale.basis.solved.trials
    planned = min(trials.num_folds, math.ceil(_ENOUGH_HELD_OUT * trials.num_folds / len(trials.repeats)))
    parts = repeated(lambda fold, rng, one: _test(basis, fold, rng, one), range(planned), basis.solved, run)
    if len(parts) < planned or not any(part.weight.any() for part in parts):
        return None
    tested = _Tested._make(map(np.concatenate, zip(*parts, strict=True)))
    optimum, line, plane = map(tested.share, (tested.optimum, tested.line, tested.plane))
    matters = line - plane > _LEAST_GAIN * min(line, 0.5 - line)
    lead = tested.z_score(tested.line - tested.plane) * matters
    needs_plane = True if lead > _CLEAR_FOR_A_PLANE else None if lead > _PLAUSIBLE_FOR_A_PLANE else False
    beats_chance = (
        tested.z_score(tested.lead_of_plane if needs_plane else tested.lead_of_line) > _BETTER_THAN_CHANCE
    )
    guessers = tuple(name for name, observer in scale.observers.items() if observer.kind != "sound")
    return HeldOut(
        optimum, line, plane, beats_chance, needs_plane if beats_chance else None, guessers, planned
    )


def fitted_map(scale: Probit, run: Run) -> dict[Hashable, tuple[float, float]] | None:
    """The likeliest points in a plane, in d', turned so that they spread most along the first axis."""
    solved, found, _ = scale.basis
    rng = np.random.default_rng(run.seed)
    plane = min((_plane(found.model, found.fit, rng, run) for _ in range(2)), key=lambda fit: fit.loss)
    if not (plane := climb(replace(found.model, signed=False), plane, run, ROUGHLY / 100)).converged:
        return None
    centred = plane.points - plane.points.mean(axis=0)
    points = centred @ np.linalg.svd(centred, full_matrices=False)[2].T
    return solved.pairs_by_label(points * (-1 if points[:, 0] @ found.fit.x < 0 else 1))


def _plane(model: Model, line: Fit, rng: np.random.Generator, run: Run) -> Fit:
    noise, x = START_RANGE * rng.random((model.num_items, 3)), line.points
    starts = np.hstack([x, noise[:, :1] * np.ptp(x) / (4 * START_RANGE)]), noise[:, 1:]
    fits = (climb(replace(model, signed=False), line.moved_to(start), run, _TOLERANCE) for start in starts)
    return min(fits, key=lambda fit: fit.loss)


def _test(basis: Basis, fold: int, rng: np.random.Generator, run: Run) -> _Tested:
    (solved, found, _), trials = basis, basis.solved.trials
    model, unseen, worth = found.model, trials.fold(fold, run.seed), trials.worth()
    positions = refit(solved, trials.counts - unseen, rng, run).positions[:, None]
    trained = model.reweighted(worth * (trials.counts - unseen))
    # The whole fit has no fold, which this one may have.
    starts = [found.fit.points] + [START_RANGE * np.nan_to_num(positions, nan=0.5)] * (not model.signed)
    line = min(
        (climb(trained, found.fit.moved_to(x), run, _TOLERANCE) for x in starts), key=lambda fit: fit.loss
    )
    plane = _plane(trained, line, rng, run)
    rows = np.flatnonzero(unseen * ~model.same[model.of_row])
    _, first, trial = np.unique(trials.of_row[rows], return_index=True, return_inverse=True)
    tested = model.select(model.of_row[rows])
    signs = np.where(found.gains.reverses, -1.0, 1.0)[tested.observers] if found.gains else np.ones(len(rows))
    tested, unsigned = replace(tested, gains=signs), replace(tested, gains=signs, signed=False)
    unforeseen = 1 - tested.sides * np.average(model.sides, weights=model.weights * ~model.same + 1e-300)

    def by_trial(share: Floats | float) -> Floats:
        return np.bincount(trial, worth[rows] * share, len(first)).astype(float)

    slacks = unsigned.slacks(positions)  # An item that the optimum does not place means a guess.
    missed, leads = [np.where(np.isnan(slacks), 0.5, slacks <= 0)], []
    for one, fit in ((tested, line), (unsigned, plane)):
        near, far = one.distances(fit.points)
        missed.append(one.evidence(near, far, fit.traits) <= 0)
        leads.append(np.where(signs * (far - near) > 0, 0.5, -0.5) * unforeseen)
    return _Tested(unseen[rows[first]], by_trial(1.0), *map(by_trial, missed + leads))

"""Cross-validation: how well the optimum, a probit line and a probit plane predict answers they never saw."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from lloc_opt.analysis.likelihood import Model
from lloc_opt.analysis.probit import model_of
from lloc_opt.analysis.refit import refit, repeated
from lloc_opt.analysis.solved import Solved
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.run import Run

# In standard errors. Folds share their training answers, so these errors vary more than independent ones do.
_BETTER_THAN_CHANCE, _CLEAR, _PLAUSIBLE = 3.0, 2.5, 1.645
# A plane overfits answers from a line, so less of a lead is enough there.
_CLEAR_FOR_A_PLANE, _PLAUSIBLE_FOR_A_PLANE = 2.0, 1.3
# With thousands of answers a plane also gains a little on a line that is only bent. This share of the line's
# errors, or of its lead over chance if that is less, is too little to matter.
_LEAST_GAIN = 0.05
_TOLERANCE = 1e-6


class HeldOut(NamedTuple):
    """The shares of held-out weight that three fits get wrong, and what follows from them.

    `needs_second_dimension` is None where the answers are too few, or too noisy, to tell.
    `guessers` are the observers who agree with the fit no better than chance, unlike the others.
    """

    optimum: float
    line: float
    plane: float
    beats_chance: bool
    needs_second_dimension: bool | None
    guessers: tuple[Hashable, ...]
    folds: int


class _Tested(NamedTuple):
    """Held-out trials: a row of each, how often it was held out, its weight, and what each fit misses."""

    row: Ints
    repeats: Ints
    weight: Floats
    optimum: Floats
    line: Floats
    plane: Floats

    def share(self, missed: Floats) -> float:
        return float(self.repeats @ missed / (self.repeats @ self.weight))

    def z_score(self, gains: Floats) -> float:
        """How many standard errors the total gain lies above none."""
        return float(self.repeats @ gains / (np.sqrt(self.repeats @ gains**2) or 1))


def cross_validate(solved: Solved, run: Run, lapse: float | None = None) -> HeldOut | None:
    """From the folds that end in time. None if those hold no weight."""
    model, folds = model_of(solved), range(solved.trials.num_folds)
    parts = repeated(lambda fold, rng, one: _test(solved, model, lapse, fold, rng, one), folds, solved, run)
    if not any(part.weight.any() for part in parts):
        return None
    tested = _Tested._make(map(np.concatenate, zip(*parts, strict=True)))
    optimum, line, plane = map(tested.share, (tested.optimum, tested.line, tested.plane))
    matters = line - plane > _LEAST_GAIN * min(line, 0.5 - line)
    lead = tested.z_score(tested.line - tested.plane) * matters
    needs_plane = True if lead > _CLEAR_FOR_A_PLANE else None if lead > _PLAUSIBLE_FOR_A_PLANE else False
    missed = tested.plane if needs_plane else tested.line
    beats_chance = tested.z_score(tested.weight / 2 - missed) > _BETTER_THAN_CHANCE
    guessers = _guessers(solved, tested, missed)
    needs_plane = needs_plane if beats_chance else None
    return HeldOut(optimum, line, plane, beats_chance, needs_plane, guessers, len(parts))


def _test(
    solved: Solved, model: Model, lapse: float | None, fold: int, rng: np.random.Generator, run: Run
) -> _Tested:
    trials = solved.trials
    unseen, worth = trials.fold(fold, run.seed), trials.worth()
    positions = refit(solved, trials.counts - unseen, rng, run).positions[:, None]
    trained = model.reweighted(worth * (trials.counts - unseen))
    line = trained.best_fit(np.nan_to_num(positions, nan=0.5), run, lapse, _TOLERANCE).points
    unsigned, noise = replace(trained, signed=False), rng.random((len(line), 3))
    starts = (np.hstack([line / (np.ptp(line) or 1), noise[:, :1] / 4]), noise[:, 1:])
    plane = min((unsigned.best_fit(start, run, lapse, _TOLERANCE) for start in starts), key=lambda f: f.loss)
    rows = np.flatnonzero(unseen)
    _, first, trial = np.unique(trials.of_row[rows], return_index=True, return_inverse=True)

    def by_trial(share: Floats | float) -> Floats:
        return np.bincount(trial, worth[rows] * share, len(first)).astype(float)

    slacks = (unsigned.slacks(positions), model.slacks(line), unsigned.slacks(plane.points))
    # An item that the optimum does not place means a guess.
    missed = (np.where(np.isnan(slack), 0.5, slack <= 0)[model.of_row[rows]] for slack in slacks)
    return _Tested(rows[first], unseen[rows[first]], by_trial(1.0), *map(by_trial, missed))


def _guessers(solved: Solved, tested: _Tested, missed: Floats) -> tuple[Hashable, ...]:
    """Few answers cannot tell a guesser from the others, so one must also be clearly worse than them."""
    observers = solved.observed.observers
    if observers is None or len(observers.names) < 2:
        return ()
    wrong, weight, squares = (
        np.bincount(observers.of_row[tested.row], tested.repeats * part, len(observers.names))
        for part in (missed, tested.weight, tested.weight**2)
    )
    usual = float(np.quantile(wrong[weight > 0] / weight[weight > 0], 0.5, method="lower"))
    coin_error = np.sqrt(squares) / 2
    at_chance = weight / 2 - wrong < _PLAUSIBLE * coin_error
    # Among hundreds of observers, some would be that unlucky.
    worse = wrong - usual * weight > max(_CLEAR, ndtri(1 - 0.05 / len(weight))) * coin_error
    return tuple(observers.names[code] for code in np.flatnonzero(at_chance & worse))

"""Keep a fit up to date, with so little work for each answer that an observer does not wait."""

import numpy as np

from lloc_opt.analysis.model.fitting import ROUGHLY, Fit, climb, first_guess
from lloc_opt.analysis.model.likelihood import Model
from lloc_opt.analysis.model.mirrors import Joints
from lloc_opt.analysis.model.rivals import peaks, spectral_start
from lloc_opt.analysis.model.slides import losses_at_stops
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.run import Run

_STEPS_PER_ANSWER = 6
_ANSWERS_PER_CHALLENGER = 8
_STOPS, _CLEAR_GAIN = 24, 1.0


class Tracker:
    """In free order a challenger climbs beside the fit from a fresh start, and may replace it."""

    def __init__(self, model: Model, positions: Floats) -> None:
        self.fit = first_guess(model, positions, None, None)
        self._challenger: Fit | None = None
        self._age = 0

    def update(self, model: Model, new_rows: Ints) -> None:
        usual, run, steps = (
            first_guess(model, self.fit.x, None, None),
            Run(),
            _STEPS_PER_ANSWER * len(new_rows),
        )
        traits = self.fit.traits._replace(band=self.fit.traits.band or usual.traits.band)
        fit = Fit(self.fit.points, traits, usual.free)
        if model.signed:
            self.fit = climb(model, fit, run, ROUGHLY, max_steps=steps)
            return
        if len(new_rows) >= model.num_items:
            fit = peaks(model, fit, Joints(np.ones(model.num_items, bool), []), run)[0]
        self.fit = climb(model, _with_jumps(model, fit, np.unique(new_rows)), run, ROUGHLY, max_steps=steps)
        if self._challenger is None or self._age >= _ANSWERS_PER_CHALLENGER:
            self._challenger, self._age = fit.moved_to([*spectral_start(model), fit.x][0]), 0
        self._challenger = climb(model, fit.moved_to(self._challenger.points), run, ROUGHLY, max_steps=steps)
        self._age += len(new_rows)
        if self._challenger.loss < self.fit.loss - _CLEAR_GAIN:
            self.fit, self._challenger = self._challenger, None


def _with_jumps(model: Model, fit: Fit, items: Ints) -> Fit:
    """An item on the wrong side of others cannot climb past them, so these may go anywhere on the line."""
    stops = np.linspace(fit.x.min(), fit.x.max(), _STOPS)
    changes = losses_at_stops(model, fit, stops, Run(), items)
    return fit.moved_to(np.where(changes.min(axis=0) < -_CLEAR_GAIN, stops[changes.argmin(axis=0)], fit.x))

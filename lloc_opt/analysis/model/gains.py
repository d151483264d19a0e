"""Each observer's gain: their sensitivity as a multiple of that of a usual observer.

A guesser has gain 0, and one who answers the opposite question a negative gain. The others come from a
log-normal distribution whose middle and spread are learnt, so an observer with few answers stays near it.
"""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, softmax

from lloc_opt.analysis.model.fitting import Fit
from lloc_opt.analysis.model.likelihood import Model
from lloc_opt.problem.arrays import Bools, Floats, Ints
from lloc_opt.runtime import clock

_TRIED = (
    np.array([-350, -200, -140, -100, -60, -30, -12, 0, 10, 20, 35, 50, 70, 85, 100, 120, 150, 200, 350])
    / 100
)
_GRID = np.arange(-350, 351) / 100
_SHARE_OF_POOR = 0.1
# In standard errors, for one observer.
_CLEAR = 3.0
# However sure its sign is, a gain under this is guessing.
_LEAST_GAIN = 0.15


class Gains(NamedTuple):
    """For each observer. `own` rests on their answers alone, and the others on all observers'."""

    mean: Floats
    intervals: Floats
    own: Floats
    guesses: Bools
    reverses: Bools

    @property
    def are_sound(self) -> Bools:
        return ~(self.guesses | self.reverses)

    def with_sound(self, observers: Ints) -> "Gains":
        """Any of these who was taken for a poor observer gets the usual gain."""
        is_freed = np.isin(np.arange(len(self.mean)), observers) & ~self.are_sound
        mean, own = np.where(is_freed, 1, [self.mean, self.own])
        intervals = np.where(is_freed[:, None], np.nan, self.intervals)
        return Gains(mean, intervals, own, self.guesses & ~is_freed, self.reverses & ~is_freed)


def gains_of(model: Model, fit: Fit, level: float) -> Gains:
    """As multiples of the mean gain of the sound observers."""
    with clock.paused():
        from scipy.interpolate import CubicSpline

    near, far = model.distances(fit.points)
    losses = (replace(model, gains=np.full_like(near, gain)).losses(near, far, fit.traits) for gain in _TRIED)
    deviance = 2 * CubicSpline(_TRIED, [np.bincount(model.observers, loss) for loss in losses])(_GRID).T
    deviance -= deviance.min(axis=1, keepdims=True)
    likelihood, priors = np.exp(-deviance / 2), _priors()
    each = likelihood @ priors.T
    posterior = likelihood * ((softmax(np.log(each).sum(axis=0)) / each) @ priors)
    mean, shares = posterior @ _GRID, posterior.cumsum(axis=1)
    ends = np.column_stack([_GRID[(shares >= (1 + sign * level) / 2).argmax(axis=1)] for sign in (-1, 1)])
    own = likelihood @ _GRID / likelihood.sum(axis=1)
    usual = max(float(np.quantile(mean, 0.5, method="higher")), _LEAST_GAIN)
    from_none, from_usual = (np.sqrt(deviance[:, abs(_GRID - gain).argmin()]) for gain in (0, usual))
    # Among hundreds of observers, some would be that unlucky.
    is_worse = (own < usual / 2) & (from_usual > max(_CLEAR, ndtri(1 - 0.02 / len(own))))
    is_signed = (from_none > _CLEAR) & (abs(own) > _LEAST_GAIN * usual)
    reverses, guesses = is_worse & is_signed & (own < 0), is_worse & ~is_signed
    is_sound = ~(reverses | guesses)
    unit = max(float(mean[is_sound].mean()) if is_sound.any() else 1, _LEAST_GAIN)
    return Gains(mean / unit, ends / unit, own / unit, guesses, reverses)


@cache
def _priors() -> Floats:
    """A row for each middle and spread that the sound observers may have."""
    logs, middles = np.log(np.maximum(_GRID, 1e-9)), np.linspace(-0.3, 0.6, 19)[:, None, None]
    spreads = np.array([0.03, 0.08, 0.15, 0.25, 0.4, 0.6])[:, None]
    sound = np.exp(-(((logs - middles) / spreads) ** 2) / 2 - logs).reshape(-1, len(_GRID))
    poor = np.exp(-((_GRID / 0.03) ** 2) / 2) + 0.03 * (abs(_GRID) < 1.3) + 0.001
    sound, poor = sound / sound.sum(axis=1, keepdims=True), poor / poor.sum()
    return np.asarray((1 - _SHARE_OF_POOR) * sound + _SHARE_OF_POOR * poor)

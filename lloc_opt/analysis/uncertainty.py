"""The intervals of a probit fit: from the curvature at its peak, widened by what it leaves open elsewhere."""

from typing import NamedTuple

import numpy as np

from lloc_opt.analysis.alignment import aligned, extent, hull
from lloc_opt.analysis.curvature import dispersion, drawn_errors
from lloc_opt.analysis.leeway import slides, stretches
from lloc_opt.analysis.likelihood import Fit, Model
from lloc_opt.analysis.trials import Trials
from lloc_opt.problem.arrays import Bools, Floats
from lloc_opt.problem.groups import group_of_items
from lloc_opt.runtime.run import Run

_DRAWS = 2000


class Uncertainty(NamedTuple):
    intervals: Floats
    replicates: Floats
    extremes: Floats
    d_prime: tuple[float, float]
    misfit_widening: float = 1.0

    @classmethod
    def unknown(cls, num_items: int) -> "Uncertainty":
        none = np.empty((0, num_items))
        return cls(np.full((num_items, 2), np.nan), none, none, (np.nan, np.nan))


def uncertainty_of(
    model: Model, fit: Fit, fits_lapse: bool, trials: Trials, positions: Floats, level: float, run: Run
) -> Uncertainty:
    """In the units of `positions`, which is the fit shifted and stretched."""
    x, ordered = fit.points[:, 0], model.signed
    slid = np.sort(aligned(slides(model, fit, level, run).T, positions, ordered, by=x[None]).T)
    extremes = aligned(stretches(model, fit, level, run), positions, ordered)
    # Where trials or observers are resampled whole, their own spread shows any misfit.
    widening = dispersion(model, fit) ** 0.5 if trials.are_plain else 1.0
    errors = widening * drawn_errors(model, fit, fits_lapse, trials, level, _DRAWS, run.seed)
    is_connected = _is_connected(model)
    drawn = np.where(is_connected, x + _of_shape_only(errors, x, is_connected, ordered), np.nan)
    replicates = aligned(drawn, positions, ordered)
    intervals = hull(_central(replicates, level), extent(extremes))
    if ordered:
        _slide_between_neighbours(intervals, slid)
    else:
        intervals = hull(intervals, slid)
        intervals[~is_connected] = intervals[:, 0].min(), intervals[:, 1].max()
    return Uncertainty(intervals + 0.0, replicates, extremes, _length(model, fit, errors, level), widening)


def _length(model: Model, fit: Fit, errors: Floats, level: float) -> tuple[float, float]:
    """The interval of d'. The prior shortens the scale, so this also holds the length without it."""
    x = fit.points[:, 0]
    left, right = (0, -1) if model.signed else (x.argmin(), x.argmax())
    changes = errors[:, right] - errors[:, left]
    shortening = float(np.mean(changes * (errors @ model.prior(fit.points)[1][:, 0])))  # One Newton step.
    low, high = (x[right] - x[left] + _central(changes, level)).tolist()
    return low + min(shortening, 0), high + max(shortening, 0)


def _of_shape_only(errors: Floats, x: Floats, is_connected: Bools, ordered: bool) -> Floats:
    """Without the part that only lengthens the scale, which the delta method also drops.

    Where few answers are wrong the length is open upwards only, but a normal draw would take it through 0.
    """
    length = (x - x[is_connected].mean()) * is_connected
    if ordered:
        length = np.zeros_like(x)
        length[[0, -1]] = -1, 1
    return np.asarray(errors - np.outer(errors @ length / (x @ length or 1), x))


def _slide_between_neighbours(intervals: Floats, slid: Floats) -> None:
    for item in range(1, len(slid) - 1):
        intervals[item, 0] = min(intervals[item, 0], max(slid[item, 0], intervals[item - 1, 0]))
    for item in range(len(slid) - 2, 0, -1):
        intervals[item, 1] = max(intervals[item, 1], min(slid[item, 1], intervals[item + 1, 1]))


def _central(values: Floats, level: float) -> Floats:
    return np.quantile(values, [(1 - level) / 2, (1 + level) / 2], axis=0).T


def _is_connected(model: Model) -> Bools:
    """With the largest group of items. The others may lie anywhere, and face either way."""
    if model.signed:
        return np.ones(model.num_items, bool)
    group = group_of_items(model.num_items, model.rows[model.weights > 0])
    return np.asarray(group == np.bincount(group).argmax())

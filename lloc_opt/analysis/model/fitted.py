"""The whole fit: the likeliest peak, the observers' gains, and noise that grows if the answers show it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from lloc_opt.analysis.data.solved import Solved
from lloc_opt.analysis.estimate import require_level
from lloc_opt.analysis.model.curvature import Curvature
from lloc_opt.analysis.model.fitting import ROUGHLY, Fit, climb, first_guess
from lloc_opt.analysis.model.gains import Gains, gains_of
from lloc_opt.analysis.model.likelihood import Model
from lloc_opt.analysis.model.mirrors import Joints, joints_of
from lloc_opt.analysis.model.own_scales import OwnScales, own_loss, own_scales
from lloc_opt.analysis.model.rivals import peaks
from lloc_opt.problem.arrays import Floats
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run

# For the curvature, which is a dense matrix.
MAX_ITEMS = 2000

_ROUNDS_OF_GAINS, _SETTLED_GAIN = 3, 0.1
# Under the first p-value growing noise is fitted, and under the second the intervals allow for it.
CLEAR_GROWTH, _POSSIBLE_GROWTH = 0.05, 0.1
# Many items are overfitted most in their short distances, which looks like a little growth.
_LEAST_GROWTH = 0.2


class Assumptions(NamedTuple):
    """A trait that is None is fitted. With a lapse rate of 0 the model is that of MLDS, and adds nothing."""

    lapse: float | None = None
    bias: float | None = None
    level: float = 0.95

    def require_valid(self) -> None:
        lapse, bias, level = self
        require_level(level)
        if lapse is not None and not (isinstance(lapse, int | float | np.number) and 0 <= lapse < 1):
            raise InputError(f"the lapse rate must be at least 0 and under 1, not {lapse!r}")
        if bias is True or not (
            bias is None or (isinstance(bias, int | float | np.number) and abs(bias) <= 10)
        ):
            raise InputError(f"the bias must be a number from -10 to 10, or None to fit it, not {bias!r}")


class Fitted(NamedTuple):
    """`rivals` are other scales that the answers cannot rule out; the first `num_folds` are other peaks.

    `growth_p_value` is that of constant noise, or None if it was not tested.
    """

    model: Model
    fit: Fit
    joints: Joints
    rivals: list[Floats]
    num_folds: int
    gains: Gains | None
    own: OwnScales
    growth_p_value: float | None


def model_of(solved: Solved) -> Model:
    instance, trials, observers = solved.instance, solved.trials, solved.observed.observers
    answers = instance.num_items, instance.rows, trials.counts * trials.worth(), solved.ordered
    return Model.of(*answers, instance.swapped, instance.same, observers.of_row if observers else None)


def fitted(
    model: Model, positions: Floats, given: Assumptions, run: Run, preferred: Floats | None = None
) -> Fitted:
    """`positions` are about 1 across. A peak near `preferred`, in d', is taken unless it is ruled out."""
    is_mlds, joints, gains, growth_p_value = given.lapse == 0, joints_of(model), None, None
    if given.bias and not model.sides.any():
        raise InputError("these answers do not say which side was shown first, so they can have no bias")
    guess = first_guess(model, positions, given.lapse, (given.bias or 0) if is_mlds else given.bias)
    fit, *others = peaks(model, guess, joints, run, preferred)
    rivals = [other.x for other in others]
    for _ in range(_ROUNDS_OF_GAINS if model.observers.any() and not is_mlds else 0):
        gains = gains_of(model, fit, given.level)
        before, model = model.gains, replace(model, gains=gains.mean[model.observers])
        fit = climb(model, fit, run, ROUGHLY)
        if abs(model.gains - before).max() < _SETTLED_GAIN:
            break
    own = own_scales(model, fit, gains, run)
    if gains:
        gains = gains.with_sound(own.observers)
        model = replace(model, gains=gains.mean[model.observers])
    fit = climb(model, fit, run)
    if not is_mlds and fit.converged and model.weights.any():
        model = model.with_extents(fit.points)
        growing = climb(model, fit._replace(free=(*fit.free, "growth")), run, ROUGHLY / 100)
        gain = fit.loss - growing.loss
        if own.differ and gain > 0:  # Differences between observers also grow with distance.
            plain, grown = (own_loss(model, one, own.observers, run) for one in (fit, growing))
            gain = min(gain, plain - grown)
        if (
            gain > 0 and model.num_items <= MAX_ITEMS
        ):  # Overfitted hard questions seem less noisy than far ones.
            gain /= Curvature(model, fit).overfit ** 2
        p_value = float(ndtr(-np.sqrt(2 * max(gain, 0)))) if growing.traits.growth > _LEAST_GROWTH else 1.0
        growth_p_value = p_value if growing.converged and run.remaining else None
        if p_value < CLEAR_GROWTH and run.remaining:
            fit = climb(model := model.with_extents(growing.points), growing, run)
        elif p_value < _POSSIBLE_GROWTH:
            rivals.append(growing.x)
    return Fitted(model, fit, joints, rivals, len(others), gains, own, growth_p_value)

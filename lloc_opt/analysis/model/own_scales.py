"""Each observer's own scale: the common one, stretched and bent in two smooth ways.

To a common scale, a difference of shape looks like noise, or even like guessing.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri

from lloc_opt.analysis.model.fitting import ROUGHLY, Fit, climb
from lloc_opt.analysis.model.gains import Gains
from lloc_opt.analysis.model.likelihood import Model
from lloc_opt.problem.arrays import Bools, Floats, Ints
from lloc_opt.runtime.run import Run

_FEWEST_ANSWERS, _ANSWERS_PER_FREE_ITEM, _MOST_OBSERVERS = 60, 8, 40
_SLACK_PRIOR = 0.1
# How often a guesser is allowed to seem to have a scale.
_BY_LUCK = 0.001


class OwnScales(NamedTuple):
    """`lines` has a row, in d', for each of `observers`: those who have answers enough and a scale.

    A line `is_whole` if each item was fitted freely. They are `lengthening` times as long as the
    common scale is to the same observers.
    """

    observers: Ints
    lines: Floats
    is_whole: Bools
    lengthening: float = 1.0
    differ: bool = False


def own_scales(model: Model, fit: Fit, gains: Gains | None, run: Run) -> OwnScales:
    answers, basis = np.bincount(model.observers, model.weights), bends(fit.x)
    is_whole = answers >= _ANSWERS_PER_FREE_ITEM * model.num_items
    kept, lines, ratios, deviance = [], [], [], 0.0
    for who in np.argsort(-answers)[:_MOST_OBSERVERS] if basis.any(axis=0).all() else ():
        if not gains or answers[who] < _FEWEST_ANSWERS:
            break
        own, start = _answers_of(who, model), Fit(fit.points * gains.mean[who], fit.traits, ())
        straight = climb(own, start, run, ROUGHLY, basis[:, :1], _SLACK_PRIOR)
        bent = climb(own, start, run, ROUGHLY, basis, _SLACK_PRIOR)
        gain, length = straight.loss - bent.loss, bent.x[fit.x.argmax()] - bent.x[fit.x.argmin()]
        line, freedom = bent, 2
        if is_whole[who]:  # A free order gives a guesser more room than its number of items suggests.
            line = climb(own, bent._replace(free=set(fit.free) & {"bias"}), run, ROUGHLY, None, _SLACK_PRIOR)
            freedom = model.num_items * (1 if model.signed else 2)
        has_scale = gains.are_sound[who] or 2 * (straight.loss - line.loss) > chdtri(freedom, _BY_LUCK)
        if has_scale and (line.x - line.x.mean()) @ fit.x > 0:
            kept.append(who)
            lines.append(line.x)
            ratios += [length / (np.ptp(straight.x) or 1)] * bool(gains.are_sound[who])
            deviance += 2 * max(gain, 0)
    found = OwnScales(np.array(kept, np.int64), np.reshape(lines, (-1, model.num_items)), is_whole[kept])
    if len(kept) < 2:
        return found
    differ = bool(chdtrc(2 * len(kept) - 2, deviance) < 0.01)
    return found._replace(lengthening=max(1.0, float(np.mean(ratios or 1))), differ=differ)


def own_loss(model: Model, fit: Fit, observers: Ints, run: Run) -> float:
    """Under the traits of this fit, if each of these observers may bend its scale."""
    start, basis = fit._replace(free=()), bends(fit.x)
    return sum(
        climb(_answers_of(who, model), start, run, ROUGHLY, basis, _SLACK_PRIOR).loss for who in observers
    )


def _answers_of(observer: int, model: Model) -> Model:
    own = model.select(model.observers == observer)
    return replace(own, gains=np.ones_like(own.gains))


def bends(x: Floats) -> Floats:
    """A column for the stretch, and two that leave the ends where they are."""
    x = (x - x.min()) / (np.ptp(x) or 1)
    return np.column_stack([x, x * (1 - x), x * x * (1 - x)])

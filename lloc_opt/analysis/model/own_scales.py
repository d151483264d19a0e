"""Each observer's own scale: the common one, stretched and bent in two smooth ways.

To a common scale, a difference of shape looks like noise, or even like guessing.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from lloc_opt.analysis.model.fitting import ROUGHLY, Fit, climb
from lloc_opt.analysis.model.gains import Gains
from lloc_opt.analysis.model.likelihood import Model
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.run import Run

_FEWEST_ANSWERS, _MOST_OBSERVERS = 60, 40
# A guesser gains this much log-likelihood from two bends once in a thousand times.
_CLEAR_BEND = 7.0


class OwnScales(NamedTuple):
    """`lines` has a row, in d', for each of `observers`: those who have answers enough and a scale.

    They are `lengthening` times as long as the common scale is to the same observers.
    """

    observers: Ints
    lines: Floats
    lengthening: float = 1.0
    differ: bool = False


def own_scales(model: Model, fit: Fit, gains: Gains | None, run: Run) -> OwnScales:
    answers, basis, start = np.bincount(model.observers, model.weights), bends(fit.x), fit._replace(free=())
    kept, lines, ratios, deviance = [], [], [], 0.0
    for who in np.argsort(-answers)[:_MOST_OBSERVERS] if basis.any(axis=0).all() else ():
        if not gains or answers[who] < _FEWEST_ANSWERS:
            break
        own = model.select(model.observers == who)
        own = replace(own, gains=np.ones_like(own.gains))
        straight = climb(own, start, run, ROUGHLY, basis[:, :1], firmness=0.1)
        bent = climb(own, start, run, ROUGHLY, basis, firmness=0.1)
        gain, length = straight.loss - bent.loss, bent.x[fit.x.argmax()] - bent.x[fit.x.argmin()]
        if length > 0 and (gains.are_sound[who] or gain > _CLEAR_BEND):
            kept.append(who)
            lines.append(bent.x)
            ratios += [length / (np.ptp(straight.x) or 1)] * bool(gains.are_sound[who])
            deviance += 2 * max(gain, 0)
    found = OwnScales(np.array(kept, np.int64), np.reshape(lines, (-1, model.num_items)))
    if len(kept) < 2:
        return found
    differ = bool(chdtrc(2 * len(kept) - 2, deviance) < 0.01)
    return found._replace(lengthening=max(1.0, float(np.mean(ratios or 1))), differ=differ)


def bends(x: Floats) -> Floats:
    """A column for the stretch, and two that leave the ends where they are."""
    x = (x - x.min()) / (np.ptp(x) or 1)
    return np.column_stack([x, x * (1 - x), x * x * (1 - x)])

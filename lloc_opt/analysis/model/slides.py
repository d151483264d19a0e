"""What the likelihood leaves open far from its peak, where its curvature says nothing.

An item that was only in easy questions can slide a long way, and a gap that no hard question crosses can
grow.
"""

import numpy as np
from scipy.special import chdtri

from lloc_opt.analysis.model.fitting import Fit
from lloc_opt.analysis.model.likelihood import Model
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.run import Run

_STOPS = 41
_WIDEST_GAPS = 20
# As shares of the whole line. In free order the prior speaks against an item that lies far out by itself.
_STRETCHES, _LONG_STRETCHES = [0.05, 0.1, 0.2, 0.35, 0.5, 1.0], [3.0, 100.0]


def slides(model: Model, fit: Fit, level: float, run: Run) -> Floats:
    """The least and greatest place on the line, in d', to which each item can move while the others stay."""
    x, stops = fit.x, np.linspace(fit.x.min(), fit.x.max(), _STOPS)
    places = np.where(losses_at_stops(model, fit, stops, run) <= _allowance(level), stops[:, None], x)
    return np.column_stack([np.minimum(places.min(axis=0), x), np.maximum(places.max(axis=0), x)])


def losses_at_stops(model: Model, fit: Fit, stops: Floats, run: Run, only: Ints | None = None) -> Floats:
    """A row for each stop: what the loss gains if one item moves there alone. It is 0 outside `only`."""
    rows = model.rows
    is_new = np.array([(rows[:, :slot] != rows[:, slot, None]).all(axis=1) for slot in range(4)])
    slots, own = np.nonzero(is_new if only is None else is_new & np.isin(model.ends, only))
    items, moved, losses = rows[own, slots], model.select(own), []
    still, is_moved = fit.x[moved.ends], moved.ends == items
    for places in [still[None], *np.array_split(stops[:, None, None], min(len(stops), 1 + len(own) // 1000))]:
        run.check()
        a, b, c, d = np.where(is_moved, places, still).swapaxes(0, 1)
        near, far = (b - a, d - c) if model.signed else (abs(b - a), abs(d - c))
        losses += [np.bincount(items, some, model.num_items) for some in moved.losses(near, far, fit.traits)]
    return np.asarray(np.array(losses[1:]) - losses[0])


def stretches(model: Model, fit: Fit, level: float, run: Run) -> Floats:
    """Scales in d' that have one gap widened as far as the answers allow, a row for each such gap."""
    x, found = fit.x, []
    order = np.arange(len(x)) if model.signed else x.argsort()
    amounts = np.array([0, *_STRETCHES, *_LONG_STRETCHES * model.signed]) * (x[order[-1]] - x[order[0]])
    for gap in np.argsort(-abs(np.diff(x[order])))[:_WIDEST_GAPS]:
        run.check()
        scales = x + np.outer(amounts, order.argsort() > gap)
        num_beyond = (order.argsort() > gap)[model.ends].sum(axis=0)
        losses = model.select(num_beyond % 4 > 0).losses_of_lines(scales, fit.traits)
        if longest := np.flatnonzero(losses <= losses[0] + _allowance(level))[-1]:
            found.append(scales[longest])
    return np.reshape(found, (-1, len(x)))


def _allowance(level: float) -> float:
    """The loss of log-likelihood that a likelihood-ratio test at this level accepts."""
    return float(chdtri(1, 1 - level)) / 2

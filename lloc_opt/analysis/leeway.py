"""What the likelihood leaves open far from its peak, where its curvature says nothing.

An item that was only in easy questions can slide a long way, and a gap that no hard question crosses can
grow.
"""

import numpy as np
from scipy import sparse
from scipy.special import chdtri

from lloc_opt.analysis.likelihood import Fit, Model, misfits
from lloc_opt.problem.arrays import Floats
from lloc_opt.runtime.run import Run

_STOPS = 41
_WIDEST_GAPS = 20
# As shares of the whole line. In free order the prior speaks against an item that lies far out by itself.
_STRETCHES, _LONG_STRETCHES = [0.05, 0.1, 0.2, 0.35, 0.5, 1.0], [3.0, 100.0]


def slides(model: Model, fit: Fit, level: float, run: Run) -> Floats:
    """The least and greatest place on the line, in d', to which each item can move while the others stay."""
    x, num_rows = fit.points[:, 0], len(model.rows)
    entries = (model.rows.ravel(), np.repeat(np.arange(num_rows), 4))
    rows_of = sparse.csr_array((np.ones(4 * num_rows), entries), (len(x), num_rows))
    scales, spans = np.tile(x, (_STOPS + 1, 1)), np.empty((len(x), 2))
    stops = np.linspace(x.min(), x.max(), _STOPS)
    for item, own in enumerate(np.split(rows_of.indices, rows_of.indptr[1:-1])):
        run.check()
        scales[1:, item] = stops
        losses = misfits(model.rows[own], model.weights[own], scales, fit.lapse, model.signed)
        allowed = scales[losses <= losses[0] + _allowance(level), item]
        spans[item] = allowed.min(), allowed.max()
        scales[:, item] = x[item]
    return spans


def stretches(model: Model, fit: Fit, level: float, run: Run) -> Floats:
    """Scales in d' that have one gap widened as far as the answers allow, a row for each such gap."""
    x, found = fit.points[:, 0], []
    order = np.arange(len(x)) if model.signed else x.argsort()
    amounts = np.array([0, *_STRETCHES, *_LONG_STRETCHES * model.signed]) * (x[order[-1]] - x[order[0]])
    for gap in np.argsort(-abs(np.diff(x[order])))[:_WIDEST_GAPS]:
        run.check()
        scales = x + np.outer(amounts, order.argsort() > gap)
        losses = misfits(model.rows, model.weights, scales, fit.lapse, model.signed)
        if longest := np.flatnonzero(losses <= losses[0] + _allowance(level))[-1]:
            found.append(scales[longest])
    return np.reshape(found, (-1, len(x)))


def _allowance(level: float) -> float:
    """The loss of log-likelihood that a likelihood-ratio test at this level accepts."""
    return float(chdtri(1, 1 - level)) / 2

"""The probit model with lapses, and its best fit.

An answer is given with probability `lapse / 2 + (1 - lapse) * Phi(far - near)`, where the two distances are
in units of the noise (d'). In a fixed order they are signed, as in MLDS, so the scale is not forced to rise.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import kernel
from lloc_opt.runtime.run import Run

# Answers without an error have no likeliest scale, so there are weak priors. In a fixed order these are the
# standard deviations, in d', of a step about the mean step and of the whole range.
_STEP_SD, _RANGE_SD = 2.0, 100.0
# The lapse rate is fitted as if from this many earlier lapses and attentive answers.
PRIOR_LAPSES, PRIOR_ATTENTIVE = 0.1, 15.0

# In d'. Rounding the corner of a distance at 0 lets two items pass each other.
_ROUNDING = 0.05
_START_RANGE, _START_LAPSE = 6.0, 0.03
_LEAST_PROBABILITY = 1e-300
_MAX_STEPS = 2000


class Fit(NamedTuple):
    """`points` has a row for each item, in d'. `loss` is the negative log of likelihood times prior."""

    points: Floats
    lapse: float
    loss: float
    converged: bool


@dataclass(frozen=True, eq=False)
class Model:
    """Distinct rows, each pair with its lower item first. Row i of the data is `rows[of_row[i]]`."""

    num_items: int
    rows: Ints
    of_row: Ints
    weights: Floats
    signed: bool

    @classmethod
    def of(cls, num_items: int, rows: Ints, weights: Floats, signed: bool) -> Self:
        pairs = np.sort(rows.reshape(-1, 2), axis=1)
        near, far = np.unique(pairs @ [num_items, 1], return_inverse=True)[1].reshape(-1, 2).T
        _, first, of_row = np.unique(near * len(pairs) + far, return_index=True, return_inverse=True)
        return cls(
            num_items, pairs.reshape(-1, 4)[first], of_row, np.bincount(of_row, weights).astype(float), signed
        )

    def reweighted(self, weights: Floats) -> Self:
        return replace(self, weights=np.bincount(self.of_row, weights).astype(float))

    @cached_property
    def degrees(self) -> Floats:
        return np.bincount(self.rows.ravel(), np.repeat(self.weights, 4), self.num_items).astype(float)

    def slacks(self, points: Floats) -> Floats:
        """The far distance less the near one, for each row."""
        steps = points[self.rows[:, 1::2]] - points[self.rows[:, ::2]]
        near, far = (steps[..., 0] if self.signed else np.linalg.norm(steps, axis=2)).T
        return np.asarray(far - near)

    def prior(self, points: Floats) -> tuple[float, Floats]:
        """Its loss and gradient. In free order, items come from a normal distribution of unknown spread."""
        if self.signed:
            steps = np.diff(points, axis=0)
            pull = (steps - steps.sum() / max(len(steps), 1)) / _STEP_SD**2 + steps.sum() / _RANGE_SD**2
            return float((steps * pull).sum() / 2), -np.diff(pull, axis=0, prepend=0, append=0)
        centred = points - points.mean(axis=0)
        variance = 1 + (centred**2).mean()
        return points.size / 2 * math.log(variance), centred / variance

    def prior_precision(self, points: Floats) -> Floats:
        """Of points on a line."""
        unit = np.eye(self.num_items)
        if self.signed:
            return np.hstack([self.prior(column[:, None])[1] for column in unit])
        return np.asarray((unit - 1 / self.num_items) / (1 + points.var()))

    def best_fit(self, start: Floats, run: Run, lapse: float | None = None, tolerance: float = 1e-12) -> Fit:
        """Climb from points about 1 across. The lapse rate is fitted unless it is given."""
        # In these units the loss curves about equally along every item.
        unit = 1 / np.sqrt(1 + self.degrees / 4)[:, None]

        def unpacked(values: Floats) -> tuple[Floats, float]:
            return values[:-1].reshape(start.shape) * unit, expit(values[-1]) if lapse is None else lapse

        def objective(values: Floats) -> tuple[float, Floats]:
            points, rate = unpacked(values)
            loss, gradient = self.prior(points)
            misfit, slope = _add_gradient(self.rows, self.weights, points, rate, self.signed, gradient)
            if lapse is not None:
                return loss + misfit, np.append(gradient * unit, 0)
            loss -= PRIOR_LAPSES * math.log(rate) + PRIOR_ATTENTIVE * math.log1p(-rate)
            slope = (slope * rate - PRIOR_LAPSES) * (1 - rate) + PRIOR_ATTENTIVE * rate
            return loss + misfit, np.append(gradient * unit, slope)

        def stop_in_time(_: Floats) -> None:
            if not run.remaining:
                raise StopIteration

        found = minimize(
            objective,
            np.append(_START_RANGE * start / unit, logit(_START_LAPSE)),
            jac=True,
            method="L-BFGS-B",
            bounds=[(None, None)] * start.size + [(-20, 5)],
            callback=stop_in_time,
            options={"ftol": tolerance, "maxiter": _MAX_STEPS},
        )
        points, rate = unpacked(found.x)
        return Fit(points, float(rate), float(found.fun), bool(run.remaining) and found.nit < _MAX_STEPS)


@kernel
def misfits(rows: Ints, weights: Floats, scales: Floats, lapse: float, signed: bool) -> Floats:
    """The negative log-likelihood of each scale."""
    totals = np.zeros(len(scales))
    for number in range(len(scales)):
        x = scales[number]
        for row in range(len(rows)):
            near, far = x[rows[row, 1]] - x[rows[row, 0]], x[rows[row, 3]] - x[rows[row, 2]]
            slack = far - near if signed else abs(far) - abs(near)
            totals[number] -= weights[row] * math.log(_probability(_phi(slack), lapse))
    return totals


@kernel
def _add_gradient(
    rows: Ints, weights: Floats, points: Floats, lapse: float, signed: bool, gradient: Floats
) -> tuple[float, float]:
    """Returns the negative log-likelihood, and its slope in the lapse rate."""
    misfit = lapse_slope = 0.0
    for row in range(len(rows)):
        a, b, c, d = rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]
        near = far = _ROUNDING**2
        for axis in range(points.shape[1]):
            near += (points[b, axis] - points[a, axis]) ** 2
            far += (points[d, axis] - points[c, axis]) ** 2
        near, far = math.sqrt(near), math.sqrt(far)
        slack = points[d, 0] - points[c, 0] - points[b, 0] + points[a, 0] if signed else far - near
        attentive = _phi(slack)
        probability = _probability(attentive, lapse)
        misfit -= weights[row] * math.log(probability)
        lapse_slope -= weights[row] * (0.5 - attentive) / probability
        force = (
            weights[row] * (1 - lapse) * math.exp(-slack * slack / 2) / math.sqrt(2 * math.pi) / probability
        )
        for axis in range(points.shape[1]):
            pull = force if signed else force * (points[b, axis] - points[a, axis]) / near
            push = force if signed else force * (points[d, axis] - points[c, axis]) / far
            gradient[a, axis] -= pull
            gradient[b, axis] += pull
            gradient[c, axis] += push
            gradient[d, axis] -= push
    return misfit, lapse_slope


@kernel
def _phi(slack: float) -> float:
    return math.erfc(-slack / math.sqrt(2)) / 2


@kernel
def _probability(attentive: float, lapse: float) -> float:
    return lapse / 2 + (1 - lapse) * attentive + _LEAST_PROBABILITY

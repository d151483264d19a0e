"""Fit a power law and a logarithm to a scale, against the physical values of its stimuli."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import boxcox

from lloc_opt.analysis.model.probit import Probit
from lloc_opt.problem.arrays import Floats

_EXPONENTS = np.arange(-600, 1201) / 200
# Two parameters and the fixed first point would fit any three stimuli.
_FEWEST_VALUES = 4


class Law(NamedTuple):
    """The curve `start + factor * (value**exponent - least**exponent) / exponent`, fitted by least squares.

    Exponent 0 stands for `log(value / least)`. The curve meets the scale at the least value, and values are
    taken as shares of the greatest. `error` is the root mean square of its distances from the scale.
    """

    exponent: float
    interval: tuple[float, float] | None
    error: float
    start: float
    factor: float
    least: float
    greatest: float

    def __call__(self, values: Floats) -> Floats:
        shares, exponent = np.asarray(values) / self.greatest, np.array([self.exponent])
        return self.start + self.factor * _curves(shares, self.least / self.greatest, exponent)[0]

    def __str__(self) -> str:
        if self.exponent == 0 and self.interval is None:
            return f"Logarithm: root mean square error {self.error:.3f}."
        interval = " ({:z.2f} to {:z.2f})".format(*self.interval) if self.interval else ""
        return f"Power law: exponent {self.exponent:z.2f}{interval}, root mean square error {self.error:.3f}."


def fit_laws(scale: Probit, by_label: Mapping[Hashable, float]) -> dict[str, Law]:
    """The key "power" needs four distinct values and none below 0; "logarithm" needs them all above 0."""
    values = np.array([by_label[label] for label in scale.positions], float)
    if len(np.unique(values)) < _FEWEST_VALUES or values.min() < 0 or np.isnan(scale.replicates).any():
        return {}
    scales = np.vstack([list(scale.positions.values()), scale.extremes, scale.replicates])
    starts = scales[:, values == values.min()].mean(axis=1, keepdims=True)
    rises, shares, num_extremes = scales - starts, values / values.max(), len(scale.extremes)

    def law(exponents: Floats) -> Law:
        curves = _curves(shares, shares.min(), exponents)
        lengths = np.linalg.norm(curves, axis=1)
        best = abs(rises @ (curves / lengths[:, None]).T).argmax(axis=1)
        factor = rises[0] @ curves[best[0]] / lengths[best[0]] ** 2
        error = np.sqrt(np.mean((rises[0] - factor * curves[best[0]]) ** 2))
        own, drawn = np.split(exponents[best], [1 + num_extremes])
        interval = None
        if len(exponents) > 1 and len(drawn):
            ends = np.append(own, np.quantile(drawn, [(1 - scale.level) / 2, (1 + scale.level) / 2]))
            interval = float(ends.min()), float(ends.max())
        fields = (error, starts[0, 0], factor, values.min(), values.max())
        return Law(float(own[0]), interval, *map(float, fields))

    if values.min() == 0:
        return {"power": law(_EXPONENTS[_EXPONENTS > 0])}
    return {"power": law(_EXPONENTS), "logarithm": law(np.zeros(1))}


def _curves(shares: Floats, least: float, exponents: Floats) -> Floats:
    """A row for each exponent (the Box-Cox transform)."""
    return np.asarray(boxcox(shares, exponents[:, None]) - boxcox(least, exponents[:, None]))

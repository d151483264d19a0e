"""Do groups differ in the shape of their scales, and do they differ in sensitivity?

Where there are enough observers, they are the units: each has a value in each of their groups, and the test
flips the signs of their contributions. Otherwise the fits are compared within their own uncertainty.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.linalg import pinvh
from scipy.special import chdtrc, ndtri, stdtrit

from lloc_opt.analysis.data.trials import FEWEST_OBSERVERS
from lloc_opt.analysis.model.probit import Probit, Span
from lloc_opt.problem.arrays import Bools, Floats

MAX_ITEMS = 500
_FLIPS = 1999
_ROUNDS = 30


class Difference(NamedTuple):
    """`size` is by how much the first of `groups` lies above the second: in d', or on the scale at `item`.

    They are the two that differ most, and `interval` allows for that choice. Both are NaN where the scales
    have no common unit.
    """

    p_value: float
    size: float
    interval: Span
    groups: tuple[Hashable, Hashable]
    item: Hashable | None
    unit: Literal["answer", "observer"]
    is_paired: bool


class _Panel(NamedTuple):
    """`values[observer, group]` is a vector, where the observer `is_in` the group, and otherwise 0."""

    values: Floats
    is_in: Bools

    @property
    def means(self) -> Floats:
        return np.asarray(self.values.sum(axis=0) / self.is_in.sum(axis=0)[:, None])

    def p_value(self, seed: int) -> float:
        """Flipping signs needs no equal variances or sizes, which shuffling observers would."""
        sizes = self.is_in.sum(axis=0)[:, None]
        excess = (self.values - self.values.sum(axis=(0, 1)) / sizes.sum()) * self.is_in[..., None]
        parts = (excess / sizes - excess.sum(axis=1, keepdims=True) / sizes.sum()) * np.sqrt(sizes)
        signs = np.random.default_rng(seed).choice([-1.0, 1.0], (1 + _FLIPS, len(parts)))
        signs[0] = 1
        spreads = ((signs @ parts.reshape(len(parts), -1)) ** 2).sum(axis=1)
        return float(np.mean(spreads >= spreads[0] * (1 - 1e-9)))

    def reach(self, pair: list[int], column: int, level: float) -> float:
        """Half the t interval of a difference of means. An observer who is in both groups is one unit."""
        sizes = self.is_in[:, pair].sum(axis=0)
        errors = (self.values[:, pair, column] - self.means[pair, column]) * self.is_in[:, pair]
        parts = errors @ ([1, -1] / np.sqrt(sizes * (sizes - 1)))
        return float(stdtrit(sizes.min() - 1, (1 + level) / 2) * np.linalg.norm(parts))


def shape_difference(scales: Mapping[Hashable, Probit], has_one_unit: bool, seed: int) -> Difference | None:
    """None if a scale has no intervals, or the groups share too few items or have too many."""
    fits = list(scales.values())
    labels = [label for label in fits[0].positions if all(label in fit.positions for fit in fits)]
    if len(labels) < 3 or not all(len(fit.replicates) for fit in fits):
        return None
    places = [_places(fit, labels) for fit in fits]
    positions = np.array([[fit.positions[label] for label in labels] for fit in fits])
    spans = np.array([[fit.intervals[label] for label in labels] for fit in fits])
    panel = None
    if has_one_unit and _has_enough_observers(fits):
        values = [np.asarray(fit.basis.uncertainty.by_observer) for fit in fits]
        panel = _panel(fits, [lines[:, own] for lines, own in zip(values, places, strict=True)])
        positions = panel.means
    elif max(len(fit.positions) for fit in fits) > MAX_ITEMS:
        return None
    p_value = panel.p_value(seed) if panel else _p_value_of_one_shape(fits, places)
    found = _widest(list(scales), labels, positions, spans, fits[0].level, p_value, panel)
    return found if has_one_unit else found._replace(size=np.nan, interval=(np.nan, np.nan))


def sensitivity_difference(scales: Mapping[Hashable, Probit], seed: int) -> Difference | None:
    """None if a d' has no interval."""
    fits, panel = list(scales.values()), None
    lengths = np.array([[fit.d_prime] for fit in fits])
    spans, level = np.array([[fit.d_prime_interval] for fit in fits]), fits[0].level
    if np.isnan(spans).any():
        return None
    if _has_enough_observers(fits):
        gains = [fit.basis.fitted.gains for fit in fits]
        owns = [one.own - one.own[one.are_sound].mean() for one in gains if one]
        panel = _panel(fits, [length * (1 + own[:, None]) for length, own in zip(lengths, owns, strict=True)])
        p_value = panel.p_value(seed)
    else:  # Cochran's Q, with the side of each interval that faces the others.
        precisions = _errors(lengths, spans, lengths < lengths.mean(), level) ** -2
        middle = np.average(lengths, weights=precisions)
        p_value = float(chdtrc(len(fits) - 1, (precisions * (lengths - middle) ** 2).sum()))
    return _widest(list(scales), [None], lengths, spans, level, p_value, panel)


def _has_enough_observers(fits: Sequence[Probit]) -> bool:
    names = [{name for name, one in fit.observers.items() if one.kind == "sound"} for fit in fits]
    return len(set().union(*names)) >= FEWEST_OBSERVERS and min(map(len, names)) > 1


def _places(fit: Probit, labels: Sequence[Hashable]) -> list[int]:
    place = {label: item for item, label in enumerate(fit.basis.solved.instance.labels)}
    return [place[label] for label in labels]


def _panel(fits: Sequence[Probit], values: Sequence[Floats]) -> _Panel:
    row = {name: k for k, name in enumerate(dict.fromkeys(name for fit in fits for name in fit.observers))}
    panel = _Panel(np.zeros((len(row), len(fits), values[0].shape[1])), np.zeros((len(row), len(fits)), bool))
    for group, (fit, own) in enumerate(zip(fits, values, strict=True)):
        rows = [row[name] for name in fit.observers]
        is_sound = np.array([one.kind == "sound" for one in fit.observers.values()])
        panel.values[rows, group], panel.is_in[rows, group] = own * is_sound[:, None], is_sound
    return panel


def _p_value_of_one_shape(fits: Sequence[Probit], places: Sequence[list[int]]) -> float:
    """How far the fits are from multiples of one line: a ratio of likelihoods, each taken to be normal."""
    lines, precisions = [], []
    for fit, own in zip(fits, places, strict=True):
        x, errors = fit.basis.fitted.fit.x[own], fit.basis.uncertainty.errors[:, own]
        lines.append(x[1:] - x[0])
        precisions.append(pinvh(np.cov((errors[:, 1:] - errors[:, :1]).T)))
    points, precision = np.array(lines), np.array(precisions)
    pulls = np.einsum("gij,gj->gi", precision, points)
    sureness = (pulls * points).sum(axis=1)
    shape = points[sureness.argmax()]
    for _ in range(_ROUNDS):
        gains = pulls @ shape / (precision @ shape @ shape)
        shape = np.linalg.lstsq(np.tensordot(gains**2, precision, 1), gains @ pulls)[0]
    misfit = sureness.sum() - ((pulls @ shape) ** 2 / (precision @ shape @ shape)).sum()
    return float(chdtrc((len(fits) - 1) * (len(shape) - 1), max(misfit, 0)))


def _errors(values: Floats, spans: Floats, is_upward: Bools, level: float) -> Floats:
    reach = np.where(is_upward, spans[..., 1] - values, values - spans[..., 0])
    return np.asarray(np.maximum(reach / ndtri((1 + level) / 2), 1e-9))


def _widest(
    names: list[Hashable],
    items: Sequence[Hashable],
    values: Floats,
    spans: Floats,
    level: float,
    p_value: float,
    panel: _Panel | None,
) -> Difference:
    """The greatest difference, with Bonferroni's interval."""
    column = int(np.ptp(values, axis=0).argmax())
    pair = values[:, column].argsort()[[-1, 0]].tolist()
    size = float(np.ptp(values[:, column]))
    each = 1 - (1 - level) / (len(items) * len(names) * (len(names) - 1) / 2)
    if panel:
        below = above = panel.reach(pair, column, each)
    else:
        own = values[pair, column], spans[pair, column]
        sides = (_errors(*own, np.array(is_upward), level) for is_upward in ([False, True], [True, False]))
        below, above = (float(ndtri((1 + each) / 2) * np.linalg.norm(errors)) for errors in sides)
    is_paired = bool(panel and (panel.is_in.sum(axis=1) > 1).any())
    groups, interval = (names[pair[0]], names[pair[1]]), (size - below, size + above)
    return Difference(
        p_value, size, interval, groups, items[column], "observer" if panel else "answer", is_paired
    )

"""The model of the observer.

The evidence on a trial is `gain * (far - near) / noise + side * bias`, plus Gaussian noise of size 1, so the
distances are in units of d'. Beyond `band` it gives an answer, and within it the answer "same". A lapse
answers at random. In a fixed order the distances are signed, as in MLDS, so the scale is not forced to rise.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import ndtr

from lloc_opt.problem.arrays import Bools, Floats, Ints

_LEAST_CHANCE = 1e-300
_CELLS_AT_A_TIME = 50_000


class Traits(NamedTuple):
    """The share of lapses; the lean to the first side and half the band of "same", in d'; and the `growth`.

    That is the share of the noise, at a typical distance, that is in proportion to the distances compared.
    """

    lapse: float = 0.0
    bias: float = 0.0
    band: float = 0.0
    growth: float = 0.0


class Chances(NamedTuple):
    """The probability of an answer, and its slopes in the evidence, in the band and in the lapse rate."""

    value: Floats
    by_evidence: Floats
    by_band: Floats
    by_lapse: Floats


@dataclass(frozen=True, eq=False)
class Model:
    """Distinct answers `(near pair, far pair)`, each pair with its lower item first.

    Row i of the data is `rows[of_row[i]]`. `sides` is 1 where the near pair was shown first, -1 where it was
    shown second, and 0 where that is unknown. `same` marks the answers that chose neither pair. Noise may
    grow with `extents`, the size of each row's two distances as a multiple of the mean. Each pair of
    items in `before` is known to lie in that order.
    """

    num_items: int
    rows: Ints
    of_row: Ints
    weights: Floats
    sides: Floats
    same: Bools
    observers: Ints
    gains: Floats
    extents: Floats
    signed: bool
    num_choices: int
    before: Ints | None = None

    @classmethod
    def of(
        cls,
        num_items: int,
        rows: Ints,
        weights: Floats,
        signed: bool,
        swapped: Bools | None = None,
        same: Bools | None = None,
        observers: Ints | None = None,
    ) -> Self:
        sides = np.zeros(len(rows), np.int64) if swapped is None else np.where(swapped, -1, 1)
        same = np.zeros(len(rows), bool) if same is None else same
        observers = np.zeros(len(rows), np.int64) if observers is None else observers
        pairs = np.sort(rows.reshape(-1, 2, 2))
        first = key = np.zeros(len(rows), np.int64)
        for part in (*(pairs @ [num_items, 1]).T, 6 * observers + 3 * same + sides + 1):
            part = np.unique(part, return_inverse=True)[1]
            _, first, key = np.unique(key * len(rows) + part, return_index=True, return_inverse=True)
        return cls(
            num_items=num_items,
            rows=pairs.reshape(-1, 4)[first],
            of_row=key,
            weights=np.bincount(key, weights, len(first)).astype(float),
            sides=sides[first].astype(float),
            same=same[first],
            observers=observers[first],
            gains=np.ones(len(first)),
            extents=np.ones(len(first)),
            signed=signed,
            num_choices=2 + bool(same.any()),
        )

    def reweighted(self, weights: Floats) -> Self:
        """With a weight for each row of the data."""
        return replace(self, weights=np.bincount(self.of_row, weights).astype(float))

    def select(self, kept: Any) -> Self:
        """Some of the distinct answers, which no longer know their rows of the data."""
        names = ("rows", "weights", "sides", "same", "observers", "gains", "extents")
        return replace(self, of_row=self.of_row[:0], **{name: getattr(self, name)[kept] for name in names})

    @cached_property
    def ends(self) -> Ints:
        return np.ascontiguousarray(self.rows.T)

    @cached_property
    def degrees(self) -> Floats:
        return np.bincount(self.ends.ravel(), np.tile(self.weights, 4), self.num_items).astype(float)

    def distances(self, points: Floats) -> Floats:
        """The near ones and the far ones. `points` has a row for each item."""
        ends = points.take(self.ends, axis=0)
        steps = ends[1::2] - ends[::2]
        return np.asarray(steps[..., 0] if self.signed else np.sqrt((steps * steps).sum(axis=2)))

    def slacks(self, points: Floats) -> Floats:
        near, far = self.distances(points)
        return np.asarray(far - near)

    def with_extents(self, points: Floats) -> Self:
        total = abs(self.distances(points).sum(axis=0))
        return replace(self, extents=total / (np.average(total, weights=self.weights) or 1))

    def sensitivities(self, traits: Traits) -> Floats:
        """The evidence that one unit of difference gives, for each answer."""
        return self.gains / (1 + traits.growth * (self.extents - 1)) if traits.growth else self.gains

    def slopes_in_growth(self, slacks: Floats, traits: Traits) -> Floats:
        """Of the evidence."""
        return self.gains * slacks * (1 - self.extents) / (1 + traits.growth * (self.extents - 1)) ** 2

    def evidence(self, near: Floats, far: Floats, traits: Traits) -> Floats:
        """For the near pair, before the Gaussian noise. The answers lie along the last axis."""
        sensed = self.sensitivities(traits) * (far - near)
        return np.asarray(sensed + traits.bias * self.sides if traits.bias else sensed)

    def losses(self, near: Floats, far: Floats, traits: Traits) -> Floats:
        """The negative log-likelihood of each answer."""
        attentive = _attentive(self.evidence(near, far, traits), traits.band, self.same)
        return np.asarray(-self.weights * np.log(self._with_lapses(attentive, traits.lapse)))

    def losses_of_lines(self, lines: Floats, traits: Traits) -> Floats:
        """The negative log-likelihood of each row of positions."""
        totals, at_once = [], _CELLS_AT_A_TIME // (len(self.rows) + 1) + 1
        for first in range(0, len(lines), at_once):
            a, b, c, d = (lines[first : first + at_once].take(end, axis=1) for end in self.ends)
            near, far = (b - a, d - c) if self.signed else (abs(b - a), abs(d - c))
            totals.append(self.losses(near, far, traits).sum(axis=1))
        return np.concatenate(totals)

    def chances(self, evidence: Floats, traits: Traits, same: Bools) -> Chances:
        """That the near pair is chosen or, where `same` is set, that neither is."""
        attentive = _attentive(evidence, traits.band, same)
        by_evidence = (1 - traits.lapse) * _density(evidence - traits.band)
        by_band = -by_evidence
        if same.any():
            upper, lower = by_evidence[same], (1 - traits.lapse) * _density(evidence[same] + traits.band)
            by_evidence[same], by_band[same] = lower - upper, lower + upper
        value = self._with_lapses(attentive, traits.lapse)
        return Chances(value, by_evidence, by_band, 1 / self.num_choices - attentive)

    def _with_lapses(self, attentive: Floats, lapse: float) -> Floats:
        return (1 - lapse) * attentive + (lapse / self.num_choices + _LEAST_CHANCE)


def _attentive(evidence: Floats, band: float, same: Bools) -> Floats:
    chance = ndtr(evidence - band)
    if same.any():
        size = abs(evidence[..., same])  # In this tail the difference keeps its digits.
        chance[..., same] = ndtr(band - size) - ndtr(-band - size)
    return np.asarray(chance)


def _density(z: Floats) -> Floats:
    return np.asarray(np.exp(-0.5 * z * z) * (1 / math.sqrt(2 * math.pi)))

"""On the line, exactly how far the points can move while every triplet keeps its answer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lloc_opt.geometry.forms import forms_in_order
from lloc_opt.geometry.ranges import PinnedCell
from lloc_opt.problem.arrays import Floats
from lloc_opt.problem.limits import require_at_most
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run
from lloc_opt.studies.alignment import pinned
from lloc_opt.studies.points import distance_ranks, on_line

MAX_POINTS = 500


@dataclass(frozen=True, eq=False)
class Ranges:
    """With the ends pinned at 0 and 1, weakly isotonic placements keep point i within `lower[i]..upper[i]`.

    They come arbitrarily close to both. `points` is the set itself, pinned. `farthest` is a limit of such
    placements that moves a point by the whole `radius`.
    """

    points: Floats
    lower: Floats
    upper: Floats
    radius: float
    farthest: Floats


def exact_ranges(x: ArrayLike, run: Run | None = None) -> Ranges:
    """The range of each point, by two LPs. Bounds err by about 1e-9 at most, and only outwards.

    >>> ranges = exact_ranges([0, 1, 5])
    >>> ranges.lower, ranges.upper, round(ranges.radius, 9)
    (array([0., 0., 1.]), array([0. , 0.5, 1. ]), 0.3)
    """
    line = on_line(x)
    require_at_most(len(line), MAX_POINTS, "points")
    cell, points = _cell(x, run or Run()), pinned(line, line)
    extremes = [cell.extreme(item, side) for side in (-1, 1) for item in range(len(line))]
    bounds = np.array([extreme.bound for extreme in extremes]).reshape(2, -1)
    moves = abs(bounds - points)
    return Ranges(points, bounds[0], bounds[1], float(moves.max()), extremes[moves.argmax()].point)


def _cell(x: ArrayLike, run: Run) -> PinnedCell:
    """Each anchor's neighbours in distance imply its other triplets; those of the ends fix the order."""
    ranks = distance_ranks(x)
    left = int(np.argmin(np.array(x, object)))
    places = ranks[left]
    if not places.any():
        raise InputError("the ends cannot be pinned: all points coincide")
    by_distance = np.argsort(ranks, axis=1, kind="stable")
    anchors = np.repeat(np.arange(len(ranks)), len(ranks) - 1)
    near, far = by_distance[:, :-1].ravel(), by_distance[:, 1:].ravel()
    forms = forms_in_order(np.stack([anchors, near, anchors, far], axis=1), places)
    tied = ranks[anchors, near] == ranks[anchors, far]
    return PinnedCell(forms[~tied], len(ranks), (left, int(places.argmax())), run, forms[tied])

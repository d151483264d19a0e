"""Ellenberg and Jain's open problem on a grid: stay clear of all bisectors, and leave the smallest hole."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real

import numpy as np

from lloc_opt.backends.sat import SatSolver
from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Progress, Run, Stopped
from lloc_opt.studies.grid_model import GridModel
from lloc_opt.studies.grid_result import GridResult
from lloc_opt.studies.study import require_count

MAX_SIDE = 16

_BOUND_GROWTH = Fraction(9, 8)

# The point (x / w, y / w), in steps of the grid. Holes are kept as squared radii in those steps, exactly.
Spot = tuple[int, int, int]


@dataclass(frozen=True)
class SmallestHole(GridResult):
    """Divided by `side - 1`, the points lie at the Hausdorff distance `hole` from the unit square."""

    beta: float
    hole: float
    lower_bound: float

    def __str__(self) -> str:
        return self._verdict(
            f"a hole of radius {self.hole:.4f} on the {self.side} x {self.side} grid at beta {self.beta:g}",
            f"every such set leaves at least {math.floor(self.lower_bound * 1e4) / 1e4:.4f}",
        )


def smallest_hole(
    side: int,
    beta: float | Fraction = 0.0,
    time_limit: float | None = 60,
    on_progress: Callable[[Progress], object] | None = None,
) -> SmallestHole:
    """Among subsets of a grid that spans the unit square, with no point within `beta` of the bisector of two
    others, the one at the least Hausdorff distance from the whole square.

    >>> print(smallest_hole(3))
    Proved optimal: a hole of radius 0.6250 on the 3 x 3 grid at beta 0.
    """
    require_count(side, "the side of the grid", 2, MAX_SIDE)
    if not isinstance(beta, Real) or not 0 <= float(beta) <= 1:
        raise InputError(f"beta must be a number from 0 to 1, not {beta!r}")
    run, steps = Run(time_limit, on_progress=on_progress), int(side) - 1
    with SatSolver(run) as sat:
        search = _HoleSearch(sat, steps)
        run.standing = lambda: (_rounded_radius(search.hole, steps), _rounded_radius(search.bound, steps))
        with run, suppress(Stopped):
            search.finish(GridModel(sat, (side, side), run, margin=Fraction(str(beta)) * steps))
    proved = search.bound >= search.hole
    return SmallestHole(
        side=steps + 1,
        beta=float(beta),
        status="optimal" if proved else "feasible",
        stopped_by=None if proved else run.stopped_by,
        hole=math.sqrt(search.hole) / steps,
        lower_bound=math.sqrt(search.bound) / steps,
        points=search.points.tolist(),
        seconds=run.elapsed,
    )


def _rounded_radius(square: Fraction, steps: int) -> Fraction:
    return round(Fraction(math.sqrt(square) / steps), 4)


class _HoleSearch:
    """A set must come near every spot of the square. A spot becomes a clause once some set has missed it."""

    def __init__(self, sat: SatSolver, steps: int) -> None:
        self._sat, self._steps = sat, steps
        self._spots: list[Spot] = []
        self.points = np.full((1, 2), steps // 2)
        self.hole, _ = deepest_spot(self.points, steps)
        self.bound = Fraction(1, 2)  # What the whole grid leaves.

    def finish(self, model: GridModel) -> None:
        """Take turns at beating the best set and at raising the bound, which an early stop reports."""
        self._sat.add(model.chosen.ravel().tolist())
        model.break_symmetry()
        for _ in zip(self._ask_all(model, False), self._ask_all(model, True), strict=False):
            pass

    def _ask_all(self, model: GridModel, from_below: bool) -> Iterator[None]:
        while self.bound < self.hole:
            limit = min(self.bound * _BOUND_GROWTH, self.hole) if from_below else self.hole
            asked, covered = int(self._sat.new_variables(1)[0]), 0
            while self.bound < limit <= self.hole:
                for spot in self._spots[covered:]:
                    near = _squares(model.cells, np.array([spot]))[0] < math.ceil(limit * spot[2] ** 2)
                    self._sat.add([-asked, *model.chosen.ravel()[near].tolist()])
                covered = len(self._spots)
                verdict = self._sat.solve([asked])
                if verdict:
                    self._offer(model.points())
                elif verdict is False:
                    self.bound = limit
                yield
            self._sat.add([-asked])

    def _offer(self, points: Ints) -> None:
        hole, spot = deepest_spot(points, self._steps)
        self._spots.append(spot)
        if hole < self.hole:
            self.points, self.hole = points, hole


def deepest_spot(points: Ints, steps: int) -> tuple[Fraction, Spot]:
    """The spot of the square farthest from the points. It is where two bisectors or sides cross."""
    first, second = (points[side] for side in np.triu_indices(len(points), 1))
    bisectors = np.column_stack([2 * (first - second), (second**2 - first**2).sum(axis=1)])
    lines = np.concatenate([bisectors, [[1, 0, 0], [1, 0, -steps], [0, 1, 0], [0, 1, -steps]]])
    one, other = np.triu_indices(len(lines), 1)
    spots = np.cross(lines[one], lines[other])
    spots *= np.sign(spots[:, 2:])
    spots = spots[
        (spots[:, 2] > 0) & ((spots[:, :2] >= 0) & (spots[:, :2] <= steps * spots[:, 2:])).all(axis=1)
    ]
    squares = _squares(points, spots).min(axis=1)
    # Division rounds monotonically, so the deepest spot is among those that tie in floats.
    depths = squares / spots[:, 2] ** 2
    tied = np.column_stack([squares, spots])[depths == depths.max()].tolist()
    return max((Fraction(square, w**2), (x, y, w)) for square, x, y, w in tied)


def _squares(points: Ints, spots: Ints) -> Ints:
    """By spot and point, the squared distance times w²."""
    x, y, w = spots.T[:, :, None]
    return np.asarray((x - w * points[:, 0]) ** 2 + (y - w * points[:, 1]) ** 2)

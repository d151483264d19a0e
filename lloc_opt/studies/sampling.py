"""Random point sets, and embeddings of them that satisfy every triplet."""

import numpy as np

from lloc_opt.problem.arrays import Floats
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Run
from lloc_opt.studies.alignment import procrustes
from lloc_opt.studies.embedding import loss_of, minimise
from lloc_opt.studies.points import all_triplets

MAX_POINTS = 200
MAX_DIMENSION = 20

_MAX_FAILURES_IN_A_ROW = 200


def uniform_points(count: int, dimension: int, rng: np.random.Generator, corner: float = 0.0) -> Floats:
    """Uniform in the unit cube, less the cube of side `corner` at the origin."""
    points = rng.random((count, dimension))
    while (inside := (points < corner).all(axis=1)).any():
        points[inside] = rng.random((int(inside.sum()), dimension))
    return points


class Sampler:
    """Draws embeddings of `points` from random starts, and counts the starts that end in a local minimum."""

    def __init__(self, points: Floats) -> None:
        self._points = points
        rows = all_triplets(points)[:, [0, 1, 0, 2]]
        self._loss = loss_of(rows, np.ones(len(rows)), len(points))
        self.failures = 0

    def draw(self, rng: np.random.Generator, run: Run) -> Floats:
        """A placement that satisfies every triplet, aligned with the points."""
        for _ in range(_MAX_FAILURES_IN_A_ROW):
            placement = rng.standard_normal(self._points.shape)
            if minimise(self._loss, placement, run):
                return procrustes(self._points, placement)
            self.failures += 1
        raise SolverError(f"none of {_MAX_FAILURES_IN_A_ROW} random starts satisfied every triplet")

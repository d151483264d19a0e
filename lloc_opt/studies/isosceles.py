"""The largest subset of a square grid with no isosceles triangle."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations_with_replacement, product

import numpy as np

from lloc_opt.backends.sat import SatSolver
from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.run import Progress, Run, Stopped
from lloc_opt.studies.grid_model import GridModel
from lloc_opt.studies.grid_result import GridResult
from lloc_opt.studies.study import require_count

MAX_SIDE = 32

Shape = tuple[int, int]
Slices = Iterator[bool]


@dataclass(frozen=True)
class IsoscelesFree(GridResult):
    """No such subset of the grid has more than `upper_bound` points."""

    size: int
    upper_bound: int

    def __str__(self) -> str:
        found = f"{self.size} of the {self.side} x {self.side} points, with no isosceles triangle"
        return self._verdict(found, f"no such set has more than {self.upper_bound}")


def largest_isosceles_free(
    side: int, time_limit: float | None = 60, on_progress: Callable[[Progress], object] | None = None
) -> IsoscelesFree:
    """Flat triangles count as isosceles. At the time limit, or at Ctrl-C, returns the best set and a bound.

    >>> print(largest_isosceles_free(4))
    Proved optimal: 6 of the 4 x 4 points, with no isosceles triangle.
    """
    require_count(side, "the side of the grid", 1, MAX_SIDE)
    run = Run(time_limit, on_progress=on_progress)
    rectangles = _Rectangles(side, run)
    grid = side, side
    run.standing = lambda: (len(rectangles.best(grid)), rectangles.bound(grid))
    # The best sets known are mirrored, often about an axis that is half a step off centre.
    shapes = [grid, (side, side - 1), (side - 1, side - 1), (side - 1, side)] if side > 2 else []
    searches = [(shape, (0, 1)) for shape in shapes[:3]] + [(shape, (0,)) for shape in shapes]
    guesses = deque(rectangles.improve(*search) for search in searches)
    with run, suppress(Stopped):
        for _ in rectangles.prove_all():
            if guesses:
                guess = guesses.popleft()
                if next(guess, False):
                    guesses.append(guess)
    points, bound = rectangles.best(grid), rectangles.bound(grid)
    proved = len(points) == bound
    return IsoscelesFree(
        side=int(side),
        status="optimal" if proved else "feasible",
        stopped_by=None if proved else run.stopped_by,
        size=len(points),
        upper_bound=bound,
        points=points.tolist(),
        seconds=run.elapsed,
    )


class _Rectangles:
    """The best set and a bound for each rectangle. Searches yield after each slice of work, to take turns."""

    def __init__(self, side: int, run: Run) -> None:
        self._side, self._run = side, run
        self._found = {(1, 1): np.zeros((1, 2), np.int64)}
        self._bounds = np.outer(np.arange(side + 1), np.arange(side + 1))

    def best(self, shape: Shape) -> Ints:
        short, long = sorted(shape)
        return max((points for (w, h), points in self._found.items() if w <= short and h <= long), key=len)

    def bound(self, shape: Shape) -> int:
        return int(self._bounds[shape])

    def prove_all(self) -> Slices:
        """Small rectangles first: they bound the large ones, which matters where the time runs out."""
        for shape in sorted(combinations_with_replacement(range(1, self._side + 1), 2), key=np.prod):
            yield from self.improve(shape, ())
            self._bounds[shape] = self._bounds[shape[::-1]] = len(self.best(shape))
            for bounds, width in product((self._bounds, self._bounds.T), range(2, self._side + 1)):
                cut_in_two = (bounds[1:width] + bounds[width - 1 : 0 : -1]).min(axis=0)
                bounds[width] = np.minimum(bounds[width], cut_in_two)

    def improve(self, shape: Shape, mirrored: tuple[int, ...]) -> Slices:
        """Ends once no such set beats the best one known."""
        with SatSolver(self._run) as sat:
            model = GridModel(sat, shape, self._run, mirrored)
            if not mirrored:
                # Each smaller rectangle is settled by now, so a better set fits in none of them.
                model.require_every_side()
                model.break_symmetry()
            while (size := len(self.best(shape))) < self.bound(shape):
                model.require_more_than(size)
                verdict = sat.solve([])
                if verdict is False:
                    return
                if verdict:
                    self._found[min(shape), max(shape)] = model.points()
                else:
                    yield True

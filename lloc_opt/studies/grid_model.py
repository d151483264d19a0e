"""The SAT model of a subset of a grid in which no point is near the bisector of two others."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

import numpy as np

from lloc_opt.backends.sat import SatSolver
from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Run


class GridModel:
    """One variable per cell, or per orbit of cells where the set must be mirrored along some axes.

    No chosen cell is within `margin` steps of the bisector of two others. At 0 that forbids exactly the
    isosceles triangles, flat ones included.
    """

    def __init__(
        self,
        sat: SatSolver,
        shape: tuple[int, int],
        run: Run,
        mirrored: tuple[int, ...] = (),
        margin: Fraction = Fraction(0),
    ) -> None:
        self._sat, self._margin = sat, margin
        self.cells = np.argwhere(np.ones(shape))
        leaders = np.arange(len(self.cells)).reshape(shape)
        for axis in mirrored:
            leaders = np.minimum(leaders, np.flip(leaders, axis))
        anchors, orbits, sizes = np.unique(leaders, return_inverse=True, return_counts=True)
        variables = sat.new_variables(len(anchors))
        self.chosen = variables[orbits].reshape(shape)
        # A cell on a mirror's axis is as far from any other as from its image.
        self._orbit_size = 2 ** len(mirrored)
        sat.add_all(-variables[sizes < self._orbit_size, None])
        self._counted = variables[sizes == self._orbit_size]
        self._counter: list[Ints] = []
        for triples in _forbidden_triples(self.cells, anchors, margin):
            run.check()
            sat.add_all(-_distinct_sets(self.chosen.ravel()[triples]))

    def require_more_than(self, size: int) -> None:
        """A sequential counter: entry i of column j implies more than j of the first i orbits."""
        while len(self._counter) <= size // self._orbit_size:
            column = self._sat.new_variables(len(self._counted) + 1)
            self._sat.add_all(np.array([[-column[0]], [column[-1]]]))
            self._sat.add_all(np.stack([-column[1:], column[:-1], self._counted], axis=1))
            if self._counter:
                self._sat.add_all(np.stack([-column[1:], self._counter[-1][:-1]], axis=1))
            self._counter.append(column)

    def require_every_side(self) -> None:
        for axis, end in product((0, 1), (0, -1)):
            self._sat.add(np.moveaxis(self.chosen, axis, 0)[end].tolist())

    def break_symmetry(self) -> None:
        """Keep the greatest of each set's reflections and rotations, read from the corners inwards."""
        order = np.argsort(-((2 * self.cells - self.cells[-1]) ** 2).sum(axis=1), kind="stable")
        for turned, flipped in product((self.chosen, self.chosen.T), ((), (0,), (1,), (0, 1))):
            if turned.shape == self.chosen.shape:
                own, image = self.chosen.ravel()[order], np.flip(turned, flipped).ravel()[order]
                own, image = own[own != image], image[own != image]
                equal_before = self._sat.new_variables(len(own) + 1)
                before, after = equal_before[:-1], equal_before[1:]
                self._sat.add(equal_before[:1].tolist())
                for clauses in ([own, -image], [own, after], [-image, after]):
                    self._sat.add_all(np.stack([-before, *clauses], axis=1))

    def points(self) -> Ints:
        """The set that the solver has just found, checked afresh."""
        points = self.cells[self._sat.model()[self.chosen.ravel()]]
        if any(map(len, _forbidden_triples(points, np.arange(len(points)), self._margin))):
            raise SolverError("the SAT solver chose a point too near the bisector of two others")
        return points


def _forbidden_triples(cells: Ints, anchors: Ints, margin: Fraction) -> Iterator[Ints]:
    """For each anchor a, the (a, b, c) where its distance to the bisector, `|ab² - ac²| / 2bc`, is small."""
    squares = ((cells[:, None] - cells) ** 2).sum(axis=2)
    first, second = np.triu_indices(len(cells), 1)
    factor = 4 * margin**2
    reach = np.array([int(factor * square) for square in range(squares.max() + 1)])[squares[first, second]]
    for anchor in anchors.tolist():
        pairs = np.flatnonzero((squares[anchor][first] - squares[anchor][second]) ** 2 <= reach)
        triples = np.stack([np.full(len(pairs), anchor), first[pairs], second[pairs]], axis=1)
        yield triples[(triples[:, 1:] != anchor).all(axis=1)]


def _distinct_sets(triples: Ints) -> Ints:
    ordered = np.sort(triples, axis=1)
    return ordered[np.unique(ordered @ [2**40, 2**20, 1], return_index=True)[1]]

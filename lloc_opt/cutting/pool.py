"""Few rows carry a dual at any time. These functions choose the ones that a first-order LP works on."""

import numpy as np

from lloc_opt.cutting.rows import Rows
from lloc_opt.problem.arrays import Bools, Floats, Ints
from lloc_opt.problem.bits import wrapped
from lloc_opt.runtime.jit import kernel

_LEAST_VIOLATION = 0.02


class Pool:
    """Every row that a tree has seen. While several threads read it, it must not be open to more."""

    def __init__(self, rows: Rows) -> None:
        self._rows, self.is_open = rows, True

    @property
    def size(self) -> int:
        return len(self._rows.literals)

    def add(self, cuts: Rows) -> None:
        if self.is_open:
            self._rows += cuts

    def refresh(self, rows: Rows, most: int) -> None:
        """Put these rows first, and forget the last ones beyond `most`."""
        merged = carrying_and_new(rows, np.ones(len(rows)), self._rows)[0]
        self._rows = merged.first(min(most, len(merged)))

    def violated_by(self, values: Floats) -> Rows:
        return Rows(*_violated(self._rows.arrays, values))


def carrying_and_new(rows: Rows, duals: Floats, cuts: Rows) -> tuple[Rows, Floats]:
    """The rows that have a dual, then the cuts that are not among them, and the duals of both."""
    arrays, duals = _merged(rows.arrays, duals, cuts.arrays)
    return Rows(*arrays), duals


def selected(rows: Rows, keep: Bools) -> Rows:
    """As `Rows.select`, but several times faster on many short rows."""
    return Rows(*_marked(rows.arrays, keep, rows.arrays, keep[:0]))


@kernel
def _violated(rows: tuple, values: Floats) -> tuple:
    starts, literals, coefficients, sides = rows
    size = len(values)
    truth, is_violated = np.empty(2 * size + 1), np.empty(len(sides), np.bool_)
    for variable in range(size):
        truth[size + 1 + variable], truth[size - 1 - variable] = values[variable], 1 - values[variable]
    for row in range(len(sides)):
        missing = sides[row] - _LEAST_VIOLATION
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            missing -= coefficients[entry] * truth[np.uint64(size + literals[entry])]
        is_violated[row] = missing > 0
    return _marked(rows, is_violated, rows, is_violated[:0])


@kernel
def _merged(rows: tuple, duals: Floats, cuts: tuple) -> tuple:
    keep, is_new = np.empty(len(duals), np.bool_), np.ones(len(cuts[3]), np.bool_)
    for row in range(len(duals)):
        keep[row] = duals[row] > 0
    size = 2
    while size < 2 * (len(keep) + len(is_new)):
        size *= 2
    table = np.zeros(size, np.int32)
    _unmark_repeats(_digests(rows), keep.copy(), table)  # A row that has a dual stays in any case.
    _unmark_repeats(_digests(cuts), is_new, table)
    merged = _marked(rows, keep, cuts, is_new)
    new_duals, count = np.zeros(len(merged[3])), 0
    for row in range(len(duals)):
        if keep[row]:
            new_duals[count], count = duals[row], count + 1
    return merged, new_duals


@kernel
def _marked(first: tuple, keep_first: Bools, second: tuple, keep_second: Bools) -> tuple:
    """The arrays of the marked rows of one batch, and then of another."""
    parts, count, end = ((first, keep_first), (second, keep_second)), 0, 0
    for (starts, _, _, _), keep in parts:
        for row in range(len(keep)):
            count, end = count + keep[row], end + keep[row] * (starts[row + 1] - starts[row])
    new_starts, new_sides = np.zeros(count + 1, np.int64), np.empty(count, np.int32)
    new_literals, new_coefficients = np.empty(end, np.int32), np.empty(end, np.int8)
    count = end = 0
    for (starts, literals, coefficients, sides), keep in parts:
        for row in range(len(keep)):
            if keep[row]:
                for entry in range(starts[row], starts[row + 1]):
                    new_literals[end], new_coefficients[end] = literals[entry], coefficients[entry]
                    end += 1
                new_sides[count], new_starts[count + 1] = sides[row], end
                count += 1
    return new_starts, new_literals, new_coefficients, new_sides


@kernel
def _digests(rows: tuple) -> Ints:
    starts, literals, coefficients, sides = rows
    digests = np.zeros(len(sides), np.int64)
    for row in range(len(digests)):
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            mixed = wrapped((128 * np.int64(literals[entry]) + coefficients[entry]) * 0x2545F4914F6CDD1D)
            digests[row] = wrapped(digests[row] + (mixed ^ mixed >> 29) * (mixed | 1))
    return digests


@kernel
def _unmark_repeats(digests: Ints, keep: Bools, table: np.ndarray) -> None:
    """Each slot remembers only its latest row. A repeat that slips through does no harm."""
    for row in range(len(keep)):
        slot, mark = np.uint64(digests[row] >> 8 & len(table) - 1), np.int32(digests[row] >> 32 | 1)
        earlier = table[slot]
        table[slot] = mark if keep[row] else earlier
        keep[row] &= earlier != mark

"""Few rows carry a dual at any time. These functions choose the ones that a first-order LP works on."""

import numpy as np

from lloc_opt.cutting.rows import Rows
from lloc_opt.problem.arrays import Bools, Floats, Ints
from lloc_opt.runtime.jit import kernel

_LEAST_VIOLATION = 0.02


class Pool:
    """Every row that a tree has seen."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    @property
    def size(self) -> int:
        return len(self._rows.literals)

    def add(self, cuts: Rows) -> None:
        self._rows += cuts

    def refresh(self, rows: Rows, most: int) -> None:
        """Put these rows first, and forget the last ones beyond `most`."""
        merged = carrying_and_new(rows, np.ones(len(rows)), self._rows)[0]
        self._rows = merged.first(min(most, len(merged)))

    def violated_by(self, values: Floats) -> Rows:
        rows, is_violated = self._rows, np.empty(len(self._rows), bool)
        _mark_violated(*rows.arrays, values, is_violated)
        return selected(rows, is_violated)


def carrying_and_new(rows: Rows, duals: Floats, cuts: Rows) -> tuple[Rows, Floats]:
    """The rows that have a dual, then the cuts that are not among them, and the duals of both."""
    rows, duals = rows + cuts, np.concatenate([duals, np.zeros(len(cuts))])
    keep = duals > 0
    keep[len(rows) - len(cuts) :] = True
    digests = np.zeros(len(rows), np.int64)
    _digest(rows.starts, rows.literals, rows.coefficients, digests)
    _unmark_repeats(digests, keep, np.zeros(2 << len(rows).bit_length(), np.int32))
    keep |= duals > 0
    return selected(rows, keep), duals[keep]


def selected(rows: Rows, keep: Bools) -> Rows:
    """As `Rows.select`, but several times faster on many short rows."""
    kept = Rows.blank(int(np.count_nonzero(keep)), int(np.diff(rows.starts) @ keep))
    _copy_marked(rows.arrays, keep, kept.arrays)
    return kept


@kernel
def _copy_marked(source: tuple, keep: Bools, target: tuple) -> None:
    starts, literals, coefficients, sides = source
    new_starts, new_literals, new_coefficients, new_sides = target
    count = end = 0
    for row in range(len(keep)):
        if keep[row]:
            for entry in range(starts[row], starts[row + 1]):
                new_literals[end], new_coefficients[end] = literals[entry], coefficients[entry]
                end += 1
            new_sides[count], new_starts[count + 1] = sides[row], end
            count += 1


@kernel
def _mark_violated(
    starts: Ints, literals: Ints, coefficients: Ints, sides: Ints, values: Floats, is_violated: Bools
) -> None:
    for row in range(len(sides)):
        missing = sides[row] - _LEAST_VIOLATION
        for entry in range(starts[row], starts[row + 1]):
            value = values[abs(literals[entry]) - 1]
            missing -= coefficients[entry] * (value if literals[entry] > 0 else 1 - value)
            if missing <= 0:
                break
        is_violated[row] = missing > 0


@kernel
def _digest(starts: Ints, literals: Ints, coefficients: Ints, digests: Ints) -> None:
    for row in range(len(digests)):
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            mixed = (128 * np.int64(literals[entry]) + coefficients[entry]) * 0x2545F4914F6CDD1D
            digests[row] += (mixed ^ mixed >> 29) * (mixed | 1)


@kernel
def _unmark_repeats(digests: Ints, keep: Bools, table: np.ndarray) -> None:
    """Each slot remembers only its latest row. A repeat that slips through does no harm."""
    for row in range(len(keep)):
        slot, mark = np.uint64(digests[row] >> 8 & len(table) - 1), np.int32(digests[row] >> 32 | 1)
        earlier = table[slot]
        table[slot] = mark if keep[row] else earlier
        keep[row] &= earlier != mark

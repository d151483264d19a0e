"""Find triangles that a fractional order leaves cyclic."""

import numpy as np

from lloc_opt.cutting.rows import Rows
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import kernel
from lloc_opt.runtime.run import Run

_LEAST_VIOLATION = 1e-4
_WORK_BETWEEN_CHECKS = 100_000_000


def violated_triangles(literal_of: Ints, values: Floats, order: Ints, run: Run) -> Rows:
    """The most violated triangle on each arc that points backward in `order`: every triangle has such an arc.

    `literal_of[i, j]` says that j comes before i.
    """
    size, count = len(order), 0
    length = _truth(literal_of, values)
    triangles = np.empty((len(values), 3), np.int64)
    at_once = max(1, _WORK_BETWEEN_CHECKS // size**2)
    for first in range(0, size, at_once):
        run.check()
        count += _find(literal_of, length, order, first, min(size, first + at_once), triangles[count:])
    return Rows.of_matrix(triangles[:count])


@kernel
def _truth(literal_of: Ints, values: Floats) -> Floats:
    truth = np.zeros(literal_of.shape)
    for i in range(len(truth)):
        for j in range(len(truth)):
            literal = literal_of[i, j]
            truth[i, j] = values[literal - 1] if literal > 0 else 1.0 - values[-literal - 1]
    return truth


@kernel
def _find(literal_of: Ints, length: Floats, order: Ints, first: int, end: int, triangles: Ints) -> int:
    size, count = len(order), 0
    for late in range(first, end):
        for early in range(late):
            i, j = order[late], order[early]
            if length[i, j] > 1.0 - _LEAST_VIOLATION:
                continue
            # The two directions of a pair add up to 1, so the arc from k to i is 1 - length[i, k] long.
            worst, third = _LEAST_VIOLATION + length[i, j], -1
            for k in range(size):
                if length[i, k] - length[j, k] > worst and k != i and k != j:
                    worst, third = length[i, k] - length[j, k], k
            if third < 0:
                continue
            # As if the clause were already met, so that later triangles take other arcs.
            share = (worst - length[i, j]) / 3
            for side, (tail, head) in enumerate(((i, j), (j, third), (third, i))):
                triangles[count, side] = literal_of[tail, head]
                length[tail, head] += share
                length[head, tail] -= share
            count += 1
    return count

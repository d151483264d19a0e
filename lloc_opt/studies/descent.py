"""L-BFGS on the triplet loss `max(0, 1 - (far² - near²))`, with its corner rounded over a given width.

Rounding leaves the zeros of the loss where they are, and halves the steps to one of them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import kernel

# Far beyond the rounding of a sum of squares, so a comparison that counts as satisfied surely is.
SURELY_LARGER = 1 + 1e-13

_MEMORY = 10
_MAX_TRIALS = 40


class Loss(NamedTuple):
    """Comparison t wants the pair `pairs[near[t]]` closer than `pairs[far[t]]`.

    A distance is computed once however many comparisons share it. Unsigned indices spare numba a test.
    """

    pairs: NDArray[Any]
    near: NDArray[Any]
    far: NDArray[Any]
    weights: Floats


class Descent(NamedTuple):
    """The latest moves and the changes of the gradient along them, in a ring; and the steps made so far."""

    points: Floats
    moves: Floats
    changes: Floats
    num_steps: Ints


def start_at(points: Floats) -> Descent:
    moves, changes = np.zeros((2, _MEMORY, points.size))
    return Descent(points, moves, changes, np.zeros(1, np.int64))


@kernel
def descend(loss: Loss, descent: Descent, corner: float, max_steps: int) -> tuple[float, bool]:
    """Move the points downhill. Returns the rounded loss, and whether every comparison holds."""
    shape, size = descent.points.shape, descent.points.size
    points = descent.points.reshape(size)
    gradient, direction = np.empty(size), np.empty(size)
    trial, trial_gradient = np.empty(size), np.empty(size)
    value, satisfied = _evaluate(loss, points, shape[1], corner, gradient)
    for _ in range(max_steps):
        if satisfied:
            break
        _quasi_newton(descent, gradient, direction)
        slope = _dot(direction, gradient)
        if not slope < 0:
            break
        length, too_short, too_long = 1.0, 0.0, np.inf
        for _ in range(_MAX_TRIALS):  # The weak Wolfe conditions.
            for i in range(size):
                trial[i] = points[i] + length * direction[i]
            trial_value, holds = _evaluate(loss, trial, shape[1], corner, trial_gradient)
            if not (holds or trial_value <= value + 1e-4 * length * slope):
                too_long = length
            elif not holds and _dot(direction, trial_gradient) < 0.9 * slope:
                too_short = length
            else:
                break
            length = 4 * length if too_long == np.inf else too_short + 0.3 * (too_long - too_short)
        else:
            break
        slot = descent.num_steps[0] % _MEMORY
        descent.num_steps[0] += 1
        for i in range(size):
            descent.moves[slot, i] = length * direction[i]
            descent.changes[slot, i] = trial_gradient[i] - gradient[i]
            points[i], gradient[i] = trial[i], trial_gradient[i]
        value, satisfied = trial_value, holds
    return value, satisfied


@kernel
def _evaluate(
    loss: Loss, points: Floats, dimension: int, corner: float, gradient: Floats
) -> tuple[float, bool]:
    pairs, near, far, weights = loss
    squares, pulls = np.zeros(len(pairs)), np.zeros(len(pairs))
    for pair in range(len(pairs)):
        first, second = pairs[pair, 0] * dimension, pairs[pair, 1] * dimension
        for axis in range(dimension):
            squares[pair] += (points[first + axis] - points[second + axis]) ** 2
    # Listing the rows with a loss takes no branch; testing each row in turn costs a misprediction for many.
    short_rows, num_short = np.empty(len(near), np.uint32), np.uint64(0)
    for row in range(len(near)):
        short_rows[num_short] = row
        num_short += np.uint64(not squares[far[row]] - SURELY_LARGER * squares[near[row]] >= 1)
    value, satisfied = 0.0, True
    for short in short_rows[:num_short]:
        margin = squares[far[short]] - SURELY_LARGER * squares[near[short]]
        steepness = min((1 - margin) * (1 / corner), 1.0)
        pull = weights[short] * steepness
        value += pull * (1 - margin - steepness * corner / 2)
        pulls[near[short]] += pull
        pulls[far[short]] -= pull
        satisfied &= margin > 0
    for i in range(len(gradient)):
        gradient[i] = 0.0
    for pair in range(len(pairs)):
        if pulls[pair]:
            first, second = pairs[pair, 0] * dimension, pairs[pair, 1] * dimension
            for axis in range(dimension):
                force = 2 * pulls[pair] * (points[first + axis] - points[second + axis])
                gradient[first + axis] += force
                gradient[second + axis] -= force
    return value, satisfied


@kernel
def _quasi_newton(descent: Descent, gradient: Floats, direction: Floats) -> None:
    """The two-loop recursion. With no history, a step of length 1 straight downhill."""
    moves, changes, count = descent.moves, descent.changes, descent.num_steps[0]
    shares, curvatures = np.empty(_MEMORY), np.empty(_MEMORY)
    for i in range(len(direction)):
        direction[i] = -gradient[i]
    scale = 1 / np.sqrt(_dot(gradient, gradient))
    for age in range(min(count, _MEMORY)):
        slot = (count - 1 - age) % _MEMORY
        curvatures[slot] = _dot(moves[slot], changes[slot])
        shares[slot] = _dot(moves[slot], direction) / curvatures[slot]
        for i in range(len(direction)):
            direction[i] -= shares[slot] * changes[slot, i]
        if age == 0:
            scale = curvatures[slot] / _dot(changes[slot], changes[slot])
    for i in range(len(direction)):
        direction[i] *= scale
    for step in range(max(0, count - _MEMORY), count):
        slot = step % _MEMORY
        share = shares[slot] - _dot(changes[slot], direction) / curvatures[slot]
        for i in range(len(direction)):
            direction[i] += share * moves[slot, i]


@kernel
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total

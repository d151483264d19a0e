"""A start from continuous optimisation: a spectral order, then gradient descent on a smooth loss.

Annealing alone leaves the line folded where items are compared only with their neighbours. The slowest mode
of diffusion along the near pairs has no folds.
"""

from collections.abc import Callable

import numpy as np

from lloc_opt.engines.anneal.stopping import is_running
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.net import Net
from lloc_opt.runtime.jit import kernel
from lloc_opt.runtime.run import Run

_ROWS_BETWEEN_CHECKS = 2_000_000
_MOMENTUM = 0.8
# Both as shares of the mean length of a far pair.
_FIRST_STEP = 0.2
_LOSS_WIDTH = 0.3


def smooth_start(net: Net, steps: int, rng: np.random.Generator, run: Run) -> Floats:
    """Positions in [0, 1], after `steps` passes over the rows in each of two stages or at the run's end."""
    order = np.arange(net.num_items) if net.ordered else _slowest_mode(net, steps, rng, run).argsort()
    x = order.argsort() + rng.random(net.num_items)
    velocity = np.zeros(net.num_items)
    degree = sum(np.bincount(end, net.weights, net.num_items) for end in net.rows.T) + 1
    far_pairs = net.rows[:: len(net) // 1000 + 1, 2:].T
    for step in range(steps):
        if not is_running(run):
            break
        x = (x - x.min()) / np.ptp(x)
        length = abs(x[far_pairs[0]] - x[far_pairs[1]]).mean()
        force = _summed(_add_forces, net, x / (_LOSS_WIDTH * length), run) / degree
        velocity = _MOMENTUM * velocity + force / (force.std() or 1)
        x += _FIRST_STEP * length * (1 - step / steps) * velocity
        if net.ordered:
            x.sort()
    return np.asarray((x - x.min()) / np.ptp(x))


def _slowest_mode(net: Net, steps: int, rng: np.random.Generator, run: Run) -> Floats:
    """Power iteration with momentum, which damps the faster modes in the square root of the usual time."""
    degree = _summed(_add_neighbours, net, np.ones(net.num_items), run) + 1e-9
    x, previous = rng.normal(size=net.num_items), np.zeros(net.num_items)
    for _ in range(steps):
        if not is_running(run):
            break
        diffused = x + _summed(_add_neighbours, net, x, run) / degree
        diffused -= diffused @ degree / degree.sum()
        # Half the growth of the present mode: the momentum that is best for everything slower than it.
        half_growth = (diffused * x) @ degree / ((x * x) @ degree) / 2
        following = diffused - half_growth**2 * previous + 1e-9 * x
        size = abs(following).max()
        x, previous = following / size, x / size
    return x


def _summed(add: Callable[[Ints, Ints, Floats, Floats], None], net: Net, x: Floats, run: Run) -> Floats:
    total = np.zeros(net.num_items)
    for first in range(0, len(net), _ROWS_BETWEEN_CHECKS):
        if first and not is_running(run):
            break
        part = slice(first, first + _ROWS_BETWEEN_CHECKS)
        add(net.rows[part], net.weights[part], x, total)
    return total


@kernel
def _add_neighbours(rows: Ints, weights: Ints, x: Floats, total: Floats) -> None:
    for row in range(len(rows)):
        a, b = rows[row, 0], rows[row, 1]
        total[a] += weights[row] * x[b]
        total[b] += weights[row] * x[a]


@kernel
def _add_forces(rows: Ints, weights: Ints, x: Floats, force: Floats) -> None:
    """Each row pulls its near pair together and pushes its far pair apart, less so once it holds by 1."""
    for row in range(len(rows)):
        a, b, c, d = rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]
        near, far = x[b] - x[a], x[d] - x[c]
        slack = abs(far) - abs(near)
        strength = weights[row] * (1 - slack / (1 + abs(slack)))
        pull, push = np.copysign(strength, near), np.copysign(strength, far)
        force[a] += pull
        force[b] -= pull
        force[c] -= push
        force[d] += push

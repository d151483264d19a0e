"""Ordinal embedding in any dimension, by the loss of Ellenberg and Jain."""

import sys
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lloc_opt.api.inputs import as_instance
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.limits import require_at_most
from lloc_opt.problem.sorting import natural_order
from lloc_opt.problem.weights import Weight
from lloc_opt.runtime.run import Run, Stopped, StopReason
from lloc_opt.studies.descent import SURELY_LARGER, Loss, descend, start_at
from lloc_opt.studies.study import require_count

MAX_DIMENSION = 100
MAX_COORDINATES = 5_000_000

# Where the triplets cannot all hold, the corner shrinks until the loss is theirs to three decimals a row.
_CORNERS = (1.0, 0.1, 0.01, 0.001)
_STEPS_PER_ROUND = 50
_LEAST_GAIN_PER_ROUND = 1e-4
_WORK_PER_CALL = 20_000_000


@dataclass(frozen=True, eq=False)
class Embedding:
    """Row i of `points` places `labels[i]`. Labels are in natural order, so items 0, 1, ... keep their rows.

    `violated` counts comparisons, by weight, that fail or hold by no more than rounding.
    """

    points: Floats = field(repr=False)
    labels: tuple[Hashable, ...] = field(repr=False)
    violated: Weight
    loss: float
    stopped_by: StopReason | None


def embed(data: Any, dimension: int, seed: int = 0, time_limit: float | None = 60) -> Embedding:
    """Minimise the sum of `max(0, 1 - (|far - anchor|² - |near - anchor|²))` from one random start.

    `data` is as for `solve`. The descent ends at a local minimum, or once every comparison holds: those
    points are then stretched until the loss is zero.

    >>> embed([("a", "b", "c"), ("b", "c", "a"), ("c", "b", "a")], dimension=2).violated
    0
    """
    run = Run(time_limit, seed)
    require_count(dimension, "the dimension", 1, MAX_DIMENSION)
    instance = _as_instance(data)
    require_at_most(instance.num_items * dimension, MAX_COORDINATES, "coordinates")
    counted = instance.weights > 0
    weights = instance.weights[counted]
    loss = loss_of(instance.rows.compress(counted, axis=0), weights.astype(float), instance.num_items)
    points = np.random.default_rng(seed).standard_normal((instance.num_items, dimension))
    finished = False
    with run, suppress(Stopped):
        minimise(loss, points, run)
        finished = True
    squares = np.zeros(len(loss.pairs))
    for axis in points.T:
        squares += (axis[loss.pairs[:, 0]] - axis[loss.pairs[:, 1]]) ** 2
    near, far = squares.take(loss.near), squares.take(loss.far)
    margins = far - SURELY_LARGER * near
    stretch = 1 / margins.min(initial=1) if (margins > 0).all() else 1.0
    order = natural_order(instance.labels)
    return Embedding(
        points=np.sqrt(stretch) * (points - points.mean(axis=0))[order],
        labels=tuple(instance.labels[item] for item in order.tolist()),
        violated=instance.weigh(np.flatnonzero(counted)[margins <= 0]),
        loss=float(instance.unit) * float(weights @ np.maximum(0, 1 - stretch * (far - near))),
        stopped_by=None if finished else run.stopped_by,
    )


def _as_instance(data: Any) -> Instance:
    if isinstance(data, np.ndarray) and data.dtype.kind == "i" and data.ndim == 2:
        labels, rows = _renumbered(data)
        return Instance.from_indices(labels.tolist(), rows)
    return as_instance(data)


def _renumbered(values: Ints) -> tuple[Ints, Ints]:
    """As `np.unique`, whose sort would take longer than the descent on dense data."""
    if not (values.size and values.min() >= 0 and values.max() < values.size):
        distinct, codes = np.unique(values, return_inverse=True)
        return distinct, codes.reshape(values.shape)
    used = np.bincount(values.ravel()) > 0
    return np.flatnonzero(used), (np.cumsum(used) - 1).take(values)


def loss_of(rows: Ints, weights: Floats, num_items: int) -> Loss:
    """From rows `(a, b, c, d)`."""
    first, second = rows.T[::2], rows.T[1::2]
    keys = np.minimum(first, second) * num_items + np.maximum(first, second)
    if num_items**2 <= keys.size:
        pairs, sides = _renumbered(keys)
    else:  # Few pairs repeat, and finding them would take a sort.
        pairs, sides = keys.ravel(), np.arange(keys.size).reshape(keys.shape)
    near, far = np.ascontiguousarray(sides, np.uint32)
    return Loss(np.stack(np.divmod(pairs, num_items), axis=1).astype(np.uint32), near, far, weights)


def minimise(loss: Loss, points: Floats, run: Run) -> bool:
    """Move the points in place, and return whether every comparison holds."""
    work_per_step = len(loss.near) + points.shape[1] * len(loss.pairs) + 50 * points.size
    steps = min(_STEPS_PER_ROUND, 1 + _WORK_PER_CALL // work_per_step)
    for corner in _CORNERS:
        descent, before, value = start_at(points), np.inf, sys.float_info.max
        while value < before * (1 - _LEAST_GAIN_PER_ROUND):
            before = value
            for _ in range(_STEPS_PER_ROUND // steps):
                run.check()
                value, satisfied = descend(loss, descent, corner, steps)
                if satisfied:
                    return True
    return False

"""Anneal on whole numbers.

The best placements under a margin hold many rows with nothing to spare, so they fill no volume and a search
in floats misses them. They do lie on coarse lattices. A move shifts one item, or a block of neighbours, to
one of a few evenly spaced stops.
"""

from typing import NamedTuple

import numpy as np

from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.randomness import uniform
from lloc_opt.runtime.jit import kernel

STOPS = 16
_MOST_STEPS = 4096


class Lattice(NamedTuple):
    """Positions run from 0 to `length`, and a row holds by `margin`. Both are whole, but kept as floats."""

    rows: Ints
    weights: Floats
    starts: Ints  # The rows of an item are `asked[starts[item] : starts[item + 1]]`; then come all rows.
    asked: Ints
    ordered: bool
    margin: float
    length: float


@kernel
def cool(lattice: Lattice, x: Floats, best: Floats, temperatures: Floats, costs: Floats, state: Ints) -> None:
    """Sweep at each temperature. `costs` has those of `x` and of `best`, and is kept up to date."""
    size = len(x)
    speed, at_stop = np.zeros(size), np.empty(STOPS)
    for temperature in temperatures:
        for move in range(size + (4 if lattice.ordered else 1)):
            first, last = min(move, size - 1), min(move, size - 1)
            if move >= size:
                first, last = int(uniform(state) * size), int(uniform(state) * size)
            down, up = _choose_block(lattice, x, first, last, move >= size, speed)
            costs[0] += _shift(lattice, x, speed, min(move, size), down, up, temperature, at_stop, state)
            if costs[0] < costs[1]:
                costs[1] = costs[0]
                for item in range(size):
                    best[item] = x[item]


@kernel
def _choose_block(
    lattice: Lattice, x: Floats, first: int, last: int, is_block: bool, speed: Floats
) -> tuple[float, float]:
    """Set the speed of the items from `first` to `last` to 1. Returns how far back and on they may go."""
    low, high = min(x[first], x[last]), max(x[first], x[last])
    first, last = min(first, last), max(first, last)
    for item in range(len(x)):
        speed[item] = low <= x[item] <= high if is_block and not lattice.ordered else first <= item <= last
    floor = x[first - 1] if lattice.ordered and first else 0.0
    ceiling = x[last + 1] if lattice.ordered and last + 1 < len(x) else lattice.length
    return low - floor, ceiling - high


@kernel
def _shift(
    lattice: Lattice,
    x: Floats,
    speed: Floats,
    listed: int,
    down: float,
    up: float,
    temperature: float,
    at_stop: Floats,
    state: Ints,
) -> float:
    """Draw a stop from the Boltzmann distribution, and return what moving there adds to the cost."""
    rows, margin = lattice.rows, lattice.margin
    if not down + up:
        return 0.0
    finest = max(1.0, min(margin // 4, (down + up) // STOPS), lattice.length // _MOST_STEPS)
    spacing = finest * np.floor(max(1.0, 2.5 * (down + up) / (STOPS * finest)) ** uniform(state))
    behind, ahead = int(min(down // spacing, STOPS - 1)), int(min(up // spacing, STOPS - 1))
    fewest_behind = min(behind, STOPS - 1 - ahead)
    here = fewest_behind + int(uniform(state) * (behind - fewest_behind + 1))
    for stop in range(STOPS):
        at_stop[stop] = 0.0
    for row in lattice.asked[lattice.starts[listed] : lattice.starts[listed + 1]]:
        a, b, c, d = rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]
        near_step, far_step = spacing * (speed[b] - speed[a]), spacing * (speed[d] - speed[c])
        near, far = x[b] - x[a] - here * near_step, x[d] - x[c] - here * far_step
        weight = lattice.weights[row]
        for stop in range(len(at_stop)):
            fails = abs(far + stop * far_step) - abs(near + stop * near_step) < margin
            at_stop[stop] += weight if fails else 0.0
    chosen, least = here, np.inf
    for stop in range(min(STOPS, here + ahead + 1)):
        if at_stop[stop] < at_stop[here] + 12 * temperature:
            noisy = at_stop[stop] + temperature * np.log(-np.log(uniform(state) + 1e-300))
            if noisy < least:
                chosen, least = stop, noisy
    for item in range(len(x)):
        x[item] += (chosen - here) * spacing * speed[item]
    return at_stop[chosen] - at_stop[here]

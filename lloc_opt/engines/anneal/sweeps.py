"""The kernels that move items.

A move slides the placement along a line: one item, or a block of neighbours. The cost along that line is a
step function. One pass over the rows lists its breakpoints within a window of random width, and the move
goes to one of the intervals between them.
"""

from typing import NamedTuple

import numpy as np

from lloc_opt.engines.anneal.line import Line, draw
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.randomness import uniform
from lloc_opt.runtime.jit import kernel, lean_kernel

# Unsigned indices spare numba the test for negative ones.
_u = np.uint64


class RowIndex(NamedTuple):
    """The rows of a problem, and what they ask of each item, which must stay within its column of `box`.

    From `starts[2 * item]` the item is the anchor of `(near, far, _)`. From `starts[2 * item + 1]` the entry
    `(centre, p, q)` gains its weight while the item is nearer to `centre` than p is to q.
    """

    rows: Ints
    weights: Ints
    ordered: bool
    box: Floats
    starts: Ints
    entries: np.ndarray
    gains: Ints


class Chain(NamedTuple):
    x: Floats
    best: Floats
    speed: Floats  # Of each item in a move of a block.
    random_state: Ints
    floor: int  # The chain ends at this cost.


@kernel
def index_rows(index: RowIndex) -> None:
    """Fill the lists of entries. `starts` comes in as 2 * items + 2 zeros."""
    rows, weights, starts, entries, gains = (
        index.rows,
        index.weights,
        index.starts,
        index.entries,
        index.gains,
    )
    for row in range(len(rows)):
        a, b, c, d = rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]
        for slot in (2 * a + (a != c), 2 * b + 1, 2 * d + 1):
            starts[slot + 1] += 1
        starts[2 * c + 2] += a != c
    total = 0
    for slot in range(1, len(starts)):
        starts[slot], total = total, total + starts[slot]
    for row in range(len(rows)):
        a, b, c, d, weight = rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3], weights[row]
        first = (2 * a, b, d, 0, weight) if a == c else (2 * a + 1, b, c, d, weight)
        ends = (
            first,
            (2 * b + 1, a, c, d, weight),
            (2 * d + 1, c, a, b, -weight),
            (2 * c + 1, d, a, b, -weight),
        )
        for end in range(3 + (a != c)):
            slot, centre, p, q, gain = ends[end]
            at = starts[slot + 1]
            starts[slot + 1] += 1
            entries[at, 0], entries[at, 1], entries[at, 2], gains[at] = centre, p, q, gain


@lean_kernel
def measure_slack(rows: Ints, x: Floats, slack: Floats) -> None:
    for row in range(len(rows)):
        slack[row] = abs(x[rows[row, 2]] - x[rows[row, 3]]) - abs(x[rows[row, 0]] - x[rows[row, 1]])


@lean_kernel
def _window(down: float, up: float, state: Ints) -> tuple[float, float]:
    """How far to look on either side, within these limits."""
    reach = max(down, up) * min(1.0, 1.5 * uniform(state) + 0.15) ** 3
    return max(0.0, min(down, reach)), max(0.0, min(up, reach))


@lean_kernel
def _choose_block(x: Floats, box: Floats, ordered: bool, speed: Floats, state: Ints) -> tuple[float, float]:
    """Set speeds that widen a gap, or shift or stretch a block. Returns how far back and on they may go."""
    one, other = x[int(uniform(state) * len(x))], x[int(uniform(state) * len(x))]
    left, right = min(one, other), max(one, other)
    kind = uniform(state)
    down = up = 2.0
    for item in range(len(x)):
        if kind < 0.3:
            speed[item] = 0.5 if x[item] >= one else -0.5
        elif kind < 0.6:
            speed[item] = left <= x[item] <= right
        elif kind < 0.8:
            speed[item] = min(max(x[item], left), right) - (left + right) / 2
        else:
            speed[item] = (left <= x[item] <= right) * (2 * x[item] - left - right)
        if speed[item]:
            low, high = (box[0, item] - x[item]) / speed[item], (box[1, item] - x[item]) / speed[item]
            down, up = min(down, -min(low, high)), min(up, max(low, high))
        if ordered and item and speed[item] != speed[item - 1]:
            room = (x[item] - x[item - 1]) / abs(speed[item] - speed[item - 1])
            down, up = (min(down, room), up) if speed[item] > speed[item - 1] else (down, min(up, room))
    return down, up


@lean_kernel
def _block_breakpoints(index: RowIndex, x: Floats, speed: Floats, down: float, up: float, line: Line) -> int:
    rows, weights, places, jumps = index.rows, index.weights, line.places, line.jumps
    count = 0
    for row in range(len(rows)):
        a, b, c, d = _u(rows[row, 0]), _u(rows[row, 1]), _u(rows[row, 2]), _u(rows[row, 3])
        near, far = x[b] - x[a], x[d] - x[c]
        near_speed, far_speed = speed[b] - speed[a], speed[d] - speed[c]
        # The row holds where far - near and far + near share a sign. A constant one has its root far away.
        slope, other_slope = far_speed - near_speed + 1e-40, far_speed + near_speed + 1e-40
        root, other_root = (near - far) / slope, -(near + far) / other_slope
        jump = weights[row] if (slope * other_slope > 0) == (root < other_root) else -weights[row]
        places[_u(count)], jumps[_u(count)] = root, jump
        count += (-down < root) & (root < up)
        places[_u(count)], jumps[_u(count)] = other_root, -jump
        count += (-down < other_root) & (other_root < up)
    return count


@lean_kernel
def _item_breakpoints(index: RowIndex, x: Floats, item: int, down: float, up: float, line: Line) -> int:
    starts, entries, gains, places, jumps = index.starts, index.entries, index.gains, line.places, line.jumps
    count, origin = 0, x[item]
    for at in range(_u(starts[2 * item]), _u(starts[2 * item + 1])):
        near, far = x[np.uint32(entries[at, 0])], x[np.uint32(entries[at, 1])]
        middle = (near + far) / 2 - origin
        places[_u(count)], jumps[_u(count)] = middle, gains[at] * (2 * (near < far) - 1)
        count += (-down < middle) & (middle < up)
    for at in range(_u(starts[2 * item + 1]), _u(starts[2 * item + 2])):
        centre, gain = x[np.uint32(entries[at, 0])] - origin, gains[at]
        radius = abs(x[np.uint32(entries[at, 1])] - x[np.uint32(entries[at, 2])])
        places[_u(count)], jumps[_u(count)] = centre - radius, -gain
        count += (-down < centre - radius) & (centre - radius < up)
        places[_u(count)], jumps[_u(count)] = centre + radius, gain
        count += (-down < centre + radius) & (centre + radius < up)
    return count


@kernel
def sweep(
    index: RowIndex,
    chain: Chain,
    line: Line,
    temperatures: Floats,
    first_item: int,
    end_item: int,
    cost: int,
    least: int,
) -> tuple[int, int]:
    """At each temperature move these items, and blocks if they are all.

    `chain.x` costs `cost` and `chain.best` costs `least`; both are updated, and the two new costs returned.
    """
    x, best, speed, state, box, ordered = (
        chain.x,
        chain.best,
        chain.speed,
        chain.random_state,
        index.box,
        index.ordered,
    )
    for temperature in temperatures:
        for item in range(first_item, end_item):
            low, high = box[0, item], box[1, item]
            if ordered:
                low = max(low, x[item - 1]) if item else low
                high = min(high, x[item + 1]) if item + 1 < len(x) else high
            down, up = _window(x[item] - low, high - x[item], state)
            count = _item_breakpoints(index, x, item, down, up, line)
            move, extra = draw(line, count, down, up, temperature, state)
            x[item] += move
            cost += extra
        # In a known order an item is hemmed in by its neighbours, and blocks do more of the work.
        for _ in range((end_item - first_item == len(x)) * (4 if ordered else 1)):
            down, up = _choose_block(x, box, ordered, speed, state)
            down, up = _window(down, up, state)
            count = _block_breakpoints(index, x, speed, down, up, line)
            move, extra = draw(line, count, down, up, temperature, state)
            for item in range(len(x)):
                x[item] += move * speed[item]
            cost += extra
        if cost <= least:
            least = cost
            for item in range(len(x)):
                best[item] = x[item]
            if least <= chain.floor:
                break
    return cost, least

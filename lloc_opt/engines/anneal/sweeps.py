"""The kernels that move items.

A move slides the placement along a line: one item, or a block of neighbours. The cost along that line is a
step function. One pass over the rows lists its breakpoints within a window of random width, and the move
goes to one of the intervals between them. Intervals are drawn by their cost alone, whatever their length,
because the best cells are nearly always tiny.
"""

import numpy as np
from numpy.typing import NDArray

from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import kernel

Entries = NDArray[np.int32]

MAX_RADIX = 2048

# Far enough above rounding error that costs stay true.
_FINEST_STEP = 1e-13

# The least of cost - temperature * Gumbel noise is a draw from the Boltzmann distribution.
_NOISE_MASK = 4095
_NOISE = np.random.default_rng(0).gumbel(size=_NOISE_MASK + 1)

# Unsigned indices spare numba the test for negative ones.
_u = np.uint64


@kernel
def index_rows(rows: Ints, weights: Ints, starts: Ints, entries: Entries, gains: Ints) -> None:
    """List what each row asks of each of its items. `starts` comes in as 2 * items + 2 zeros.

    From `starts[2 * item]` the item is the anchor of `(near, far, _)`. From `starts[2 * item + 1]` the entry
    `(centre, p, q)` gains its weight while the item is nearer to `centre` than p is to q.
    """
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
        asks = (
            first,
            (2 * b + 1, a, c, d, weight),
            (2 * d + 1, c, a, b, -weight),
            (2 * c + 1, d, a, b, -weight),
        )
        for end in range(3 + (a != c)):
            slot, centre, p, q, gain = asks[end]
            at = starts[slot + 1]
            starts[slot + 1] += 1
            entries[at, 0], entries[at, 1], entries[at, 2], gains[at] = centre, p, q, gain


@kernel
def _uniform(state: Ints) -> float:
    state[0] = state[0] * 6364136223846793005 + 1442695040888963407
    return float(((state[0] >> 11) & (2**53 - 1)) * 2.0**-53)


@kernel
def _window(down: float, up: float, state: Ints) -> tuple[float, float]:
    """How far to look on either side, within these limits."""
    reach = max(down, up) * min(1.0, 1.5 * _uniform(state) + 0.15) ** 3
    return max(0.0, min(down, reach)), max(0.0, min(up, reach))


@kernel
def _draw(
    places: Floats,
    jumps: Ints,
    count: int,
    down: float,
    up: float,
    temperature: float,
    keys: Ints,
    state: Ints,
) -> tuple[float, int]:
    """A move between -down and up, and its extra cost, where the cost rises by `jumps` at `places`.

    The places are rounded up to a grid of stops, one of which is the present position, and sorted by two
    passes of a radix sort. That takes linear time however they cluster.
    """
    if not count:
        return (down + up) * (0.1 + 0.8 * _uniform(state)) - down, 0
    bits = 5
    while 1 << bits < min(2 * count, MAX_RADIX):
        bits += 1
    radix = 1 << bits
    step = max((down + up) / (radix * radix - 3) * (1 + 0.1 * _uniform(state)), _FINEST_STEP)
    scale, here = 1 / step, int(down / step)
    end = here + int(up / step) + 1
    # `keys` holds two tables of digits, then two lists of stop << 32 | breakpoint.
    listed, spare = 2 * radix, 2 * radix + count + 1
    for digit in range(2 * radix):
        keys[_u(digit)] = 0
    for at in range(count):
        stop = min(int(places[_u(at)] * scale + (here + 1)), end)
        keys[_u(listed + at)] = stop << 32 | at
        keys[_u(stop & (radix - 1))] += 1
        keys[_u(radix + (stop >> bits))] += 1
    low, high = spare, listed
    for digit in range(radix):
        keys[_u(digit)], low = low, low + keys[_u(digit)]
        keys[_u(radix + digit)], high = high, high + keys[_u(radix + digit)]
    for source, table, shift in ((listed, np.int64(0), np.int64(32)), (spare, radix, 32 + bits)):
        for at in range(count):
            key = keys[_u(source + at)]
            slot = _u(table + ((key >> shift) & (radix - 1)))
            keys[_u(keys[slot])] = key
            keys[slot] += 1
    keys[listed + count] = end << 32
    offset = int(_uniform(state) * _NOISE_MASK)
    cost = present = start = chosen = chosen_start = chosen_cost = 0
    least = np.inf
    for at in range(count + 1):
        key = keys[_u(listed + at)]
        present = cost if start <= here else present
        noisy = cost - temperature * _NOISE[_u((offset + at) & _NOISE_MASK)]
        if (noisy < least) & (key >> 32 > start):
            least, chosen, chosen_start, chosen_cost = noisy, key >> 32, start, cost
        start = key >> 32
        cost += jumps[_u(key & 0xFFFFFFFF)]
    stop = chosen_start + int((chosen - chosen_start) * (0.1 + 0.8 * _uniform(state)))
    return (stop - here) * step, chosen_cost - present


@kernel
def _choose_block(x: Floats, box: Floats, ordered: bool, speed: Floats, state: Ints) -> tuple[float, float]:
    """Set speeds that widen a gap, or shift or stretch a block. Returns how far back and on they may go."""
    one, other = x[int(_uniform(state) * len(x))], x[int(_uniform(state) * len(x))]
    left, right = min(one, other), max(one, other)
    kind = _uniform(state)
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


@kernel
def _block_breakpoints(
    rows: Ints, weights: Ints, x: Floats, speed: Floats, down: float, up: float, places: Floats, jumps: Ints
) -> int:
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


@kernel
def _item_breakpoints(
    starts: Ints,
    entries: Entries,
    gains: Ints,
    x: Floats,
    item: int,
    down: float,
    up: float,
    places: Floats,
    jumps: Ints,
) -> int:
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
    rows: Ints,
    weights: Ints,
    starts: Ints,
    entries: Entries,
    gains: Ints,
    ordered: bool,
    box: Floats,
    temperatures: Floats,
    first_item: int,
    end_item: int,
    x: Floats,
    best: Floats,
    speed: Floats,
    places: Floats,
    jumps: Ints,
    keys: Ints,
    state: Ints,
    cost: int,
    least: int,
    floor: int,
) -> tuple[int, int]:
    """At each temperature move these items within `box`, and blocks if they are all. Stop at cost `floor`.

    `x` costs `cost` and `best` costs `least`; both are updated, and the two new costs returned.
    """
    for temperature in temperatures:
        for item in range(first_item, end_item):
            low, high = box[0, item], box[1, item]
            if ordered:
                low = max(low, x[item - 1]) if item else low
                high = min(high, x[item + 1]) if item + 1 < len(x) else high
            down, up = _window(x[item] - low, high - x[item], state)
            count = _item_breakpoints(starts, entries, gains, x, item, down, up, places, jumps)
            move, extra = _draw(places, jumps, count, down, up, temperature, keys, state)
            x[item] += move
            cost += extra
        # In a known order an item is hemmed in by its neighbours, and blocks do more of the work.
        for _ in range((end_item - first_item == len(x)) * (4 if ordered else 1)):
            down, up = _choose_block(x, box, ordered, speed, state)
            down, up = _window(down, up, state)
            count = _block_breakpoints(rows, weights, x, speed, down, up, places, jumps)
            move, extra = _draw(places, jumps, count, down, up, temperature, keys, state)
            for item in range(len(x)):
                x[item] += move * speed[item]
            cost += extra
        if cost <= least:
            least = cost
            for item in range(len(x)):
                best[item] = x[item]
            if least <= floor:
                break
    return cost, least

"""Choose a point on a line along which the cost is a step function.

Intervals are drawn by their cost alone, whatever their length, because the best cells are nearly always tiny.
"""

from typing import NamedTuple

import numpy as np

from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.randomness import uniform
from lloc_opt.runtime.jit import lean_kernel

_MAX_RADIX = 2048

# Far enough above rounding error that costs stay true.
_FINEST_STEP = 1e-13

# The least of cost - temperature * Gumbel noise is a draw from the Boltzmann distribution.
_NOISE_MASK = 4095
_NOISE = np.random.default_rng(0).gumbel(size=_NOISE_MASK + 1)

# Unsigned indices spare numba the test for negative ones.
_u = np.uint64


class Line(NamedTuple):
    """The cost rises by `jumps` at `places`. `keys` is room for sorting them."""

    places: Floats
    jumps: Ints
    keys: Ints


def new_line(most: int) -> Line:
    """Untouched pages cost no memory, and a move of one item touches few."""
    return Line(np.empty(most), np.empty(most, np.int64), np.empty(2 * (most + _MAX_RADIX), np.int64))


@lean_kernel
def draw(
    line: Line, count: int, down: float, up: float, temperature: float, state: Ints
) -> tuple[float, int]:
    """A move between -down and up, and its extra cost, on a line with `count` breakpoints.

    The places are rounded up to a grid of stops, one of which is the present position, and sorted by two
    passes of a radix sort. That takes linear time however they cluster.
    """
    places, jumps, keys = line.places, line.jumps, line.keys
    if not count:
        return (down + up) * (0.1 + 0.8 * uniform(state)) - down, 0
    bits = 5
    while 1 << bits < min(2 * count, _MAX_RADIX):
        bits += 1
    radix = 1 << bits
    step = max((down + up) / (radix * radix - 3) * (1 + 0.1 * uniform(state)), _FINEST_STEP)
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
    offset = int(uniform(state) * _NOISE_MASK)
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
    stop = chosen_start + int((chosen - chosen_start) * (0.1 + 0.8 * uniform(state)))
    return (stop - here) * step, chosen_cost - present

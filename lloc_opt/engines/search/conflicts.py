"""Find short Farkas cuts for the gap problem.

A ray of the whole system has about as many literals as there are items, and so long a clause hardly moves an
LP. One among k items has fewer than k. So we sample a set of items that holds a conflict, and then drop items
for as long as one remains.
"""

from typing import NamedTuple

import numpy as np

from lloc_opt.geometry.simplex import chain_tableau, integer_ray, pivot_until_decided
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import kernel

_FEWEST_ITEMS = 4
_MOST_ITEMS_TO_SHRINK = 16

# A ray is found when the mean slack of its literals is under this.
_MEAN_SLACK = 0.11

# Slack that each literal is taken to have, so that of two conflicts the shorter one wins.
_LENGTH_PENALTY = 0.01


class Finder(NamedTuple):
    """Work space. The caller fills the first rows of `held` and `slack`, and calls `hold`."""

    held: Ints  # Literals that are wholly or mostly true.
    held_forms: Ints  # The forms that they make positive.
    slack: Floats  # How far each falls short of true.
    state: Ints  # A random state, the size of the next sample, and the work done.
    items: Ints
    rank: Ints
    among: Ints
    trial: Ints
    system: Ints
    floors: Floats
    rows: Ints
    ray: Ints
    clause: Ints
    multipliers: Ints


def new_finder(num_items: int, num_variables: int, seed: int) -> Finder:
    size = num_variables + num_items

    def integers(*shape: int) -> Ints:
        return np.empty(shape, np.int64)

    return Finder(
        held=integers(size),
        held_forms=np.empty((size, 4), np.uint32),
        slack=np.zeros(size),
        state=np.array([seed % 2**31, min(num_items, 10), 0]),
        items=np.arange(num_items),
        rank=integers(num_items),
        among=integers(size),
        trial=integers(size),
        system=integers(size, 4),
        floors=np.zeros(size),
        rows=integers(num_items),
        ray=integers(num_items),
        clause=integers(num_items),
        multipliers=integers(num_items),
    )


@kernel
def hold(finder: Finder, forms: Ints, num_held: int) -> None:
    """Look up the forms of the held literals."""
    held, held_forms = finder.held, finder.held_forms
    for place in range(num_held):
        variable, swap = abs(held[place]) - 1, 0 if held[place] > 0 else 2
        for term in range(4):
            held_forms[place, term] = forms[variable, term ^ swap]


@kernel
def find_conflict(finder: Finder, num_held: int) -> int:
    """One try. Writes a clause that the held literals violate, and returns its length, or 0."""
    items, rank, state = finder.items, finder.rank, finder.state
    size = state[1]
    for place in range(size):
        state[0] = state[0] * 6364136223846793005 + 1442695040888963407
        other = place + (state[0] >> 33 & 0x7FFFFFFF) % (len(items) - place)
        items[place], items[other] = items[other], items[place]
    for place in range(len(items)):
        rank[items[place]] = 0 if place < size else -1
    for place in range(num_held):
        finder.among[place] = place
    count, length, support = _solve_among(finder, num_held)
    # Keep the samples near the size at which half of them succeed.
    step = 1 + size // 16
    state[1] = min(len(items), max(_FEWEST_ITEMS, size - step) if support else size + step)
    least, best = np.inf, 0
    place = 0
    while support:
        slack = 0.0
        for entry in range(support):
            if finder.rows[entry] >= length:
                slack += finder.slack[finder.trial[finder.rows[entry] - length]] + _LENGTH_PENALTY
        if slack < least:
            least, best = slack, _write_clause(finder, support, length)
        for entry in range(count):
            finder.among[entry] = finder.trial[entry]
        kept, num_kept = count, length + 1
        if num_kept > _MOST_ITEMS_TO_SHRINK:
            break
        support = 0
        while not support and place < size and num_kept > _FEWEST_ITEMS + 1:
            rank[items[place]] = -1
            count, length, support = _solve_among(finder, kept)
            if not support:
                rank[items[place]] = 0
            place += 1
    return best if least - best * _LENGTH_PENALTY < 0.97 else 0


@kernel
def _solve_among(finder: Finder, num_among: int) -> tuple[int, int, int]:
    """Look for a ray among the items whose rank is not negative.

    Returns the numbers of literals on those items (they go to `trial`), of gaps, and of rows in the ray.
    """
    rank, system, floors, forms = finder.rank, finder.system, finder.floors, finder.held_forms
    gaps = -1
    for item in range(len(rank)):
        if rank[item] >= 0:
            gaps += 1
            rank[item] = gaps
    for gap in range(gaps):
        system[gap, 0] = gap + 1
        system[gap, 1] = system[gap, 2] = system[gap, 3] = gap
        floors[gap] = 0.0
    count = 0
    for place in finder.among[:num_among]:
        p, q, r, s = (
            rank[forms[place, 0]],
            rank[forms[place, 1]],
            rank[forms[place, 2]],
            rank[forms[place, 3]],
        )
        row = gaps + count
        system[row, 0], system[row, 1], system[row, 2], system[row, 3] = p, q, r, s
        floors[row] = _MEAN_SLACK - finder.slack[place]
        finder.trial[count] = place
        count += (p | q | r | s) >= 0
    finder.state[2] += num_among + gaps * (count + gaps * gaps)
    tableau = chain_tableau(floors[:gaps])
    row = pivot_until_decided(system[: gaps + count], floors, tableau, 20 * gaps)
    return count, gaps, integer_ray(system, row, tableau, finder.rows, finder.ray) if row >= 0 else 0


@kernel
def _write_clause(finder: Finder, support: int, gaps: int) -> int:
    length = 0
    for entry in range(support):
        if finder.rows[entry] >= gaps:
            finder.clause[length] = -finder.held[finder.trial[finder.rows[entry] - gaps]]
            finder.multipliers[length] = finder.ray[entry]
            length += 1
    return length


@kernel
def separate(
    finder: Finder, forms: Ints, values: Floats, work: int, starts: Ints, literals: Ints, multipliers: Ints
) -> int:
    """Write distinct cuts for the values until `starts` is full, the work is spent or tries keep failing."""
    for variable in range(len(values)):
        value = values[variable]
        finder.held[variable] = variable + 1 if value >= 0.5 else -variable - 1
        finder.slack[variable] = max(0.0, min(value, 1 - value))
    hold(finder, forms, len(values))
    digests = np.empty(len(starts), np.int64)
    count = starts[0] = finder.state[2] = failures = 0
    while count + 1 < len(starts) and finder.state[2] < work and failures < 3 * len(finder.items):
        length = find_conflict(finder, len(values))
        digest = 0
        for entry in range(length):
            literals[starts[count] + entry] = finder.clause[entry]
            multipliers[starts[count] + entry] = finder.multipliers[entry]
            mixed = finder.clause[entry] * 0x2545F4914F6CDD1D
            digest += mixed ^ mixed >> 29
        for earlier in range(count):
            if digests[earlier] == digest:
                length = 0
        failures = 0 if length else failures + 1
        if length:
            digests[count] = digest
            starts[count + 1] = starts[count] + length
            count += 1
    return count

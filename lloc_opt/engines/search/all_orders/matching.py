"""Find the items on which an inequality of `inequalities` is violated.

The roles a, b, c, ... are given to items one after another. No term is negative, so a choice is dropped as
soon as the terms on its items add up to enough. Many items are tried for a role at once, in a vector.
"""

from typing import NamedTuple

import numpy as np

from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.bits import count_bits
from lloc_opt.problem.vectors import LANES, add_multiple, fill, lanes_under
from lloc_opt.runtime.jit import kernel, lean_kernel

# The worth of a true literal, in a lane of 16 bits.
ONE = 512
MAX_ROLES = 6

TERM = np.dtype([("table", "u4"), ("first", "u4"), ("second", "u4"), ("role", "u4"), ("coefficient", "i8")])


class Patterns(NamedTuple):
    """The terms of inequality p whose latest role is r run from `starts[p, r]` up to `starts[p, r + 1]`.

    The literal of a term is `literals[table, item of first, item of second, item of role]`.
    """

    sizes: Ints
    sides: Ints
    starts: Ints
    terms: np.ndarray
    limits: Ints  # [p, r]: the terms up to role r must stay under this, given the least that the others add.
    literals: np.ndarray


class Scan(NamedTuple):
    """How far to look for each inequality, and what was found."""

    pairs: Ints  # The choices for a and b, which each inequality goes through in a circle.
    cursors: Ints
    budgets: Ints
    least_depths: Ints
    needs_fraction: np.ndarray  # Whether to try only those a, b and c that are `fractional`.
    fractional: np.ndarray  # [a, b, block]: a bit for each c with which some answer is fractional.
    shared_roles: Ints  # Of the violations that share the items of this many roles, only the deepest is kept.
    work: Ints
    gains: Floats  # The sum of the squared depths of the violations.


@kernel
def match(patterns: Patterns, scan: Scan, truth: np.ndarray, cuts: tuple) -> int:
    """Write violated rows while there is room. `truth` is the worth of each of `patterns.literals`, flat."""
    terms, n, width = patterns.terms, patterns.literals.shape[1], patterns.literals.shape[3]
    items, deepest = np.zeros(MAX_ROLES, np.int64), np.zeros(MAX_ROLES, np.int64)
    # By role: the vector of items under trial, those of them that are left, and what the earlier roles add.
    blocks, masks, before = (
        np.zeros(MAX_ROLES, np.int64),
        np.zeros(MAX_ROLES, np.int64),
        np.zeros(MAX_ROLES, np.int64),
    )
    sums = np.zeros(MAX_ROLES * LANES, np.int16)
    count = 0
    for pattern in range(len(patterns.sizes)):
        starts, limits, last = patterns.starts[pattern], patterns.limits[pattern], patterns.sizes[pattern] - 1
        least, shared, work, gain = scan.least_depths[pattern], scan.shared_roles[pattern], 0, 0.0
        room = count + (len(cuts[3]) - count) // min(4, len(patterns.sizes) - pattern)
        for _ in range(len(scan.pairs)):
            if work >= scan.budgets[pattern] or count + n > room:
                break
            cursor = scan.cursors[pattern] = (scan.cursors[pattern] + 1) % len(scan.pairs)
            items[0], items[1], before[2] = scan.pairs[cursor, 0], scan.pairs[cursor, 1], 0
            for term in terms[: starts[2]][starts[1] :]:
                before[2] += (
                    term.coefficient * truth[((term.table * n + items[0]) * n + items[0]) * width + items[1]]
                )
            role, depth, blocks[2], masks[2] = 2, least, -LANES, 0
            while True:
                if role < shared and depth > least:
                    _write(patterns, pattern, deepest, cuts, count)
                    count, gain, depth = count + 1, gain + (depth / ONE) ** 2, least
                if role < 2:
                    break
                mask, at = masks[np.uint64(role)], role * LANES
                if not mask:
                    block = blocks[np.uint64(role)] = blocks[np.uint64(role)] + LANES
                    if block >= n:
                        role -= 1
                        continue
                    fill(sums, at, before[np.uint64(role)])
                    for index in range(np.uint64(starts[role]), np.uint64(starts[role + 1])):
                        term = terms[index]
                        row = (term.table * n + items[term.first]) * n + items[term.second]
                        add_multiple(sums, at, truth, row * width + block, term.coefficient)
                    mask = (
                        lanes_under(sums, at, limits[np.uint64(role)] - depth)
                        & (1 << min(n - block, LANES)) - 1
                    )
                    for earlier in range(np.uint64(role)):
                        mask &= ~(np.int64(items[earlier] & -LANES == block) << (items[earlier] & LANES - 1))
                    if role == 2 and scan.needs_fraction[pattern]:
                        mask &= scan.fractional[items[0], items[1], block // LANES]
                    work += 1
                    if not mask:
                        role -= block + LANES >= n
                        continue
                lane = count_bits((mask & -mask) - 1)
                masks[np.uint64(role)], items[np.uint64(role)] = (
                    mask & mask - 1,
                    blocks[np.uint64(role)] + lane,
                )
                so_far = sums[np.uint64(at + lane)]
                if limits[np.uint64(role)] - so_far <= depth:
                    continue
                if role < last:
                    role += 1
                    blocks[np.uint64(role)], masks[np.uint64(role)], before[np.uint64(role)] = (
                        -LANES,
                        0,
                        so_far,
                    )
                    continue
                depth = limits[role] - so_far
                for other in range(MAX_ROLES):
                    deepest[other] = items[other]
        scan.work[pattern], scan.gains[pattern] = work, gain
    return count


@lean_kernel
def _write(patterns: Patterns, pattern: int, items: Ints, cuts: tuple, row: int) -> None:
    starts, literals, coefficients, sides = cuts
    entry = starts[row]
    for index in range(patterns.starts[pattern, 0], patterns.starts[pattern, MAX_ROLES]):
        term = patterns.terms[index]
        literals[entry] = patterns.literals[
            term.table, items[term.first], items[term.second], items[term.role]
        ]
        coefficients[entry] = term.coefficient
        entry += 1
    starts[row + 1], sides[row] = entry, patterns.sides[pattern]

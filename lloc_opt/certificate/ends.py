"""Rule out orders that are known only at their two ends, by conflicts that share out the rows' weights.

The items of a start go to the left end and the right end in turn. The others lie between, in any order.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lloc_opt.certificate.records import Record, indices, integer, lengths, numbers, require
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.limits import MAX_TOTAL_WEIGHT
from lloc_opt.runtime.jit import kernel

Start = tuple[int, ...]

_MAX_MULTIPLIER, _MAX_CONFLICT = 2**40, 2**10


class _Conflicts(NamedTuple):
    counts: Ints  # For each start.
    lengths: Ints
    amounts: Ints
    rows: Ints
    multipliers: Ints


def closed_starts(record: Record, num_items: int, rows: Ints, weights: Ints, bound: int) -> list[Start]:
    """Those starts of the record with which every placement violates the bound or more."""
    placed = integer(record, "placed")
    require(0 < placed < num_items, "a start must place some items, and not all")
    starts = indices(record, "starts", num_items, placed).reshape(-1, placed)
    require(np.diff(np.sort(starts)).all(), "a start places an item twice")
    used, multipliers = indices(record, "rows", len(rows)), numbers(record, "multipliers", 1, _MAX_MULTIPLIER)
    sizes, amounts = lengths(record, "lengths", len(used)), numbers(record, "amounts", 0, MAX_TOTAL_WEIGHT)
    conflicts = _Conflicts(lengths(record, "counts", len(sizes), least=0), sizes, amounts, used, multipliers)
    are_matched = (len(conflicts.counts), len(amounts), len(multipliers)) == (
        len(starts),
        len(sizes),
        len(used),
    )
    require(are_matched and sizes.max(initial=0) <= _MAX_CONFLICT, "the lists of the conflicts do not match")
    bounds = np.empty(len(starts), np.int64)
    is_sound = _add_up(np.ascontiguousarray(rows), weights, num_items, starts, conflicts, bounds)
    require(is_sound, "the rows of a conflict can all hold, or give more than they weigh")
    return list(map(tuple, starts[bounds >= bound].tolist()))


def open_orders(closed: set[Start], num_items: int) -> Iterator[Ints]:
    """The orders that begin with no closed start. Of two mirror images, the one whose left end is lower."""
    waiting: list[Start] = [()]
    while waiting:
        start = waiting.pop()
        if len(start) == num_items:
            yield np.array([start[::2] + start[1::2][::-1]])
        lowest = start[0] if len(start) == 1 else 0
        longer = ((*start, item) for item in range(lowest, num_items) if item not in start)
        waiting += [child for child in longer if child not in closed]


@kernel
def _add_up(rows: Ints, weights: Ints, size: int, starts: Ints, conflicts: _Conflicts, bounds: Ints) -> bool:
    """Some row of each conflict is violated, and pays the conflict's amount out of its own weight."""
    ranks, spare, sums = np.empty(size, np.int64), np.empty(len(rows), np.int64), np.empty(size, np.int64)
    # Ranks run from 1. The unplaced items share the one in the middle.
    placed = starts.shape[1]
    middle = (placed + 1) // 2 + 1
    by_rank, conflict, entry = np.empty(placed + 3, np.int64), 0, 0
    for start in range(len(starts)):
        for item in range(size):
            ranks[item] = middle
        for turn in range(placed):
            ranks[starts[start, turn]] = placed + 1 - turn // 2 if turn % 2 else turn // 2 + 1
        bounds[start] = 0
        for row in range(len(rows)):
            a, b, c, d = rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]
            is_lost = _is_within(ranks, c, a, b) and _is_within(ranks, d, a, b)
            bounds[start] += weights[row] if is_lost else 0
            spare[row] = 0 if is_lost else weights[row]
        for _ in range(conflicts.counts[start]):
            own = slice(entry, entry + conflicts.lengths[conflict])
            for row in conflicts.rows[own]:
                spare[row] -= conflicts.amounts[conflict]
                if spare[row] < 0:
                    return False
            if not _cannot_hold(rows, conflicts.rows[own], conflicts.multipliers[own], ranks, sums, by_rank):
                return False
            bounds[start] += conflicts.amounts[conflict]
            conflict, entry = conflict + 1, own.stop
    return True


@kernel
def _is_within(ranks: Ints, item: int, a: int, b: int) -> bool:
    return item in (a, b) or (ranks[item] - ranks[a]) * (ranks[item] - ranks[b]) < 0


@kernel
def _cannot_hold(rows: Ints, used: Ints, multipliers: Ints, ranks: Ints, sums: Ints, by_rank: Ints) -> bool:
    """Whether the far distances less the near ones, times the multipliers, add up to 0 at most."""
    middle = (len(by_rank) - 2) // 2 + 1
    for item in range(len(sums)):
        sums[item] = 0
    for rank in range(len(by_rank)):
        by_rank[rank] = 0
    for entry in range(len(used)):
        for column in (0, 2):
            u, v = rows[used[entry], column], rows[used[entry], column + 1]
            if ranks[u] != ranks[v]:
                amount = multipliers[entry] * (column - 1) * (1 if ranks[u] < ranks[v] else -1)
                sums[v] += amount
                sums[u] -= amount
            elif column == 2 and not _is_cancelled(rows, used, multipliers, entry):
                # Two unplaced items are no farther apart than the ends of the middle, and no nearer than 0.
                by_rank[middle + 1] += multipliers[entry]
                by_rank[middle - 1] -= multipliers[entry]
    # An unplaced item adds most at one end of the middle.
    for item in range(len(sums)):
        shift = 0 if ranks[item] != middle else 1 if sums[item] > 0 else -1
        by_rank[ranks[item] + shift] += sums[item]
    # The sum gives each gap the coefficients on its right, which are minus those on its left.
    on_the_left = 0
    for coefficient in by_rank:
        on_the_left += coefficient
        if on_the_left < 0:
            return False
    return True


@kernel
def _is_cancelled(rows: Ints, used: Ints, multipliers: Ints, entry: int) -> bool:
    """Whether this entry's far pair counts no more in the conflict as a far pair than as a near one."""
    balance, c, d = 0, rows[used[entry], 2], rows[used[entry], 3]
    for other in range(len(used)):
        for column in (0, 2):
            if rows[used[other], column] == c and rows[used[other], column + 1] == d:
                balance += multipliers[other] * (column - 1)
    return balance <= 0

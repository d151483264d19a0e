"""The pairing bound, for an order that is known only at its two ends.

A row is violated if its far pair lies within its near pair. Two rows clash if the far pair of each lies
within the near pair of the other: each far pair would be longer than the other. Sharing out the weights among
clashes gives a bound. The unplaced items share one rank, and nothing is assumed about their order.
"""

from typing import NamedTuple

import numpy as np

from lloc_opt.engines.search.quadruples.conflict_log import ConflictLog, log_conflict, log_term
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.bits import count_bits
from lloc_opt.runtime.jit import lean_kernel

# Sets of rows are bit masks. The sign bit stays clear.
_BITS = 63


class Workspace(NamedTuple):
    ranks: Ints
    rows: Ints  # Those that the known order leaves open, each pair from left to right.
    spare: Ints  # The weight that each still has to give.
    has: Ints  # [column, item]: the rows with that item in that column.
    spans: Ints  # [side, item]: the rows with a near item at or beyond that item on that side.
    clears: Ints  # [side, item]: the rows with both far items at or beyond it.
    clashes: Ints
    degrees: Ints
    waiting: Ints
    unspent: Ints
    num_open: Ints
    origins: Ints  # The net row that each open row is.
    log: ConflictLog


def words_for(num_rows: int) -> int:
    return num_rows // _BITS + 1


def new_workspace(num_items: int, num_rows: int, log: ConflictLog) -> Workspace:
    n, m, words = num_items, num_rows, words_for(num_rows)
    by_row, by_side = np.zeros((4, m), np.int64), np.zeros((2, 2, n, words), np.int64)
    return Workspace(
        ranks=np.zeros(n, np.int64),
        rows=np.zeros((m, 4), np.int64),
        spare=by_row[0],
        has=np.zeros((4, n, words), np.int64),
        spans=by_side[0],
        clears=by_side[1],
        clashes=np.zeros((m, words), np.int64),
        degrees=by_row[1],
        waiting=by_row[2],
        unspent=np.zeros(words, np.int64),
        num_open=np.zeros(1, np.int64),
        origins=by_row[3],
        log=log,
    )


@lean_kernel
def pairing_bound(
    rows: Ints, weights: Ints, order: Ints, start: int, stop: int, cutoff: int, space: Workspace
) -> int:
    """A bound for all orders that differ from this one only in `order[start:stop]`. It stops at `cutoff`."""
    for place in range(len(order)):
        space.ranks[order[place]] = start if start <= place < stop else place
    bound, count = _open_rows(rows, weights, space)
    space.num_open[0] = count
    if bound >= cutoff:
        return bound
    _mask_rows(order, start, stop, count, space)
    _find_clashes(count, space)
    return bound + _pair_off(count, cutoff - bound, space)


@lean_kernel
def _open_rows(rows: Ints, weights: Ints, space: Workspace) -> tuple[int, int]:
    """Returns the weight that the known order violates, and the number of rows that it leaves open."""
    ranks, kept, spare, origins = space.ranks, space.rows, space.spare, space.origins
    violated = count = 0
    for row in range(len(rows)):
        a, b, c, d = rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]
        a, b = (b, a) if ranks[a] > ranks[b] else (a, b)
        c, d = (d, c) if ranks[c] > ranks[d] else (c, d)
        at_a, at_b, at_c, at_d = ranks[a], ranks[b], ranks[c], ranks[d]
        c_within = (c == a) | (c == b) | (at_a < at_c) & (at_c < at_b)
        d_within = (d == a) | (d == b) | (at_a < at_d) & (at_d < at_b)
        # Where the pairs overlap, their common part cancels. More clashes show in that form.
        b, c = (c, b) if (at_a < at_c) & (at_c < at_b) & (at_b < at_d) else (b, c)
        a, d = (d, a) if (at_c < at_a) & (at_a < at_d) & (at_d < at_b) else (a, d)
        kept[count, 0], kept[count, 1], kept[count, 2], kept[count, 3] = a, b, c, d
        spare[count], origins[count] = weights[row], row
        violated += weights[row] * (c_within & d_within)
        count += not ((c_within & d_within) | (at_c < at_a) & (at_b < at_d))
    return violated, count


@lean_kernel
def _mask_rows(order: Ints, start: int, stop: int, count: int, space: Workspace) -> None:
    rows, has, spans, clears = space.rows, space.has, space.spans, space.clears
    size, words = len(order), count // _BITS + 1
    for column in range(4):
        for item in range(size):
            for word in range(words):
                has[column, item, word] = 0
    for row in range(count):
        for column in range(4):
            has[column, rows[row, column], row // _BITS] |= 1 << row % _BITS
    for side in range(2):
        first_tied, last_tied = (size - stop, size - start - 1) if side else (start, stop - 1)
        for word in range(words):
            near = c = d = near_beyond = c_beyond = d_beyond = 0
            for step in range(size):
                item = order[size - 1 - step if side else step]
                own_near = has[0, item, word] | has[1, item, word]
                own_c, own_d = has[2, item, word], has[3, item, word]
                spans[side, item, word] = near_beyond | own_near
                clears[side, item, word] = (c_beyond | own_c) & (d_beyond | own_d)
                near, c, d = near | own_near, c | own_c, d | own_d
                if not first_tied <= step < last_tied:
                    near_beyond, c_beyond, d_beyond = near, c, d


@lean_kernel
def _find_clashes(count: int, space: Workspace) -> None:
    rows, has, spans, clears, clashes = space.rows, space.has, space.spans, space.clears, space.clashes
    ranks, degrees = space.ranks, space.degrees
    for row in range(count):
        a, b, c, d = rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]
        tied = ranks[a] == ranks[b]
        degree = 0
        for word in range(count // _BITS + 1):
            if tied:
                within = (has[2, a, word] | has[3, a, word]) & (has[2, b, word] | has[3, b, word])
            else:
                within = clears[1, a, word] & clears[0, b, word]
            within &= spans[0, c, word] & spans[1, c, word] & spans[0, d, word] & spans[1, d, word]
            clashes[row, word] = within
            degree += count_bits(within)
        degrees[row] = degree


@lean_kernel
def _pair_off(count: int, needed: int, space: Workspace) -> int:
    """A greedy matching. Rows with few clashes go first, as the others will still find partners."""
    spare, clashes, degrees = space.spare, space.clashes, space.degrees
    waiting, unspent = space.waiting, space.unspent
    words = count // _BITS + 1
    for word in range(words):
        unspent[word] = -1
    num_waiting = gained = 0
    for row in range(count):
        waiting[num_waiting] = row
        num_waiting += degrees[row] > 0
    most_clashes = 1
    while num_waiting and gained < needed:
        num_put_off = 0
        for place in range(num_waiting):
            row = waiting[place]
            if degrees[row] > most_clashes:
                waiting[num_put_off] = row
                num_put_off += 1
                continue
            while spare[row]:
                partner = -1
                for word in range(words):
                    others = clashes[row, word] & unspent[word]
                    while others:
                        other = word * _BITS + count_bits((others & -others) - 1)
                        others &= others - 1
                        if partner < 0 or degrees[other] < degrees[partner]:
                            partner = other
                if partner < 0:
                    break
                amount = min(spare[row], spare[partner])
                gained += amount
                log_conflict(space.log, amount)
                for giver in (row, partner):
                    log_term(space.log, space.origins[giver], 1)
                    spare[giver] -= amount
                    if not spare[giver]:
                        unspent[giver // _BITS] &= ~(1 << giver % _BITS)
        num_waiting, most_clashes = num_put_off, 2 * most_clashes
    return gained

"""A hash table from sets of items, as bit masks, to the least cost offered for each.

A table is an array with one row `(mask, cost)` per slot.
"""

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.bits import wrapped
from lloc_opt.runtime.jit import kernel, lean_kernel

EMPTY = -1


@kernel
def table_of(entries: Ints, room: int) -> Ints:
    """A table of these `(mask, cost)` rows that `room` more leave at most half full."""
    size = 2
    while size <= 2 * (len(entries) + room):
        size *= 2
    table = np.empty((size, 2), np.int64)
    for slot in range(size):
        table[slot, 0] = table[slot, 1] = EMPTY
    for entry in range(len(entries)):
        slot = slot_of(table, entries[entry, 0])
        table[slot, 0], table[slot, 1] = entries[entry, 0], entries[entry, 1]
    return table


@lean_kernel
def slot_of(table: Ints, mask: int) -> int:
    """The slot that holds the mask, or the empty one where it belongs."""
    last = len(table) - 1
    mixed = wrapped((mask ^ (mask >> 29)) * 0x2545F4914F6CDD1D)
    slot = (mixed >> 32) & last
    while table[slot, 0] != mask and table[slot, 0] != EMPTY:
        slot = (slot + 1) & last
    return slot

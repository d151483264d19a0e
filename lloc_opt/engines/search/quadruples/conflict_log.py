"""The conflicts behind the bounds of some partial orders, kept for a certificate."""

from typing import Any, NamedTuple

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.net import Net
from lloc_opt.runtime.jit import kernel


class ConflictLog(NamedTuple):
    """A log without room keeps nothing."""

    sizes: Ints  # How many of the starts, the conflicts and the terms are in use.
    starts: Ints  # Each is a partial order, and then the number of conflicts before its own.
    conflicts: Ints  # Each is the number of terms before its own, and its amount.
    terms: Ints  # Each is a row and its multiplier.


def new_log(net: Net, num_orders: int) -> ConflictLog:
    """Each conflict but the last uses up the weight of a row, and none has more rows than there are items."""
    most = num_orders * (len(net) + 1)
    starts = np.empty((num_orders, net.num_items + 1), np.int64)
    lists = np.empty((most, 2), np.int64), np.empty((most * net.num_items, 2), np.int64)
    return ConflictLog(np.zeros(3, np.int64), starts, *lists)


def take_record(log: ConflictLog, placed: int, numbers: Ints) -> dict[str, Any]:
    """It empties the log."""
    starts, conflicts, terms = (table[:size] for table, size in zip(log[1:], log.sizes.tolist(), strict=True))
    log.sizes[:] = 0
    turns = np.arange(placed)
    return {
        "placed": placed,
        "starts": starts[:, np.where(turns % 2, -2 - turns // 2, turns // 2)],
        "counts": np.diff(starts[:, -1], append=len(conflicts)),
        "lengths": np.diff(conflicts[:, 0], append=len(terms)),
        "amounts": conflicts[:, 1],
        "rows": numbers[terms[:, 0]],
        "multipliers": terms[:, 1],
    }


@kernel
def log_order(log: ConflictLog, order: np.ndarray) -> None:
    if len(log.starts):
        for place in range(len(order)):
            log.starts[log.sizes[0], place] = order[place]
        log.starts[log.sizes[0], len(order)] = log.sizes[1]
        log.sizes[0] += 1


@kernel
def log_conflict(log: ConflictLog, amount: int) -> None:
    if len(log.starts):
        log.conflicts[log.sizes[1], 0], log.conflicts[log.sizes[1], 1] = log.sizes[2], amount
        log.sizes[1] += 1


@kernel
def log_term(log: ConflictLog, row: int, multiplier: int) -> None:
    if len(log.starts):
        log.terms[log.sizes[2], 0], log.terms[log.sizes[2], 1] = row, multiplier
        log.sizes[2] += 1

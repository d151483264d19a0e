"""Check that no 0/1 point that satisfies some rows costs less than a cut-off.

The literal `v + 1` is worth 1 where variable v is true, and `-(v + 1)` where it is false.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lloc_opt.certificate.records import (
    Record,
    Records,
    Rejected,
    exact,
    indices,
    integer,
    lengths,
    numbers,
    require,
)
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.limits import MAX_NUMBERS

# Of a coefficient and of a side, so that no row's own sum can overflow.
MAX_COEFFICIENT = 2**25


class Rows(NamedTuple):
    """A row's literals, times their positive coefficients, add up to its side or more. No row is empty."""

    lengths: Ints
    literals: Ints
    coefficients: Ints
    sides: Ints

    @property
    def row_of(self) -> Ints:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)


# Gives the rows that a record names, and rejects any that it cannot confirm.
RowsOf = Callable[[Record], Rows]


def as_clauses(sizes: Ints, literals: Ints) -> Rows:
    return Rows(sizes, literals, np.ones_like(literals), np.ones_like(sizes))


def joined(parts: list[Rows]) -> Rows:
    return Rows(*map(np.concatenate, zip(as_clauses(*np.empty((2, 0), np.int64)), *parts, strict=True)))


def literals_in(record: Record, name: str, num_variables: int) -> Ints:
    literals = numbers(record, name, -num_variables, num_variables)
    require(literals.all(), f"'{name}' holds 0, which is no literal")
    return literals


def clauses_in(record: Record, num_variables: int) -> Rows:
    """They are well formed. Whoever gives the variables their meaning checks their truth."""
    literals = literals_in(record, "literals", num_variables)
    return as_clauses(lengths(record, "lengths", len(literals)), literals)


def shared_or_own(table: Record, clauses_of: RowsOf) -> RowsOf:
    """A node has the numbers of some clauses of the table above it, and then any clauses of its own."""
    shared = clauses_of(table)
    starts = shared.lengths.cumsum() - shared.lengths

    def rows_of(node: Record) -> Rows:
        if "clauses" not in node:
            return clauses_of(node)
        used = indices(node, "clauses", len(starts))
        require(np.diff(np.sort(used)).all(), "each clause must come once")
        sizes = shared.lengths[used]
        entries = np.repeat(starts[used] + sizes - sizes.cumsum(), sizes) + np.arange(sizes.sum())
        rows = as_clauses(sizes, shared.literals[entries])
        return joined([rows, clauses_of(node)]) if "lengths" in node else rows

    return rows_of


def check_tree(
    records: Records,
    rows_of: RowsOf,
    costs: Ints,
    cutoff: int,
    known: Ints | None = None,
    put_off: Callable[[Ints], None] | None = None,
) -> None:
    """Read one tree. Its nodes come depth first, the child in which `branch` is true before the other.

    A state has 1 (true), -1 (false) or 0 (free) for each variable, and `known` is the root's. Where the
    caller takes on the duty, a leaf may be open: its state then goes to `put_off`.
    """
    state, since = np.zeros((2, len(costs)), np.int64)  # `since` is the depth from which a state holds.
    if known is not None:
        state[:] = known
    waiting = [(0, 0)]
    while waiting:
        depth, decision = waiting.pop()
        if decision:
            state[since >= 2 * depth] = 0
            state[abs(decision) - 1], since[abs(decision) - 1] = np.sign(decision), 2 * depth
        node = next(records, None)
        if node is None:
            raise Rejected("the file ends inside a tree")
        if put_off and "open" in node:
            put_off(state)
            continue
        slack, reduced = _slack(node, rows_of(node), costs, cutoff, state)
        if "branch" not in node:
            require(slack < 0, "the duals of this leaf do not prove its bound")
            continue
        fixed = literals_in(node, "fixed", len(costs))
        variables, signs = abs(fixed) - 1, np.sign(fixed)
        require(not state[variables].any(), "a fixed variable is not free")
        rises = np.maximum(-signs * reduced[variables], 0).tolist()
        require(all(rise > slack for rise in rises), "the duals do not force a fixed literal")
        state[variables], since[variables] = signs, 2 * depth + 1
        branch = integer(node, "branch")
        require(0 < abs(branch) <= len(costs) and not state[abs(branch) - 1], "the branch is not free")
        waiting += [(depth + 1, -branch), (depth + 1, branch)]


def _slack(node: Record, rows: Rows, costs: Ints, cutoff: int, state: Ints) -> tuple[int, np.ndarray]:
    """How far the node's bound may rise and stay under the cut-off, and each variable's reduced cost.

    A point that satisfies the rows has `scale * cost >= scale * cost - sum(dual * (row - side))`. The right
    side is linear, so its least value is found one variable at a time.
    """
    scale, duals = integer(node, "scale"), numbers(node, "duals", 0)
    require(scale >= 0, "the scale is negative")
    require(len(duals) == len(rows.sides), "each row needs one dual")
    require(len(rows.literals) <= 4 * MAX_NUMBERS, "the node has too many rows")
    sizes = np.add.reduceat(rows.coefficients, rows.lengths.cumsum() - rows.lengths) + rows.sides
    magnitude = scale * (1 + int(abs(costs).sum())) + sum(duals.tolist()) * int(sizes.max(initial=0))
    duals = exact(duals, magnitude)
    amounts = np.repeat(duals, rows.lengths) * rows.coefficients
    reduced = exact(costs, magnitude) * scale
    np.subtract.at(reduced, abs(rows.literals) - 1, amounts * np.sign(rows.literals))
    is_true = np.where(state == 0, reduced < 0, state > 0)
    least = (
        int((duals * rows.sides).sum()) - int(amounts[rows.literals < 0].sum()) + int(reduced[is_true].sum())
    )
    return scale * (cutoff - 1) - least, reduced

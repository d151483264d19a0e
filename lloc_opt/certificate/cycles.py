"""Conflicts without multipliers, which suit data of any size. A variable is true where its row fails."""

import numpy as np

from lloc_opt.certificate.gaps import steepest
from lloc_opt.certificate.records import Record, Records, require
from lloc_opt.certificate.subject import pair_numbers
from lloc_opt.certificate.trees import Rows, check_tree, clauses_in
from lloc_opt.problem.arrays import Bools, Ints


def check_cycles(
    records: Records, size: int, rows: Ints, weights: Ints, bound: int, is_ordered: bool
) -> None:
    def rows_of(node: Record) -> Rows:
        clauses = clauses_in(node, len(rows))
        is_sound = (clauses.literals > 0).all() and are_conflicts(clauses, rows, size, is_ordered).all()
        require(is_sound, "the rows of a clause can all hold")
        return clauses

    lost = (rows[:, 0] <= rows[:, 2]) & (rows[:, 3] <= rows[:, 1]) & is_ordered
    check_tree(records, rows_of, np.where(lost, 0, weights), bound - int(weights[lost].sum()))


def are_conflicts(clauses: Rows, rows: Ints, size: int, is_ordered: bool) -> Bools:
    """For each clause, whether its rows plainly cannot all hold. Each pair has its lower item first."""
    own, clause_of = rows[clauses.literals - 1], clauses.row_of

    def count(marked: Bools) -> Ints:
        return np.bincount(clause_of[marked], minlength=len(clauses.lengths))

    if is_ordered:
        # The far distances less the near ones cannot add up to anything positive.
        return steepest(clauses, own[:, [3, 0, 2, 1]], clauses.coefficients, size) == 0
    # Distances cannot rise round a cycle.
    near, far = (pairs[np.lexsort((pairs, clause_of))] for pairs in pair_numbers(own, size))
    # A triplet has its anchor and its near item on one side of its far item, so it ties the orders of two
    # pairs together. Round a cycle of such ties, the order cannot turn an odd number of times.
    a, b, c, d = own.T
    anchor = np.where((a == c) | (a == d), a, b)
    nearer, farther = a + b - anchor, c + d - anchor
    tied = np.concatenate(pair_numbers(np.stack([anchor, farther, nearer, farther], axis=1), size))
    tied = tied[np.lexsort((tied, np.tile(clause_of, 2)))]
    is_cycle = count((anchor != c) & (anchor != d)) + count(tied[::2] != tied[1::2]) == 0
    return (count(near != far) == 0) | (is_cycle & (count((anchor < farther) != (nearer < farther)) % 2 == 1))

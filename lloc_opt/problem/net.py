"""The instance as engines see it: each question once, with the net weight of its votes."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np

from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.pairs import question_keys
from lloc_opt.problem.weights import netted


@dataclass(frozen=True, eq=False)
class Net:
    """Distinct, non-opposing, non-degenerate rows `(a, b, c, d)` with positive weights.

    A row whose pairs share an item has it in columns 0 and 2. Where `ordered` is set, the items must lie
    from left to right in the order of their indices. A placement without ties violates, of the rows as
    given, `forced` plus what it violates of these.

    With a `margin`, a row holds only by that share of the placement's length. Then rows may oppose each
    other, as both can fail, and a near pair may be one item twice.
    """

    num_items: int
    rows: Ints
    weights: Ints
    forced: int = 0
    ordered: bool = False
    margin: Fraction | None = None

    @classmethod
    def from_rows(cls, num_items: int, rows: Ints, weights: Ints, ordered: bool = False) -> Self:
        always, never = degenerate_rows(rows)
        forced = 0
        if (is_settled := always | never).any():
            forced, rows, weights = int(weights @ never), rows[~is_settled], weights[~is_settled]
        first, is_outvoted, surplus, outvoted = netted(*question_keys(rows, num_items), weights)
        rows = rows.take(first, axis=0)
        if is_outvoted.any():
            rows = np.where(is_outvoted[:, None], rows.take([2, 3, 0, 1], axis=1), rows)
        return cls(num_items, _shared_item_first(rows), surplus, forced + outvoted, ordered)

    @cached_property
    def is_triplets(self) -> bool:
        return bool((self.rows[:, 0] == self.rows[:, 2]).all())

    @property
    def triplets(self) -> Ints:
        """The rows as `(anchor, near, far)`. Only meaningful where `is_triplets`."""
        return self.rows.take([0, 1, 3], axis=1)

    def in_order(self, order: Ints) -> Self:
        """The problem with the items fixed in this order, and renumbered by their rank in it."""
        return replace(self, rows=np.argsort(order)[self.rows], ordered=True)

    def __len__(self) -> int:
        return len(self.rows)


def degenerate_rows(rows: Ints) -> tuple[Bools, Bools]:
    """The rows that every placement without ties satisfies, and those that no placement does."""
    a, b, c, d = rows.T
    never = (c == d) | ((a == c) & (b == d)) | ((a == d) & (b == c))
    return (a == b) & ~never, never


def _shared_item_first(rows: Ints) -> Ints:
    a, b, c, d = rows.T
    if (a == c).all():
        return rows
    b_is_shared, d_is_shared = (b == c) | (b == d), (d == a) | (d == b)
    disjoint = ~(b_is_shared | d_is_shared | (a == c))
    swap = np.stack([b_is_shared | (disjoint & (a > b)), d_is_shared | (disjoint & (c > d))], axis=1)
    return np.ascontiguousarray(np.where(np.repeat(swap, 2, axis=1), rows[:, [1, 0, 3, 2]], rows))

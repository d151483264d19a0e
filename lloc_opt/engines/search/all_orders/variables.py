"""The variables of the LP over all orders.

For each anchor and pair there are two: which of the pair is nearer to the anchor, and whether the anchor lies
between them. Neither changes under mirroring, so the LP cannot hide halfway between an order and its mirror
image. For each pair a third says which is left. Those are what to branch on, and what Farkas cuts rest on.
"""

import numpy as np

from lloc_opt.problem.arrays import Floats, Ints, Positions
from lloc_opt.problem.net import Net


class Variables:
    """`nearer[anchor, a, b]`, `between[anchor, a, b]` and `left[a, b]` hold literals, or else 0."""

    def __init__(self, net: Net) -> None:
        n = net.num_items
        items, pay = np.arange(n), np.zeros((n, n, n), np.int64)
        pay[net.rows[:, 0], net.rows[:, 3], net.rows[:, 1]] = net.weights
        anchor, a, b = np.nonzero((items[:, None] < items) & (items[:, None, None] != items[:, None]))
        anchor, a, b = (column[anchor != b] for column in (anchor, a, b))
        # A variable is true where it costs something.
        a, b = np.where(pay[anchor, a, b] < pay[anchor, b, a], [b, a], [a, b])
        literals = np.arange(1, len(a) + 1)
        self.nearer, self.between = np.zeros((2, n, n, n), np.int32)
        self.nearer[anchor, a, b], self.nearer[anchor, b, a] = literals, -literals
        self.between[anchor, a, b] = self.between[anchor, b, a] = len(a) + literals
        self.first_left = 2 * len(a)
        self.left = np.zeros((n, n), np.int32)
        self.left[np.triu_indices(n, 1)] = self.first_left + 1 + np.arange(n * (n - 1) // 2)
        self.left -= self.left.T.copy()
        self.costs: Ints = np.zeros(self.left.max(), np.int64)
        self.costs[: len(a)] = pay[anchor, a, b]

    def centre(self) -> Floats:
        """The mean of the variables over all ways to deal out the same positions."""
        values = np.full(len(self.costs), 1 / 2)
        values[self.first_left // 2 : self.first_left] = 1 / 3
        return values

    def values_at(self, positions: Positions) -> Floats:
        """The variables at a placement without ties."""
        ahead = positions[None, :] - positions[:, None]
        is_left, rank = (ahead > 0).astype(bool), abs(ahead).argsort(axis=1).argsort(axis=1)
        values = np.zeros(2 * len(self.costs) + 1)
        values[self.nearer] = rank[:, :, None] < rank[:, None, :]
        values[self.between] = is_left[:, :, None] != is_left[:, None, :]
        values[self.left] = is_left
        return values[1 : len(self.costs) + 1]

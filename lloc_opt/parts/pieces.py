"""What is still to be proved, and what a finished part has proved. Bounds count net rows."""

import hashlib
from typing import NamedTuple

import numpy as np

from lloc_opt.problem.arrays import Ints

NO_LITERALS = np.empty(0, np.int64)


class Leaf(NamedTuple):
    """The placements in which some literals hold: those of the gap problem of `order`, or of all orders.

    The parts above it have shown `bound`, given that the orders `apart` reach it too.
    """

    name: str
    order: list[int] | None
    bound: int = 0
    estimate: float = 0
    apart: list[list[int]] = []  # noqa: RUF012

    @classmethod
    def of_order(cls, order: list[int]) -> "Leaf":
        return cls(hashlib.sha256(repr(order).encode()).hexdigest()[:24], order)


class Start(NamedTuple):
    """Where the work on a leaf begins. `warm` is the state of an LP, without which it only takes longer."""

    literals: Ints = NO_LITERALS
    warm: dict[str, np.ndarray] | None = None


class Part(NamedTuple):
    """No placement of the leaf with this name violates under `bound`, bar those of its own `leaves`.

    Nor does it cover the orders `apart`. `positions` are the best that it knew.
    """

    name: str
    bound: int
    positions: list[int]
    leaves: list[Leaf]
    apart: list[list[int]]

    @property
    def duties(self) -> list[Leaf]:
        return [*self.leaves, *map(Leaf.of_order, self.apart)]


class Lines(NamedTuple):
    """A part in a certificate: its table, its tree, and for each open leaf a node that shows its bound."""

    table: bytes
    tree: bytes
    leaves: bytes


class Finished(NamedTuple):
    part: Part
    lines: Lines
    starts: list[Start]

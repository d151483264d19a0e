"""What the search asks of a listing of orders."""

from typing import Protocol

from lloc_opt.problem.arrays import Ints

# Orders, each with a bound on what it violates.
Survivors = list[tuple[int, Ints]]


class OutOfMemory(Exception):
    """What the listing has to remember does not fit the memory budget."""


class OrderSource(Protocol):
    """No order that is yet to be listed, nor its mirror image, violates less than `threshold`."""

    @property
    def threshold(self) -> int: ...

    @property
    def estimate(self) -> float:
        """The threshold before it is rounded up, or 0 if it is not rounded."""

    @property
    def aim(self) -> int:
        """The threshold that the round under way will reach, or 0 if there are no rounds."""

    @property
    def work(self) -> int: ...

    def advance(self) -> Survivors:
        """Further orders that may stay under the incumbent's cut-off, if this step has found any."""

"""A totalizer that grows on demand. PySAT's hides the tree that a proof names, and takes over Ctrl-C."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import cast


class Counter:
    """`rhs[k]` is forced true where more than k of the literals are. The name is the one that RC2 reads."""

    def __init__(self, parts: Sequence["int | Counter"]) -> None:
        """A part is a literal, which may come more than once, or else one of several counters."""
        half = len(parts) // 2
        self._halves = [_counter_of(parts[:half]), _counter_of(parts[half:])] if half else []
        self._size: int = sum(half._size for half in self._halves) or 1
        self.rhs = [] if half else [cast(int, parts[0])]

    def count_to(
        self, most: int, new_variable: Callable[[], int], add: Callable[[Iterable[int]], None]
    ) -> None:
        for count in range(len(self.rhs) + 1, min(most, self._size) + 1):
            for half in self._halves:
                half.count_to(count, new_variable, add)
            left, right = (half.rhs for half in self._halves)
            self.rhs.append(new_variable())
            for i in range(max(0, count - len(right)), min(count, len(left)) + 1):
                add([-side[k - 1] for side, k in ((left, i), (right, count - i)) if k] + self.rhs[-1:])

    def joints(self) -> Iterator[list[list[int]]]:
        """The two inputs and the outputs of each inner node, from the leaves up."""
        if self._halves:
            for half in self._halves:
                yield from half.joints()
            yield [*(half.rhs for half in self._halves), self.rhs]

    def delete(self) -> None:
        """RC2 calls this to free a native totalizer."""


def _counter_of(parts: Sequence[int | Counter]) -> Counter:
    return parts[0] if len(parts) == 1 and isinstance(parts[0], Counter) else Counter(parts)

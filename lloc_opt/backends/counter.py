"""A totalizer that grows on demand. PySAT's hides the tree that a proof names, and takes over Ctrl-C."""

from collections.abc import Callable, Iterable, Iterator


class Counter:
    """`rhs[k]` is forced true where more than k of the literals are. The name is the one that RC2 reads."""

    def __init__(self, literals: list[int]) -> None:
        self._size, half = len(literals), len(literals) // 2
        self._halves = [Counter(literals[:half]), Counter(literals[half:])] if half else []
        self.rhs = [] if half else literals[:]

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

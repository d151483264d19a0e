"""What the exact searches record so that a certificate can be written.

A literal is `v + 1` for "variable v is true" and `-(v + 1)` for "it is false".
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, final

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.net import Net
from lloc_opt.problem.spool import Place, Spool, line_of

# Given the certificate's numbers for the items and a bound that it has reached, yields the proof's lines.
Argument = Callable[[Ints, int], Iterator[bytes]]

_NO_DUALS, OPEN = line_of({"scale": 1}), line_of({"open": True})


def row_numbers(net: Net) -> Ints:
    """A certificate numbers the rows by their two pairs, the lower pair first."""
    pairs = np.sort(np.sort(net.rows.reshape(-1, 2, 2)) @ [net.num_items, 1])
    return np.argsort(np.lexsort(pairs.T[::-1]))


@dataclass(eq=False, slots=True)
class ProofNode:
    """One node of a tree. Its `duals`, or those of an ancestor, show that no point in it costs under `bound`.

    While the node is worked on, `duals` is a function that writes them. `split` has the fixed literals and
    the branch, which is true in the first child, and `split_duals` force those literals.
    """

    bound: float
    duals: Place | Callable[[], Place] | None = None
    split: Place | None = None
    split_duals: Place | None = None
    children: list["ProofNode"] = field(default_factory=list)

    def seal(self) -> Place | None:
        if callable(self.duals):
            self.duals = self.duals()
        return self.duals

    def seal_all(self) -> None:
        nodes = [self]
        for node in nodes:
            node.seal()
            nodes += node.children

    def lines(self, spool: Spool, bound: int) -> Iterator[bytes]:
        """As much of the tree as it takes to show this bound. A leaf that falls short is left open."""
        for node, _ in self._needed_for(bound):
            if node.bound >= bound:
                yield _read(spool, node.seal())
            elif node.children:  # Two records become one.
                yield _read(spool, node.split_duals)[:-2] + b"," + _read(spool, node.split)[1:]
            else:
                yield OPEN

    def open_leaves(self, spool: Spool, bound: int) -> Iterator[tuple["ProofNode", bytes]]:
        """Those that `lines` leaves open, each with a line that shows its own bound."""
        for node, prover in self._needed_for(bound):
            if node.bound < bound and not node.children:
                yield node, _read(spool, prover.seal())

    def _needed_for(self, bound: int) -> Iterator[tuple["ProofNode", "ProofNode"]]:
        """Depth first, each with itself or else the nearest node above it that has duals."""
        waiting = [(self, self)]
        while waiting:
            node, above = waiting.pop()
            yield node, (prover := node if node.duals else above)
            if node.bound < bound:
                waiting += [(child, prover) for child in node.children[::-1]]


def _read(spool: Spool, place: Place | None) -> bytes:
    return spool.read(place) if place else _NO_DUALS


class GapProof(NamedTuple):
    """For one order: the table of its variables, and a tree whose costs leave out `constant`."""

    table: Place
    constant: int
    root: ProofNode


@final
class ListedOrders:
    """The argument of a search that goes order by order.

    The listing says how it has covered all orders, in `cover`, and leaves lines that any bound may use in
    `places`, or writes its `own_lines` for a given bound. An order that it passes on keeps its best proof so
    far: the listing's own, or a tree.
    """

    def __init__(
        self,
        spool: Spool,
        forced: int,
        cover: dict[str, Any],
        own_lines: Callable[[int], Iterable[bytes]] = lambda _: (),
    ) -> None:
        self._spool, self._forced, self.cover, self._own_lines = spool, forced, cover, own_lines
        self.places: list[Place] = []
        self._best: dict[bytes, tuple[int, Place | GapProof]] = {}

    def keep(self, *records: dict[str, Any]) -> None:
        self.places.append(self._spool.write(*records))

    def pass_on(self, order: Ints, bound: int, node: dict[str, Any]) -> None:
        """The node is for the listing's own table, and the bound is on the netted rows."""
        self._offer(order, self._forced + bound, self._spool.write({"orders": order}, node))

    def solved(self, order: Ints, bound: int, proof: GapProof) -> None:
        self._offer(order, bound, proof)

    def _offer(self, order: Ints, bound: int, proof: Place | GapProof) -> None:
        key = order.astype(np.int64).tobytes()
        if key not in self._best or bound > self._best[key][0]:
            self._best[key] = bound, proof

    def __call__(self, items: Ints, bound: int) -> Iterator[bytes]:
        if bound <= self._forced:
            return
        yield line_of({"items": items, "bound": bound - self._forced} | self.cover)
        yield from self._own_lines(bound)
        proofs = [proof for own, proof in self._best.values() if own >= bound]
        yield from map(self._spool.read, self.places + [each for each in proofs if isinstance(each, Place)])
        for proof in proofs:
            if isinstance(proof, GapProof):
                yield self._spool.read(proof.table)
                yield from proof.root.lines(self._spool, bound - proof.constant)


@final
class Proof:
    """The best bound that can be certified, and the argument for it.

    Under a margin, `forced` is what the rows cost in any placement because they oppose each other. The
    checker counts that for itself.
    """

    def __init__(self, forced: int = 0, spool: Spool | None = None) -> None:
        self.spool = spool or Spool()
        self.listed = ListedOrders(self.spool, forced, {"cover": "order"})
        self.bound = forced
        self._argument: Argument | None = None

    def offer(self, bound: int, argument: Argument) -> None:
        if bound > self.bound:
            self.bound, self._argument = bound, argument

    def lines(self, items: Ints) -> Iterator[bytes]:
        return self._argument(items, self.bound) if self._argument else iter(())

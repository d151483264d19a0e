"""How the finished parts fit together: what they prove, what they leave open, and their one certificate."""

from collections.abc import Iterator

from lloc_opt.parts.folder import Damaged, PartFiles
from lloc_opt.parts.pieces import Finished, Leaf, Part, Start
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.proofs import OPEN
from lloc_opt.problem.spool import line_of


class Ledger:
    """It takes from the files the parts that the root leads to. Any others are left from a damaged part."""

    def __init__(self, files: PartFiles, root: Leaf) -> None:
        self._files, self._root = files, root
        self._leaves, self._parents = {root.name: root}, dict[str, Part]()
        self.parts: dict[str, Part] = {}
        self.damaged: list[str] = []
        self._load([root])

    def waiting(self) -> list[Leaf]:
        return [leaf for name, leaf in self._leaves.items() if name not in self.parts]

    def start(self, leaf: Leaf) -> Start:
        parent = self._parents.get(leaf.name)
        return self._files.start(leaf, parent) if parent else Start()

    def keep(self, finished: Finished) -> list[Leaf]:
        """Returns the leaves that now wait too."""
        self._files.keep(finished)
        return self._load(self._enter(finished.part))

    def _load(self, leaves: list[Leaf]) -> list[Leaf]:
        for leaf in leaves:
            try:
                if part := self._files.part(leaf.name):
                    leaves += self._enter(part)
            except Damaged as damage:
                self.damaged.append(str(damage))
        return [leaf for leaf in leaves if leaf.name not in self.parts]

    def _enter(self, part: Part) -> list[Leaf]:
        """Returns its new leaves. Several parts may set the same order apart."""
        self.parts[part.name] = part
        self._parents |= {leaf.name: part for leaf in part.leaves}
        new = [leaf for leaf in part.duties if leaf.name not in self._leaves]
        self._leaves |= {leaf.name: leaf for leaf in new}
        return new

    @property
    def bound(self) -> int:
        bounds = {name: leaf.bound for name, leaf in self._leaves.items()}
        # A part rests on later ones, and on gap problems of any age.
        latest_first = reversed(self.parts.values())
        for part in sorted(latest_first, key=lambda part: self._leaves[part.name].order is None):
            least = min([part.bound] + [bounds[leaf.name] for leaf in part.duties])
            bounds[part.name] = max(bounds[part.name], least)
        return bounds[self._root.name]

    def argument(self, items: Ints, bound: int) -> Iterator[bytes]:
        yield line_of(
            {"items": items, "bound": bound, "cover": "order" if self._root.order else "statements"}
        )
        needed, named = [self._root], {self._root.name}
        for leaf in needed:
            part = self.parts[leaf.name]
            yield self._files.lines(part).table
            # Statements leave a leaf to a later tree. In a gap problem the subtree goes in its place.
            waiting = [self._nodes(part, bound)]
            while waiting:
                if (node := next(waiting[-1], None)) is None:
                    waiting.pop()
                elif isinstance(node, bytes):
                    yield node
                elif leaf.order is None:
                    needed.append(node)
                    yield OPEN
                else:
                    waiting.append(self._nodes(self.parts[node.name], bound))
            needed += [order for order in map(Leaf.of_order, part.apart) if order.name not in named]
            named.update(order.name for order in map(Leaf.of_order, part.apart))

    def _nodes(self, part: Part, bound: int) -> Iterator[bytes | Leaf]:
        """The lines of a tree, with a leaf wherever its own part is needed to show the bound."""
        lines = self._files.lines(part)
        leaves = zip(part.leaves, lines.leaves.splitlines(keepends=True), strict=True)
        for line in lines.tree.splitlines(keepends=True):
            if line == OPEN:
                leaf, closing = next(leaves)
                yield closing if leaf.bound >= bound else leaf
            else:
                yield line

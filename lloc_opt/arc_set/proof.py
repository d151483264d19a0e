"""What the feedback arc set solver records so that a certificate can be written."""

from collections.abc import Iterator
from dataclasses import dataclass

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.proofs import ProofNode
from lloc_opt.problem.spool import Spool, line_of


@dataclass(frozen=True, eq=False)
class ComponentProof:
    """Shows that in every order of the nodes, the true variables cost at least `bound`.

    With `(u, v) = pairs[k]`, variable k is true where node v comes before node u. It costs the weight of all
    arcs from u to v less that of all arcs from v to u, which is never negative. The negated literals of a
    clause, each read as "this node comes before that one", form a cycle. `bound` is the cut-off of `tree`.

    No two nodes are paired twice in the proofs of one graph. So their bounds add up, and add to what every
    order pays: the loops, and the lighter direction between each two nodes.
    """

    pairs: Ints
    bound: int
    tree: ProofNode
    spool: Spool

    def lines(self) -> Iterator[bytes]:
        yield line_of({"bound": int(self.bound), "pairs": self.pairs})
        yield from self.tree.lines(self.spool, self.bound)

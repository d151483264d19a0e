"""What the feedback arc set solver records so that a certificate can be written."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lloc_opt.certificate.records import Record
from lloc_opt.certificate.subject import Subject
from lloc_opt.certificate.writing import Poll, clause_table, header, node_records, numbered_clauses
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.proofs import ProofNode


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


def arc_set_records(
    subject: Subject, value: int, ranking: Ints, proofs: Iterable[ComponentProof], poll: Poll
) -> Iterator[Record]:
    yield header("arc set", subject, value, None) | {"ranking": ranking.tolist()}
    for proof in proofs:
        numbers = numbered_clauses([proof.tree], poll)
        yield {"bound": int(proof.bound), "pairs": proof.pairs.ravel().tolist()} | clause_table(numbers)
        yield from node_records([proof.tree], numbers)

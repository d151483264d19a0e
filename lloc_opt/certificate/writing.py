"""Turn what the solvers recorded into the records of a certificate."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np

from lloc_opt.certificate.records import DIGITS, FORMAT, Record
from lloc_opt.certificate.subject import Subject, digest
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.problem.conflict_proof import ConflictProof
from lloc_opt.problem.proofs import Clause, GapProof, ProofNode

# Called often, so that the caller can end the work by raising.
Poll = Callable[[], None]

_ORDERS_PER_TABLE = 500


def optimum_records(
    subject: Subject,
    value: int,
    positions: Positions,
    order: Ints | None,
    groups: Iterable[tuple[Ints, list[GapProof]]],
    poll: Poll,
) -> Iterator[Record]:
    """Each group comes with the instance's numbers for its items."""
    yield header("optimum", subject, value, order) | {"positions": positions.tolist()}
    for items, gaps in groups:
        sharing_forms: dict[int, list[GapProof]] = {}
        for gap in gaps:
            sharing_forms.setdefault(id(gap.forms), []).append(gap)
        for alike in sharing_forms.values():
            for start in range(0, len(alike), _ORDERS_PER_TABLE):
                yield from _gap_table(items, alike[start : start + _ORDERS_PER_TABLE], poll)


def conflict_records(subject: Subject, proof: ConflictProof, order: Ints | None) -> Iterator[Record]:
    comparisons = subject.rows[proof.rows].ravel().tolist()
    yield header("conflict", subject, len(proof.rows), order) | {
        "comparisons": comparisons,
        "mirror": proof.mirror,
    }
    for lemma in proof.lemmas:
        yield {"lemma": [[term.multiplier, *term.far, *(term.near or ())] for term in lemma]}
    for step in proof.steps:
        yield {"step": step}


def header(kind: str, subject: Subject, value: int, order: Ints | None) -> Record:
    """Version 1 wherever it will do, so that earlier releases can check the proof too."""
    version = 2 if subject.weights.dtype == object else 1
    return {
        "format": FORMAT,
        "version": version,
        "kind": kind,
        "value": value,
        "unit": (subject.unit if version == 1 else subject.step).as_integer_ratio(),
        **({} if version == 1 else {"cap": subject.cap, "digits": DIGITS}),
        "digest": digest(subject, version),
        "items": [str(label) for label in subject.labels],
        "order": None if order is None else order.tolist(),
    }


def _gap_table(items: Ints, gaps: list[GapProof], poll: Poll) -> Iterator[Record]:
    trees = [gap.tree for gap in gaps]
    numbers = numbered_clauses(trees, poll)
    yield {
        "orders": items[np.array([gap.order for gap in gaps])].tolist(),
        "forms": gaps[0].forms[:, [0, 2, 3, 1]].ravel().tolist(),
        **clause_table(numbers),
        "multipliers": _joined([clause.multipliers for clause in numbers]),
    }
    yield from node_records(trees, numbers)


def numbered_clauses(trees: list[ProofNode], poll: Poll) -> dict[Clause, int]:
    used: dict[Clause, None] = {}
    for node in _depth_first(trees):
        poll()
        used.update(dict.fromkeys(node.clauses))
    return dict(zip(used, range(len(used)), strict=True))


def clause_table(clauses: Iterable[Clause]) -> Record:
    literals = [clause.literals for clause in clauses]
    return {"lengths": list(map(len, literals)), "literals": _joined(literals)}


def _joined(arrays: list) -> list[int]:
    return list(chain.from_iterable(map(np.ndarray.tolist, arrays)))


def node_records(trees: list[ProofNode], numbers: dict[Clause, int]) -> Iterator[Record]:
    for node in _depth_first(trees):
        duals: dict[int, int] = {}  # A solver may hold one clause twice.
        for number, dual in zip(map(numbers.__getitem__, node.clauses), node.duals.tolist(), strict=True):
            duals[number] = duals.get(number, 0) + dual
        record = {"scale": int(node.scale), "clauses": list(duals), "duals": list(duals.values())}
        yield record | {"fixed": node.fixed.tolist(), "branch": int(node.branch)} if node.children else record


def _depth_first(trees: list[ProofNode]) -> Iterator[ProofNode]:
    waiting = trees[::-1]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += node.children[::-1]

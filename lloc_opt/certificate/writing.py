"""The headers of certificates, and the records of a conflict. The searches write their own records."""

from collections.abc import Iterator

from lloc_opt.certificate.records import DIGITS, FORMAT, VERSION, Record
from lloc_opt.certificate.subject import Subject, digest
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.conflict_proof import ConflictProof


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
    is_rounded = subject.weights.dtype == object
    return {
        "format": FORMAT,
        "version": VERSION,
        "kind": kind,
        "value": value,
        "unit": (subject.step if is_rounded else subject.unit).as_integer_ratio(),
        **({"cap": subject.cap, "digits": DIGITS} if is_rounded else {}),
        **({"margin": subject.margin.as_integer_ratio()} if subject.margin else {}),
        "digest": digest(subject, VERSION),
        "items": [str(label) for label in subject.labels],
        "order": None if order is None else order.tolist(),
    }

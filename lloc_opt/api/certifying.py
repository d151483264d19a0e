"""Get the proof of an answer and save it. Nothing is written unless the proof is complete."""

import json
import os
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from lloc_opt.arc_set.graph import Graph
from lloc_opt.arc_set.proof import ComponentProof, arc_set_records
from lloc_opt.certificate.records import MAX_LINE_BYTES, Record
from lloc_opt.certificate.subject import Subject, subject_of
from lloc_opt.certificate.writing import conflict_records, optimum_records
from lloc_opt.formats.output import require_writable, whole_file
from lloc_opt.formats.text import FilePath
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.limits import MAX_FILE_BYTES
from lloc_opt.problem.minimising import Minimum
from lloc_opt.problem.result import describe_stop
from lloc_opt.runtime.errors import InputError, OutputError
from lloc_opt.runtime.run import Run, Stopped

Answer = TypeVar("Answer")

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class _TooLarge(Exception):
    """The checker would refuse the file."""


class CertificateFile:
    """The methods that write return notes for the user: one if nothing was written, otherwise none."""

    def __init__(self, path: FilePath, source: Any, data: Instance | Graph, run: Run) -> None:
        """Refuses at once what could not be written. `source` is the data as it was given, perhaps a path."""
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"certificate must be the path of the file to write, not {path!r}")
        require_writable(path, source if isinstance(source, str | os.PathLike) else None)
        _require_distinct_names(data.labels)
        self._path, self._subject, self._run = path, subject_of(data), run
        self._failure: OutputError | None = None
        self._poll = run.with_grace().check  # A proof that came just in time is still written.

    def write_optimum(self, found: Minimum[Any], positions: Positions, order: Ints | None) -> list[str]:
        proofs = []
        for items, best in found.attempt.groups:
            if best.violated:
                if best.proof is None:
                    return self.left_out()
                if best.proof.too_large:
                    return self.left_out("the proof is too large")
                proofs.append((items if order is None else order[items], best.proof.gaps))
        if found.claim is None:
            return self.left_out()
        return self._write(
            optimum_records(self._about(found), found.claim, positions, order, proofs, self._poll)
        )

    def write_check(
        self, instance: Instance, positions: Positions | None, conflict: list[int] | None, order: Ints | None
    ) -> list[str]:
        from lloc_opt.engines.sat.formula import TooLarge  # It loads PySAT.
        from lloc_opt.engines.sat.proving import prove_conflict

        if positions is not None:
            return self._write(optimum_records(self._subject, 0, positions, order, [], self._poll))
        if conflict is not None:
            with suppress(Stopped, TooLarge):
                proof = prove_conflict(instance, conflict, order, self._run)
                return self._write(conflict_records(self._subject, proof, order))
        return self.left_out()

    def write_arc_set(
        self, found: Minimum[Any], ranking: Ints, proofs: Iterable[ComponentProof] | None
    ) -> list[str]:
        if proofs is None or found.claim is None:
            return self.left_out()
        return self._write(arc_set_records(self._about(found), found.claim, ranking, proofs, self._poll))

    def left_out(self, reason: str | None = None) -> list[str]:
        stop = self._run.stopped_by
        reason = reason or "the proof is not complete" + (f" ({describe_stop(stop)})" if stop else "")
        earlier = f" The file {os.fspath(self._path)} is from before." if os.path.isfile(self._path) else ""
        return [f"No certificate was written: {reason}.{earlier}"]

    def hand_over(self, result: Answer) -> Answer:
        """The result, unless the file failed: then the error is raised, and carries the result."""
        if self._failure:
            self._failure.result = result
            raise self._failure
        return result

    def _about(self, found: Minimum[Any]) -> Subject:
        scale = found.scale
        return self._subject._replace(step=scale.step, cap=scale.cap) if scale else self._subject

    def _write(self, records: Iterable[Record]) -> list[str]:
        size = 0
        try:
            with whole_file(self._path, binary=True) as file:
                for record in records:
                    self._poll()
                    line = f"{_encode(record)}\n".encode()
                    size += len(line)
                    if len(line) > MAX_LINE_BYTES or size > MAX_FILE_BYTES:
                        raise _TooLarge
                    file.write(line)
        except Stopped:
            return self.left_out()
        except _TooLarge:
            return self.left_out("the proof is too large")
        except OutputError as error:
            self._failure = error
        return []


def _require_distinct_names(labels: Sequence[Hashable]) -> None:
    names: dict[str, Hashable] = {}
    for label in labels:
        if (other := names.setdefault(str(label), label)) is not label:
            raise InputError(f"a certificate names items as text, where {other!r} and {label!r} are the same")

"""Get the proof of an answer and save it."""

import os
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, TypeVar
from urllib.parse import quote

from lloc_opt.arc_set.graph import Graph
from lloc_opt.arc_set.proof import ComponentProof
from lloc_opt.certificate.subject import Subject, subject_of
from lloc_opt.certificate.writing import conflict_records, header
from lloc_opt.formats.output import require_writable, whole_file
from lloc_opt.formats.sources import paths_in
from lloc_opt.formats.text import FilePath
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.limits import MAX_CERTIFICATE_BYTES
from lloc_opt.problem.minimising import Minimum
from lloc_opt.problem.net import Net
from lloc_opt.problem.result import Result, describe_stop, format_weight
from lloc_opt.problem.spool import TooLarge, line_of
from lloc_opt.problem.weights import Weight, unscale
from lloc_opt.runtime.errors import InputError, OutputError
from lloc_opt.runtime.run import Run, Stopped

Answer = TypeVar("Answer")

_LONGEST_NAME = 120


class CertificateFile:
    """The methods that write return a note for the user if the answer is not certified."""

    def __init__(self, path: FilePath, source: Any, data: Instance | Graph, run: Run) -> None:
        """Refuses at once what could not be written. `source` is the data as it was given, perhaps a path."""
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"certificate must be the path of the file to write, not {path!r}")
        require_writable(path, *paths_in(source))
        _require_distinct_names(data.labels)
        self.path, self._subject, self._run = path, subject_of(data), run
        self._failure: OutputError | None = None
        self._written: tuple[Weight, Weight] | None = None

    def write_optimum(
        self, found: Minimum[Any], net: Net, violated: Weight, positions: Positions, order: Ints | None
    ) -> list[str]:
        """Or else the placement and the best bound that has been recorded."""
        if not self._is_best(violated, found.lower_bound):
            return []
        subject, scale = self._about(found)._replace(margin=net.margin), found.scale
        proofs = [(items, best.proof) for items, best in found.attempt.groups if best.proof]
        proven = sum(proof.bound for _, proof in proofs)
        bound = net.forced * subject.unit + (scale.true_bound(proven) if scale else proven * subject.unit)
        is_optimum = bound == violated if scale is None else proven == found.claim
        value = proven + (0 if subject.weights.dtype == object else net.forced)

        def lines() -> Iterator[bytes]:
            claim = header("optimum" if is_optimum else "bound", subject, value, order)
            yield line_of(claim | {"positions": positions.tolist()})
            for items, proof in proofs:
                yield from proof.lines(items if order is None else order[items])

        shown = format_weight(unscale(-(-bound // subject.unit), subject.unit))
        weaker = [f"The certificate proves the lower bound {shown}, and not that the placement is optimal."]
        return self._write(lines()) or ([] if is_optimum or self._failure else weaker)

    def copy(self, certificate: bytes, result: Result) -> list[str]:
        """One that was written elsewhere for this result."""
        return self._write([certificate]) if self._is_best(result.violated, result.lower_bound) else []

    def _is_best(self, violated: Weight, bound: Weight) -> bool:
        """A second turn may do worse than the first, and is then dropped."""
        self._written = min((violated, -bound), self._written or (violated, -bound))
        return self._written == (violated, -bound)

    def write_check(
        self, instance: Instance, positions: Positions | None, conflict: list[int] | None, order: Ints | None
    ) -> list[str]:
        from lloc_opt.engines.sat.formula import TooLarge as OutOfReach  # It loads PySAT.
        from lloc_opt.engines.sat.proving import prove_conflict

        if positions is not None:
            return self._write(
                map(line_of, [header("optimum", self._subject, 0, order) | {"positions": positions.tolist()}])
            )
        if conflict is not None:
            with suppress(Stopped, OutOfReach):
                proof = prove_conflict(instance, conflict, order, self._run)
                return self._write(map(line_of, conflict_records(self._subject, proof, order)))
        return self.left_out()

    def write_arc_set(
        self, found: Minimum[Any], ranking: Ints, proofs: Iterable[ComponentProof] | None
    ) -> list[str]:
        if proofs is None or found.claim is None:
            return self.left_out()
        claim = header("arc set", self._about(found), found.claim, None) | {"ranking": ranking.tolist()}
        return self._write(chain(map(line_of, [claim]), *(proof.lines() for proof in proofs)))

    def left_out(self, reason: str | None = None) -> list[str]:
        stop = self._run.stopped_by
        reason = reason or "the proof is not complete" + (f" ({describe_stop(stop)})" if stop else "")
        earlier = f" The file {os.fspath(self.path)} is from before." if os.path.isfile(self.path) else ""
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

    def _write(self, lines: Iterable[bytes]) -> list[str]:
        """It is not cut short. Most lines are ready, and need only be copied."""
        try:
            with whole_file(self.path, binary=True) as file:
                size = 0
                for line in lines:
                    if (size := size + file.write(line)) > MAX_CERTIFICATE_BYTES:
                        raise TooLarge
        except TooLarge as failure:
            return self.left_out(str(failure))
        except OutputError as error:
            self._failure = error
        return []


def files_for_groups(
    folder: FilePath, column: str, groups: Mapping[Hashable, Instance], source: Any, run: Run
) -> dict[Hashable, CertificateFile]:
    """`COLUMN=VALUE.jsonl` for each, spelt so that every file system takes the names and keeps them apart."""
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{os.fspath(folder)}: cannot make a folder for the certificates: {error.strerror}"
        ) from None
    files, uses = {}, Counter[str]()
    for value, instance in groups.items():
        name = quote(f"{column}={value}", safe="=")[:_LONGEST_NAME]
        uses[name.lower()] += 1
        name += f"+{uses[name.lower()]}" * (uses[name.lower()] > 1)
        files[value] = CertificateFile(os.path.join(folder, f"{name}.jsonl"), source, instance, run)
    return files


def _require_distinct_names(labels: Sequence[Hashable]) -> None:
    names: dict[str, Hashable] = {}
    for label in labels:
        if (other := names.setdefault(str(label), label)) is not label:
            raise InputError(f"a certificate names items as text, where {other!r} and {label!r} are the same")

"""`verify`."""

import os
import time
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import IO, Any

from lloc_opt.api.inputs import as_instance, graph_from
from lloc_opt.arc_set.graph import Graph
from lloc_opt.certificate.checker import check_claim, read_header
from lloc_opt.certificate.records import Records, Rejected, lists
from lloc_opt.certificate.subject import subject_of
from lloc_opt.certificate.verdict import Verdict
from lloc_opt.formats.graphs import read_graph
from lloc_opt.formats.text import FilePath
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.limits import MAX_CERTIFICATE_BYTES, require_at_most
from lloc_opt.problem.orders import Order, resolve_order
from lloc_opt.runtime.errors import InputError

OnProgress = Callable[[str], object] | None

_SECONDS_BETWEEN_REPORTS = 0.1


def verify(
    data: Any,
    certificate: FilePath,
    weights: Iterable[Any] | None = None,
    order: Order = None,
    layout: Any = None,
    on_progress: OnProgress = None,
) -> Verdict:
    """Check the certificate in this file against the data, in integer arithmetic.

    `data` and `weights` are as for `solve`; for a feedback arc set, `data` and `layout` are as for
    `feedback_arc_set`. With `order` ("free", "natural" or the labels), a proof for any other is rejected.
    `on_progress` is called several times a second with a few words on how far the check has come.
    """

    def graph(items: Collection[str]) -> Graph:
        if weights is not None:
            raise InputError("the certificate is for a graph, which has its weights in its arcs")
        is_path = isinstance(data, str | os.PathLike)
        return read_graph(data, layout, known_as=items) if is_path else graph_from(data, layout)

    return verify_file(certificate, lambda: as_instance(data, weights), graph, order, on_progress)


def verify_file(
    path: FilePath,
    instance: Callable[[], Instance],
    graph: Callable[[Collection[str]], Graph],
    order: Order,
    on_progress: OnProgress = None,
) -> Verdict:
    """The kind of the certificate decides whether the data is read as an instance or as a graph."""
    if not isinstance(path, str | os.PathLike):
        raise InputError("the certificate must be given as the path of its file, after the data")
    try:
        with open(path, "rb") as file:
            require_at_most(os.fstat(file.fileno()).st_size, MAX_CERTIFICATE_BYTES, "bytes of certificate")
            records = Records(file, _reporter(file, on_progress))
            try:
                header = read_header(records)
                items = [name for name in lists(header, "items") if isinstance(name, str)]
                data = graph(items) if header["kind"] == "arc set" else instance()
                expected = None if order is None else _expected_order(data, order)
                verdict = check_claim(subject_of(data), header, records)
                if order is not None and verdict.given_order != expected:
                    scope = "free order" if verdict.given_order is None else "a given order"
                    raise Rejected(f"the certificate is for {scope}, which is not the order asked for")
            except Rejected as failure:
                return Verdict(
                    "rejected", f"line {records.line}: {failure}" if records.line else str(failure)
                )
    except OSError as error:
        raise InputError(f"{os.fspath(path)}: cannot read it: {error.strerror or error}") from None
    return verdict


def _reporter(file: IO[bytes], on_progress: OnProgress) -> Callable[[str], None]:
    size, start = os.fstat(file.fileno()).st_size, time.monotonic()
    due = start

    def tell(activity: str) -> None:
        nonlocal due
        if on_progress and (now := time.monotonic()) >= due:
            due = now + _SECONDS_BETWEEN_REPORTS
            share = f"   {100 * file.tell() // size}% read" if size and file.seekable() else ""
            on_progress(f"{now - start:.1f} s{share}   {activity}")

    return tell


def _expected_order(data: Instance | Graph, order: Order) -> list[Hashable] | None:
    if isinstance(data, Graph):
        raise InputError("the certificate is for a graph, which takes no order")
    items = resolve_order(data, order)
    return None if items is None else [data.labels[item] for item in items.tolist()]

"""The argument for the bound that a packing of cycles gives."""

from collections.abc import Iterator

import numpy as np

from lloc_opt.certificate.cycles import are_conflicts
from lloc_opt.certificate.records import Record
from lloc_opt.certificate.trees import as_clauses
from lloc_opt.cutting.recorder import Recorder, clauses
from lloc_opt.cutting.rows import Rows
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.net import Net
from lloc_opt.problem.proofs import ProofNode, row_numbers
from lloc_opt.problem.spool import Spool, line_of


class PackingRecorder:
    """The packing's variables are the rows `kept` of the net, and `lost` is what the known order violates."""

    def __init__(self, net: Net, kept: Ints, lost: int, spool: Spool) -> None:
        self._net, self._kept, self._lost = net, kept, lost
        self._rows = np.sort(net.rows[kept].reshape(-1, 2, 2)).reshape(-1, 4)
        self._recorder, self._node = Recorder(spool, self._describe), ProofNode(0)

    def plain_cycles(self, cuts: Rows) -> Rows:
        """A path that takes a row twice is a conflict too, but not one that a certificate can name."""
        listed = as_clauses(np.diff(cuts.starts), cuts.literals.astype(np.int64))
        return cuts.select(are_conflicts(listed, self._rows, self._net.num_items, self._net.ordered))

    def note(self, bound: SafeBound) -> None:
        self._recorder.note(self._node, bound)

    def __call__(self, items: Ints, bound: int) -> Iterator[bytes]:
        yield line_of({"items": items, "bound": bound, "cover": "cycles"})
        yield from self._node.lines(self._recorder.spool, bound - self._lost)

    def _describe(self, rows: Rows, duals: Ints) -> Record:
        return clauses(rows, duals) | {"literals": row_numbers(self._net)[self._kept[rows.literals - 1]] + 1}

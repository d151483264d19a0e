"""Put the bounds of a tree into the records of a certificate."""

import math
from collections.abc import Callable
from functools import partial
from itertools import chain

import numpy as np

from lloc_opt.certificate.records import Record
from lloc_opt.cutting.pool import selected
from lloc_opt.cutting.rows import Rows
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.problem.arrays import Ints, Positions, as_positions
from lloc_opt.problem.proofs import ProofNode
from lloc_opt.problem.spool import Place, Spool

# The fields of a node that name these rows, say why they hold, and give them these duals.
Describe = Callable[[Rows, Ints], Record]


def clauses(rows: Rows, duals: Ints) -> Record:
    return {"lengths": np.diff(rows.starts), "literals": rows.literals, "duals": duals}


class Recorder:
    """Each node's record stands alone, and goes to the spool once the node is closed or split."""

    def __init__(self, spool: Spool, describe: Describe = clauses) -> None:
        self.spool, self._describe = spool, describe

    def note(self, node: ProofNode, bound: SafeBound) -> None:
        value = bound.value if bound.scale else math.inf
        if value > node.bound or (value == node.bound and node.duals):
            node.bound, node.duals = value, partial(self._write, bound)

    def split(self, node: ProofNode, bound: SafeBound, fixed: Ints, branch: int) -> None:
        is_noted = isinstance(node.duals, partial) and node.duals.args[0] is bound
        noted = node.seal()
        if len(fixed):
            node.split_duals = noted if is_noted else self._write(bound)
        node.split = self.spool.write({"fixed": fixed, "branch": int(branch)})
        node.children = [ProofNode(node.bound), ProofNode(node.bound)]

    def _write(self, bound: SafeBound) -> Place:
        is_used = bound.duals > 0
        rows = self._describe(selected(bound.rows, is_used), bound.duals[is_used])
        return self.spool.write({"scale": int(bound.scale)} | rows)


class Multipliers:
    """Describes clauses that rest on a multiplier for each literal. Those that were not kept are ones."""

    def __init__(self) -> None:
        self._of_clause: dict[bytes, list[int]] = {}

    def keep(self, cuts: Rows, multipliers: Positions) -> None:
        starts, literals = cuts.starts.tolist(), cuts.literals.tobytes()
        listed = multipliers[: starts[-1]].tolist()
        for row in range(len(cuts)):
            start, end = starts[row], starts[row + 1]
            self._of_clause[literals[4 * start : 4 * end]] = listed[start:end]

    def __call__(self, rows: Rows, duals: Ints) -> Record:
        starts, sizes, literals = rows.starts, np.diff(rows.starts), rows.literals.tobytes()
        # Most rows are implications, and their multipliers are ones.
        is_cut = (sizes != 2) | ((rows.literals[starts[:-1]] > 0) == (rows.literals[starts[1:] - 1] > 0))
        spans = zip(starts[:-1][is_cut].tolist(), starts[1:][is_cut].tolist(), strict=True)
        kept = (
            self._of_clause.get(literals[4 * start : 4 * end]) or [1] * (end - start) for start, end in spans
        )
        of_cuts = as_positions([1, *chain.from_iterable(kept)])[1:]
        multipliers = np.ones(len(rows.literals), of_cuts.dtype)
        multipliers[rows.per_entry(is_cut)] = of_cuts
        return clauses(rows, duals) | {"multipliers": multipliers}

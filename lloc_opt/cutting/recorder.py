"""Put the bounds of a tree into the records of a certificate."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import chain, pairwise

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


def _spellings(cuts: Rows) -> list[bytes]:
    literals = cuts.literals.tobytes()
    return [literals[start:end] for start, end in pairwise((4 * cuts.starts).tolist())]


class Multipliers:
    """Describes clauses that rest on a multiplier for each literal. Those that were not kept are ones.

    Clauses with equal `keys` have the same multipliers.
    """

    def __init__(self, keys: Callable[[Rows], Sequence[Hashable]] = _spellings) -> None:
        self._keys, self._kept = keys, dict[Hashable, list[int]]()

    def keep(self, cuts: Rows, multipliers: Positions) -> None:
        listed = multipliers[: cuts.starts[-1]].tolist()
        for key, (start, end) in zip(self._keys(cuts), pairwise(cuts.starts.tolist()), strict=True):
            self._kept[key] = listed[start:end]

    def __call__(self, rows: Rows, duals: Ints) -> Record:
        starts, sizes = rows.starts, np.diff(rows.starts)
        # Most rows are implications, and their multipliers are ones.
        is_cut = (sizes != 2) | ((rows.literals[starts[:-1]] > 0) == (rows.literals[starts[1:] - 1] > 0))
        keys = zip(self._keys(selected(rows, is_cut)), sizes[is_cut].tolist(), strict=True)
        of_cuts = as_positions(
            [1, *chain.from_iterable(self._kept.get(key) or [1] * size for key, size in keys)]
        )[1:]
        multipliers = np.ones(len(rows.literals), of_cuts.dtype)
        multipliers[rows.per_entry(is_cut)] = of_cuts
        return clauses(rows, duals) | {"multipliers": multipliers}

"""Put the bounds of a tree into the records that a certificate is written from."""

import numpy as np

from lloc_opt.cutting.rows import Rows
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.problem.arrays import Positions
from lloc_opt.problem.proofs import Clause, ProofNode


class Recorder:
    """Nodes that use the same clause share one object for it."""

    def __init__(self) -> None:
        self._clauses: dict[bytes, Clause] = {}

    def explain(self, cuts: Rows, multipliers: Positions) -> None:
        """Keep the multipliers, one for each literal, that prove these cuts. Other clauses get ones."""
        starts = cuts.starts.tolist()
        for row in range(len(cuts)):
            entries = slice(starts[row], starts[row + 1])
            literals = cuts.literals[entries]
            self._clauses.setdefault(literals.tobytes(), Clause(literals.copy(), multipliers[entries].copy()))

    def write(self, bound: SafeBound, node: ProofNode) -> None:
        used, rows = np.flatnonzero(bound.duals), bound.rows
        node.scale, node.duals = bound.scale, bound.duals[used]
        for start, end in zip(rows.starts[used].tolist(), rows.starts[used + 1].tolist(), strict=True):
            key = rows.literals[start:end].tobytes()
            if key not in self._clauses:
                self._clauses[key] = Clause(np.frombuffer(key, np.int32), np.ones(end - start, np.int64))
            node.clauses.append(self._clauses[key])

"""The best placement found so far and the best bound proved so far."""

import threading
from typing import Any

import numpy as np

from lloc_opt.problem.arrays import Positions, as_positions
from lloc_opt.problem.evaluate import violated_weight
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import to_integers
from lloc_opt.problem.proofs import SearchProof
from lloc_opt.runtime.errors import SolverError


class Incumbent:
    """`violated` and `lower_bound` count net rows in integer weights, without `net.forced`.

    Positions may have ties, which count as violations here: breaking them can only help. An engine that can
    prove its bound fills `proof` where that is not None.
    """

    def __init__(self, net: Net, proof: SearchProof | None = None) -> None:
        self.net = net
        self.positions: Positions = np.arange(net.num_items)
        self.violated = violated_weight(net.rows, net.weights, self.positions)
        self.lower_bound = 0
        self.proof = proof
        self.notes: list[str] = []
        self.engine: str | None = None  # Set by an engine that hands the work to another.
        self._lock = threading.Lock()

    @property
    def proved(self) -> bool:
        return self.lower_bound >= self.violated

    def offer(self, positions: Any) -> bool:
        """Recount a placement of floats or integers, and keep it if it is allowed and better."""
        if isinstance(positions, np.ndarray) and positions.dtype.kind == "f":
            if not np.isfinite(positions).all():
                return False
            positions = to_integers(positions)
        positions = as_positions(positions)
        if self.net.ordered and (np.diff(positions) < 0).any():
            return False
        violated = violated_weight(self.net.rows, self.net.weights, positions)
        with self._lock:
            if violated >= self.violated:
                return False
            if violated < self.lower_bound:
                raise SolverError(f"a placement violates {violated}, under the bound {self.lower_bound}")
            self.positions, self.violated = positions.copy(), violated
        return True

    def raise_bound(self, bound: int) -> None:
        """Record that no placement that beats the incumbent violates less than `bound`."""
        with self._lock:
            self.lower_bound = max(self.lower_bound, min(int(bound), self.violated))

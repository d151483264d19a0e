"""The best placement found so far and the best bound proved so far."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from lloc_opt.problem.arrays import Positions, as_positions
from lloc_opt.problem.evaluate import violated_rows, violated_weight
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import to_integers
from lloc_opt.problem.proofs import Argument, Proof
from lloc_opt.problem.solver_claim import SolverClaim
from lloc_opt.runtime.errors import SolverError


class Incumbent:
    """`violated` and `lower_bound` count net rows in integer weights, without `net.forced`.

    Positions may have ties, which count as violations here: without a margin, breaking them can only help.
    Where there is a `proof`, only bounds that come with an argument make the incumbent `proved`. Engines look
    only for placements under `cutoff`, which a caller can lower in two ways: by a `limit`, or by a
    `tolerance` within which a gain is of no use.
    """

    def __init__(self, net: Net, proof: Proof | None = None, tolerance: int = 0) -> None:
        self.net = net
        self.positions: Positions = np.arange(net.num_items)
        self.violated = self.limit = violated_weight(net.rows, net.weights, self.positions, net.margin)
        self.tolerance = tolerance
        self.lower_bound = 0
        self.proof = proof
        self.is_annealed = False  # Whether a whole round has run.
        self.notes: list[str] = []
        self.claim: SolverClaim | None = None  # In these weights.
        self.engine: str | None = None  # Set by an engine that hands the work to another.

    @property
    def cutoff(self) -> int:
        return min(self.violated - self.tolerance, self.limit)

    @property
    def num_violated_rows(self) -> int:
        return int(violated_rows(self.net.rows, self.positions, self.net.margin).sum())

    @property
    def proved(self) -> bool:
        return (self.proof.bound if self.proof else self.lower_bound) >= self.cutoff

    def offer(self, positions: Any) -> bool:
        """Recount a placement of floats or integers, and keep it if it is allowed and better."""
        if isinstance(positions, np.ndarray) and positions.dtype.kind == "f":
            if not np.isfinite(positions).all():
                return False
            positions = to_integers(positions)
        positions = as_positions(positions)
        net = self.net
        if net.ordered and (np.diff(positions) < 0).any():
            return False
        return self._keep(positions.copy(), violated_weight(net.rows, net.weights, positions, net.margin))

    def raise_bound(self, bound: int, argument: Argument | None = None) -> None:
        """Record that no placement at all violates less than `bound`."""
        self.lower_bound = max(self.lower_bound, int(bound))
        self._require_consistent()
        if self.proof and argument:
            self.proof.offer(int(bound), argument)

    def fork(self) -> Self:
        """A copy for a task that runs beside others, so that its course does not depend on their speed."""
        return copy.copy(self)

    def merge(self, fork: "Incumbent") -> None:
        self._keep(fork.positions, fork.violated)

    @contextmanager
    def lent_to(self, forks: Sequence["Incumbent"]) -> Iterator[None]:
        """The forks start from this placement. What they find is kept, even if they are stopped."""
        for fork in forks:
            fork.merge(self)
        try:
            yield
        finally:
            for fork in forks:
                self.merge(fork)

    def _keep(self, positions: Positions, violated: int) -> bool:
        if is_better := violated < self.violated:
            self.positions, self.violated = positions, violated
            self._require_consistent()
        return is_better

    def _require_consistent(self) -> None:
        if self.violated < self.lower_bound:
            raise SolverError(f"a placement violates {self.violated}, under the bound {self.lower_bound}")

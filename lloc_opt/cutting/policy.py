"""The choices that a tree leaves to its user. None of them can make a bound wrong."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.problem.arrays import Bools, Floats

_INTEGRALITY = 1e-6


@dataclass
class Policy:
    """The defaults suit a small problem. A problem with other needs overrides the methods.

    A tree that `dives` goes on with the first child of each node; otherwise it takes the least bound. Once
    its open nodes take `memory` bytes, it goes depth first. Cutting at a node ends when a round closes under
    `stall` of the gap that is left.
    """

    dives: bool = False
    memory: int = 15_000_000
    stall: float = 0.05

    def should_split(self, lp: LP, bounds: list[float], gap: float, is_root: bool) -> bool:
        """`bounds` has the best bound after each round of cuts at this node."""
        window = 4 if is_root else 1
        stalled = len(bounds) > window and bounds[-1] - bounds[-1 - window] <= self.stall * gap
        return stalled and fractionality(lp.values).max() > _INTEGRALITY

    def is_settled_without_cuts(self) -> bool:
        """Whether a round that finds no cut ends the cutting at a node."""
        return True

    def branching_literal(self, lp: LP, bound: SafeBound, allowed: Bools, problem: Any) -> int:
        """The literal of an allowed variable that holds in the first child."""
        return nearest_literal(lp, fractionality(lp.values) * tension(bound), allowed)


def nearest_literal(lp: LP, scores: Floats, allowed: Bools) -> int:
    """The allowed variable with the highest score, on the side that the LP leans to."""
    variable = int(np.where(allowed, scores, -1).argmax())
    return variable + 1 if lp.values[variable] >= 0.5 else -variable - 1


def fractionality(values: Floats) -> Floats:
    return np.maximum(0, np.minimum(values, 1 - values))


def tension(bound: SafeBound) -> Floats:
    """How hard the duals pull each variable both ways. Both children of such a variable tend to gain."""
    rows, size = bound.rows, len(bound.reduced_costs)
    pulls = rows.per_entry(bound.duals / max(1, bound.duals.max(initial=0))) * rows.coefficients
    by_literal = 0.02 + np.bincount(rows.literals + size, pulls, 2 * size + 1)
    return by_literal[size + 1 :] * by_literal[:size][::-1]

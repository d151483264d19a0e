"""What the exact searches record so that a certificate can be written.

A literal is `v + 1` for "variable v is true" and `-(v + 1)` for "it is false".
"""

from dataclasses import dataclass, field

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.limits import MEMORY_BUDGET_BYTES

_MAX_PROOF_BYTES = MEMORY_BUDGET_BYTES // 3

# Estimates, which allow for the cuts that a node keeps alive.
_BYTES_PER_NODE = 2000
_BYTES_PER_DUAL = 50


def _no_integers() -> Ints:
    return np.empty(0, np.int64)


@dataclass(eq=False)
class Clause:
    """At least one literal is true. `multipliers`, one per literal, prove it where a proof needs them."""

    literals: Ints
    multipliers: Ints | None = None


@dataclass(eq=False)
class ProofNode:
    """One node of a tree which shows that no 0/1 point that satisfies the clauses costs under a cut-off.

    With the literals of its ancestors fixed, every such point y obeys

        scale * cost(y) >= scale * cost(y) - sum(duals[j] * (true literals of y in clauses[j] - 1))

    and the right side is linear, so its least value over the box is a bound. A leaf has no children and a
    bound above `scale * (cut-off - 1)`; with scale 0 that says that no point exists. Elsewhere, making any
    one of `fixed` false lifts the bound that far, so those literals hold in both children; the first child
    also has `branch` true, and the second has it false. A node with no `fixed` literals needs no duals.
    """

    scale: int = 1
    clauses: list[Clause] = field(default_factory=list)
    duals: Ints = field(default_factory=_no_integers)
    fixed: Ints = field(default_factory=_no_integers)
    branch: int = 0
    children: list["ProofNode"] = field(default_factory=list)


@dataclass(eq=False)
class GapProof:
    """The bound for one order. Items are numbered by their rank in it.

    Variable v is true where `x[p] + x[q] > x[r] + x[s]` for `(p, q, r, s) = forms[v]`, and false where it is
    less. A net row whose truth is no variable's and that the order does not violate counts as satisfied. The
    multipliers of a clause add up the forms that its literals' negations make positive to one that no
    increasing placement makes positive.
    """

    order: Ints
    forms: Ints
    tree: ProofNode


@dataclass(eq=False)
class SearchProof:
    """One gap proof for a known order; else one for each order, or its mirror image, that the merge bound
    leaves below the optimum. Orders that it does not leave may be listed too."""

    gaps: list[GapProof] = field(default_factory=list)
    size: int = 0
    complete: bool = False

    @property
    def too_large(self) -> bool:
        return self.size > _MAX_PROOF_BYTES

    def add(self, gaps: list[GapProof]) -> None:
        """Once the proof has outgrown its memory, it is dropped and the search goes on without."""
        nodes = [gap.tree for gap in gaps]
        for node in nodes:
            nodes += node.children
            self.size += _BYTES_PER_NODE + _BYTES_PER_DUAL * len(node.duals)
        self.gaps += gaps
        if self.too_large:
            self.gaps = []

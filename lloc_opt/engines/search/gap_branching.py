"""When the tree of a gap problem stops cutting at a node, and what it branches on."""

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.policy import Policy, fractionality, nearest_literal
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.problem.arrays import Bools, Floats, Ints
from lloc_opt.runtime.jit import lean_kernel

_CANDIDATES = 64
_LEAST_FRACTIONALITY = 0.02


class WithinCuts(Policy):
    def __init__(self, forms: Ints, memory: int) -> None:
        super().__init__(memory=memory)
        self._forms = forms

    def should_split(self, lp: LP, bounds: list[float], gap: float, is_root: bool) -> bool:
        """Below the root, a second round of cuts gains less than a branch does."""
        return super().should_split(lp, bounds, gap if is_root else np.inf, is_root)

    def branching_literal(self, lp: LP, bound: SafeBound, allowed: Bools, problem: object) -> int:
        """The sign whose two cases, with all that they imply, most upset the cuts that carry the bound."""
        rows, fractions = bound.rows, fractionality(lp.values)
        duals = bound.duals / bound.scale * (np.diff(rows.starts) > 2)
        pulls = np.sqrt(np.bincount(abs(rows.literals) - 1, rows.per_entry(duals), len(allowed))) + 1e-6
        scores, fractional = fractions**2 * pulls * allowed, np.flatnonzero(fractions > _LEAST_FRACTIONALITY)
        if allowed[fractional].any():
            fractional = fractional[np.argsort(-scores[fractional], kind="stable")]
            forms, moved = (
                self._forms[fractional].T.astype(np.int32, "C"),
                np.empty(min(_CANDIDATES, len(fractional))),
            )
            _weigh_implications(forms, lp.values[fractional], pulls[fractional], moved)
            candidates, scores = fractional[: len(moved)], 0 * scores
            scores[candidates] = moved * fractions[candidates]
        return nearest_literal(lp, scores, allowed)


@lean_kernel
def _weigh_implications(forms: np.ndarray, values: Floats, pulls: Floats, moved: Floats) -> None:
    """For each of the first variables: what rises if it is true, times what falls if it is false."""
    a, d, b, c = forms[0], forms[1], forms[2], forms[3]
    for k in range(len(moved)):
        rises = falls = 0.0
        for j in range(len(values)):
            is_weaker = (a[j] >= a[k]) & (d[j] >= d[k]) & (b[j] <= b[k]) & (c[j] <= c[k])
            is_stronger = (a[j] <= a[k]) & (d[j] <= d[k]) & (b[j] >= b[k]) & (c[j] >= c[k])
            rises += is_weaker * pulls[j] * (1 - values[j])
            falls += is_stronger * pulls[j] * values[j]
        moved[k] = rises * falls

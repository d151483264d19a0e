"""When the tree over all orders stops cutting at a node, and what it branches on."""

from typing import Any

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.policy import Policy, fractionality, nearest_literal, tension
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.engines.search.all_orders.variables import Variables
from lloc_opt.problem.arrays import Bools
from lloc_opt.problem.limits import MEMORY_BUDGET_BYTES

_LEAST_ROOT_ROUNDS = 55
_ROOT_STALL = 0.03
_LEAST_GAP_IN_WEIGHTS = 2
_UNDECIDED, _BARELY_UNDECIDED = 0.3, 0.02
_WINDOW = 4
_MAX_ROUNDS = 25


class OrderFirst(Policy):
    """Strong branching measured worse: a child gains mostly from cuts that a short trial never finds."""

    def __init__(self, variables: Variables, starts_warm: bool) -> None:
        super().__init__(memory=MEMORY_BUDGET_BYTES // 4)
        self._variables, self._starts_warm = variables, starts_warm
        self._undecided = _UNDECIDED
        self.least_gap = _LEAST_GAP_IN_WEIGHTS * float(np.median(variables.costs[variables.costs > 0]))

    def notice_order_apart(self) -> None:
        """From the root on. The LP escapes it by slight fractions of many pairs, so those need branching."""
        self._undecided = _BARELY_UNDECIDED

    def should_split(self, lp: LP, bounds: list[float], gap: float, is_root: bool) -> bool:
        # Where the bound has all but met the cut-off, only branching finds out which of them has to give.
        rounds, gap = len(bounds), max(gap, self.least_gap)
        if is_root and not self._starts_warm:
            return rounds > _LEAST_ROOT_ROUNDS and bounds[-1] - bounds[3 * rounds // 4] <= _ROOT_STALL * gap
        stalled = rounds > _WINDOW + 1 and bounds[-1] - bounds[-1 - _WINDOW] <= self.stall * gap
        return stalled or rounds > _MAX_ROUNDS

    def is_settled_without_cuts(self) -> bool:
        return False

    def branching_literal(self, lp: LP, bound: SafeBound, allowed: Bools, problem: Any) -> int:
        """An undecided pair whose questions of betweenness are under most tension, or else such an answer."""
        left, between = self._variables.left, self._variables.between
        fractions, tensions = fractionality(lp.values), tension(bound)
        by_pair = np.append(0, fractions * np.sqrt(tensions))[between].sum(axis=2)
        scores = np.zeros(len(fractions))
        scores[left[left > 0] - 1] = (by_pair + by_pair.T)[left > 0]
        scores *= fractions * (allowed & (fractions > self._undecided))
        return nearest_literal(lp, scores if scores.any() else fractions * tensions, allowed)

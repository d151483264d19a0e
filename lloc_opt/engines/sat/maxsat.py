"""The `maxsat` engine."""

import numpy as np

from lloc_opt.engines.anneal.engine import anneal
from lloc_opt.engines.base import Engine
from lloc_opt.engines.sat.formula import Formula
from lloc_opt.engines.sat.rays import MAX_ITEMS
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

MAX_ROWS = 100_000
_FIRST_EFFORT = 3
_FIRST_WORK = 1000


class MaxSat(Engine):
    """Core-guided MaxSAT over the orders of pairs, with lazy Farkas clauses for the gaps.

    Exact, for triplets and quadruples in any order. Its work grows with the violations more than the items.
    """

    name = "maxsat"

    def refusal(self, net: Net) -> str | None:
        if net.num_items > MAX_ITEMS:
            return f"it takes at most {MAX_ITEMS:,} connected items"
        return f"it takes at most {MAX_ROWS:,} distinct comparisons" if len(net) > MAX_ROWS else None

    def solve(self, best: Incumbent, run: Run) -> None:
        anneal(best, run, _FIRST_EFFORT)
        if best.proved:
            return
        with Formula(best.net, run) as formula:
            formula.prefer(best.positions)
            next_anneal = _FIRST_WORK

            def decide(assumptions: list[int], bound: int) -> bool | None:
                nonlocal next_anneal
                best.raise_bound(bound)
                while not best.proved:
                    verdict = formula.solve(assumptions)
                    if verdict is False:
                        return False
                    if verdict:
                        model = formula.solver.model()
                        positions = formula.realise(model, np.flatnonzero(model[formula.selectors]))
                        if positions is not None:
                            best.offer(positions)
                            return True
                    if formula.work >= next_anneal:
                        # A better incumbent spares the last call, which has to find a placement.
                        anneal(best, run, _FIRST_EFFORT * next_anneal / _FIRST_WORK)
                        formula.prefer(best.positions)
                        next_anneal *= 2
                return None

            best.raise_bound(formula.solver.minimise(formula.selectors, best.net.weights, decide) or 0)

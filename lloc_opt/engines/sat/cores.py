"""MaxSAT as a method: unsatisfiable cores raise the bound, and models give placements."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from lloc_opt.engines.scheduler import Method
from lloc_opt.geometry.farkas import MAX_ITEMS
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.net import Net

MAX_ROWS = 100_000

_CONFLICTS_PER_STEP = 300
_WORK_PER_CONFLICT, _WORK_PER_CONFLICT_AND_ROW = 14_000, 15


def maxsat_refusal(net: Net) -> str | None:
    if net.num_items > MAX_ITEMS:
        return f"it takes at most {MAX_ITEMS:,} connected items"
    return f"it takes at most {MAX_ROWS:,} distinct comparisons" if len(net) > MAX_ROWS else None


class CoreSearch(Method):
    """The bound rises each time that the solver refutes it."""

    engine = "maxsat"

    def steps(self) -> Iterator[None]:
        from lloc_opt.engines.sat.stepwise import stepwise

        return stepwise(partial(CoreSearch._minimise, self), self.run)

    def _minimise(self, pause: Callable[[], None]) -> None:
        from lloc_opt.engines.sat import dolls  # These load PySAT.
        from lloc_opt.engines.sat.formula import Formula
        from lloc_opt.engines.sat.recording import CoreRecorder

        best = self.best
        with Formula(best.net, self.run, record=bool(best.proof)) as formula:
            recorder = best.proof and CoreRecorder(formula, best.proof.spool)
            preferred, next_pause, every_row = None, _CONFLICTS_PER_STEP, np.arange(len(best.net))

            def reach(bound: int) -> None:
                best.raise_bound(bound, recorder.argument() if recorder and bound > self.bound else None)
                self.bound = bound

            def decide(assumptions: list[int], bound: int, rows: Ints = every_row) -> bool | None:
                nonlocal preferred, next_pause
                reach(bound)
                while not best.proved:
                    if preferred is not best.positions:
                        formula.prefer(preferred := best.positions)
                    verdict = formula.solve(assumptions)
                    self.run.check()  # The answer may have been handed over meanwhile.
                    if verdict:
                        model = formula.solver.model()
                        positions = formula.realise(model, rows[model[formula.selectors[rows]]])
                        if positions is not None:
                            best.offer(positions)
                            return True
                    if formula.work >= next_pause:
                        next_pause = formula.work + _CONFLICTS_PER_STEP
                        self.work = formula.work * (
                            _WORK_PER_CONFLICT + _WORK_PER_CONFLICT_AND_ROW * len(best.net)
                        )
                        if recorder:
                            recorder.collect()
                        pause()
                    if verdict is False:
                        return False
                return None

            if dolls.suit(best):
                reach(dolls.minimise(formula, best, decide) or 0)
            else:
                reach(formula.solver.minimise(formula.selectors, best.net.weights, decide) or 0)

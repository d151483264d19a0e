"""The `maxsat` engine."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from lloc_opt.engines.anneal.engine import Annealing
from lloc_opt.engines.base import Engine
from lloc_opt.engines.methods import Method, take_turns
from lloc_opt.geometry.farkas import MAX_ITEMS
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Run

MAX_ROWS = 100_000
FIRST_EFFORT, _ITEMS_EASY_TO_ANNEAL = 3, 12

_CONFLICTS_PER_STEP = 300
_WORK_PER_CONFLICT, _WORK_PER_CONFLICT_AND_ROW = 14_000, 15


class MaxSat(Engine):
    """MaxSAT over the orders of pairs, with lazy Farkas clauses for the gaps.

    Exact, for triplets and quadruples in any order. Its work grows with the violations more than the items.
    """

    name = "maxsat"

    def refusal(self, net: Net) -> str | None:
        if net.num_items > MAX_ITEMS:
            return f"it takes at most {MAX_ITEMS:,} connected items"
        return f"it takes at most {MAX_ROWS:,} distinct comparisons" if len(net) > MAX_ROWS else None

    def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
        effort = FIRST_EFFORT if best.net.num_items > _ITEMS_EASY_TO_ANNEAL else 1
        return take_turns([Annealing(best, run, effort), Refutations(best, run)], best, run)


class Refutations(Method):
    """The bound rises each time that the solver refutes it."""

    engine = MaxSat.name

    def steps(self) -> Iterator[None]:
        from lloc_opt.engines.sat.stepwise import stepwise

        return stepwise(partial(Refutations._minimise, self), self.run)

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


def bound_by_conflict(best: Incumbent, conflict: Ints, run: Run) -> None:
    """These rows cannot all hold. For a certificate they are refuted once more, among their own items."""
    from lloc_opt.engines.sat.deciding import part_of
    from lloc_opt.engines.sat.formula import Formula
    from lloc_opt.engines.sat.recording import CoreRecorder

    lightest = int(best.net.weights[conflict].min())
    best.raise_bound(lightest)
    if best.proof:
        items, net = part_of(best.net, conflict)
        with Formula(net, run, record=True) as formula:
            if (core := formula.decide(np.arange(len(net)))[1]) is None:
                raise SolverError("the rows of a conflict can all hold")
            formula.solver.count_core((-formula.selectors[core]).tolist(), lightest)
            argument = CoreRecorder(formula, best.proof.spool).argument()
        best.raise_bound(lightest, lambda numbers, bound: argument(numbers[items], bound))

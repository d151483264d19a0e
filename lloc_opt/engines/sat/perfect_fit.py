"""Decide whether every row can hold, which takes larger problems than counting the violations does."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from lloc_opt.engines.sat.cores import CoreSearch
from lloc_opt.engines.sat.shortcuts import is_complete
from lloc_opt.engines.scheduler import Method
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Run, Stopped

# A placement that violates more of the rows than this is seldom near one that violates none.
_MOST_VIOLATED_SHARE = 0.01


class PerfectFit(Method):
    """It cannot pause, so it has one turn, with a quarter of the time that is left."""

    engine = CoreSearch.engine

    def steps(self) -> Iterator[None]:
        best, run, self.bound = self.best, self.run, -1
        if best.num_violated_rows <= _MOST_VIOLATED_SHARE * len(best.net) or is_complete(best.net):
            from lloc_opt.engines.sat.deciding import decide  # These load PySAT.
            from lloc_opt.engines.sat.formula import TooLarge

            with suppress(TooLarge, Stopped):
                positions, conflict = decide(best, run.share(run.remaining / 4))
                if conflict is None:
                    best.offer(positions)
                else:
                    _bound_by_conflict(best, conflict, run)
                self.bound = best.lower_bound
        yield from ()


def _bound_by_conflict(best: Incumbent, conflict: Ints, run: Run) -> None:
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

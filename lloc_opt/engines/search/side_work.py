"""Work that runs beside the exact search and takes a steady share of it."""

from typing import TYPE_CHECKING

from lloc_opt.engines.anneal.engine import anneal
from lloc_opt.engines.search.order_bound import pay_costs
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.run import Run

if TYPE_CHECKING:
    from lloc_opt.engines.search.relaxation import Relaxation

# In nodes of the walk over orders.
_WORK_PER_EFFORT_AND_ROW = 45
_WORK_BEFORE_RELAXING = 2_000_000
_RELAXATION_STEPS_PER_NODE = 30


class SideWork:
    """A better incumbent shrinks the search. The relaxation gives a run that is cut short a good bound."""

    def __init__(self, best: Incumbent, run: Run, use_heuristic: bool) -> None:
        self._best, self._run, self._use_heuristic = best, run, use_heuristic
        self._work = 0
        self._effort = 0.0
        self._relaxation: Relaxation | None = None

    def keep_pace(self, work: int) -> None:
        """The search has done this much more work."""
        self._work += work
        earned = max(1.0, self._work / len(self._best.net) / _WORK_PER_EFFORT_AND_ROW) ** 0.8
        if self._use_heuristic and earned > 3 * self._effort:
            self._effort = earned
            anneal(self._best, self._run, earned)
        if self._work > _WORK_BEFORE_RELAXING:
            self.relax(_RELAXATION_STEPS_PER_NODE * self._work)

    def relax(self, steps: float) -> None:
        best = self._best
        if best.net.ordered:
            return
        if self._relaxation is None:
            # Not at the top: small problems never get here, and should start quickly.
            from lloc_opt.engines.search.relaxation import Relaxation

            self._relaxation = Relaxation(pay_costs(best.net))
        while self._relaxation.work < steps and not (self._relaxation.stalled or best.proved):
            self._relaxation.improve(best, self._run)

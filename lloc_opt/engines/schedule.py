"""Share a run among unconnected groups of items."""

from lloc_opt.engines.base import Engine
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.run import Run, Stopped, StopReason


def solve_groups(solver: Engine, incumbents: list[Incumbent], run: Run) -> StopReason:
    """Give each group a share of the time, and what they leave over to those that need it.

    Returns why any that is not proved is not.
    """
    waiting = [best for best in incumbents if not best.proved]
    while waiting and run.remaining:
        turns, waiting = waiting, []
        for place, best in enumerate(turns):
            try:
                run.check()
                solver.solve(best, run.share(run.remaining / (len(turns) - place)))
            except Stopped:
                waiting.append(best)
            except KeyboardInterrupt:
                run.interrupt()
    return run.stopped_by or "out_of_reach"

"""Share a run among independent parts of a problem."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from lloc_opt.engines.base import Engine
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.run import Run, Stopped, StopReason

_SECONDS_PER_TURN = 0.05


def solve_groups(solver: Engine, incumbents: list[Incumbent], run: Run) -> StopReason:
    """Returns why any group that is not proved is not."""
    with suppress(Stopped):
        for _ in in_turns(solver, incumbents, run):
            pass
    return run.stopped_by or "out_of_reach"


def in_turns(solver: Engine, incumbents: list[Incumbent], run: Run) -> Iterator[None]:
    """Give the parts equal time until each has finished. Their results do not depend on the turns."""
    waiting = deque((0.0, solver.steps(best, run)) for best in incumbents if not best.proved)
    while waiting:
        overrun, steps = waiting.popleft()
        end = run.elapsed + _SECONDS_PER_TURN - overrun
        with suppress(StopIteration):
            while run.elapsed < end:
                run.check()
                next(steps)
            waiting.append((run.elapsed - end if waiting else 0.0, steps))
        yield

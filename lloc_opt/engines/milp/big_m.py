"""Look for a placement with a big-M model. Its margin restricts the problem, so it proves no bound."""

from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from lloc_opt.backends.pyomo_solver import solve_model
from lloc_opt.engines.milp.widen import violated_by_margin, widened
from lloc_opt.models.big_m import big_m_model
from lloc_opt.problem.arrays import Positions
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import to_integers
from lloc_opt.runtime.run import Run


class Found(NamedTuple):
    """A search ends "solved" where the solver claims its model's optimum and the recount agrees with it."""

    positions: Positions
    ending: Literal["solved", "unconfirmed", "stopped"]


def search_big_m(
    net: Net, margin: float, start: Positions, formulation: str | None, solver: str, run: Run
) -> Found:
    """The better of `start` and the solver's answer, under the margin."""
    solution = solve_model(partial(big_m_model, net, formulation, margin, start=start), solver, run)
    if solution is None:
        return Found(start, "stopped")
    x, held = solution.values["x"], solution.values["violated"] < 0.5
    found = widened(net, margin, to_integers(np.maximum.accumulate(x) if net.ordered else x), run, held)
    best = min(found, start, key=partial(violated_by_margin, net, margin))
    if not solution.finished:
        return Found(best, "stopped")
    return Found(
        best, "solved" if violated_by_margin(net, margin, best) == net.weights @ ~held else "unconfirmed"
    )

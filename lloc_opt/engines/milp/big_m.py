"""Look for a placement with a big-M model. Its solver works in floats, so it proves no bound."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from lloc_opt.backends.pyomo_solver import solve_model
from lloc_opt.engines.scheduler import Method
from lloc_opt.geometry.widening import widened
from lloc_opt.models.big_m import big_m_model, faster_formulation
from lloc_opt.models.margin import DEFAULT_MARGIN
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.solver_claim import SolverClaim
from lloc_opt.runtime.run import Run, Stopped


class BigM(Method):
    """A solver cannot pause, so it has one turn, with half of the time that is left."""

    def __init__(self, best: Incumbent, run: Run, formulation: str | None, solver: str) -> None:
        super().__init__(best, run)
        self._formulation, self._solver = formulation, solver

    def steps(self) -> Iterator[None]:
        with suppress(Stopped):
            _search(self.best, self._formulation, self._solver, self.run.share(self.run.remaining / 2))
        yield from ()


def _search(best: Incumbent, formulation: str | None, solver: str, run: Run) -> None:
    """Start the solver from the incumbent, offer what it finds, and keep what it claims."""
    net, solution = best.net, None
    formulation, margin = formulation or faster_formulation(net), net.margin or DEFAULT_MARGIN
    start = widened(net.rows[~violated_rows(net.rows, best.positions, net.margin)], best.positions, run)
    started = run.elapsed
    with suppress(Stopped):
        solution = solve_model(partial(big_m_model, net, formulation, margin, start=start), solver, run)
    model = solver, formulation, float(margin)
    if solution is None:
        best.claim = SolverClaim(*model, "noAnswer", None, None, run.elapsed - started, None)
        return
    best.claim = SolverClaim(
        *model, solution.status, solution.value, solution.bound, solution.seconds, solution.nodes
    )
    x = np.maximum.accumulate(solution.values["x"]) if net.ordered else solution.values["x"]
    # A row that holds with nothing to spare survives only at an exact vertex.
    vertex = widened(net.rows[solution.values["violated"] < 0.5], x, run.with_grace())
    if vertex is not None:
        best.offer(vertex)
    best.offer(x)

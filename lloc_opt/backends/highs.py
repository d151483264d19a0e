"""A linear programme on one warm HiGHS object, with every status checked."""

from typing import Any, Literal

import numpy as np

from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime import clock
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Run

with clock.paused():
    import highspy

Outcome = Literal["optimal", "infeasible", "failed"]

_Status = highspy.HighsModelStatus
_OUTCOMES: dict[Any, Outcome] = {
    _Status.kOptimal: "optimal",
    _Status.kModelEmpty: "optimal",
    _Status.kInfeasible: "infeasible",
}

# HiGHS defers Ctrl-C, so a long solve returns this often and then resumes from its basis.
_SLICE_SECONDS = 0.3


class LinearProgram:
    """Minimise over boxed columns and ranged rows. Its answers are floats: they guide, and prove nothing."""

    def __init__(self, lower: Floats, upper: Floats, **options: Any) -> None:
        self._highs: Any = highspy.Highs()
        self.set_options(**{"output_flag": False, "presolve": "off", "solver": "simplex", **options})
        _checked(self._highs.addVars(len(lower), lower, upper))
        self._columns = np.arange(len(lower), dtype=np.int32)

    def set_options(self, **options: Any) -> None:
        for name, value in options.items():
            _checked(self._highs.setOptionValue(name, value))

    def set_costs(self, costs: Floats) -> None:
        _checked(self._highs.changeColsCost(len(costs), self._columns, costs))

    def set_bounds(self, columns: Ints, lower: Floats, upper: Floats) -> None:
        _checked(self._highs.changeColsBounds(len(columns), columns.astype(np.int32), lower, upper))

    def add_rows(self, starts: Ints, columns: Ints, values: Floats, lower: Floats, upper: Floats) -> None:
        """Row i has the entries from `starts[i]` up to `starts[i + 1]`, each column at most once."""
        index = starts[:-1].astype(np.int32), columns.astype(np.int32)
        _checked(self._highs.addRows(len(lower), lower, upper, len(values), *index, values))

    def delete_rows(self, rows: Ints) -> None:
        _checked(self._highs.deleteRows(len(rows), rows.astype(np.int32)))

    def solve(self, run: Run) -> Outcome:
        while True:
            run.check()
            self.set_options(time_limit=self._highs.getRunTime() + min(run.remaining, _SLICE_SECONDS))
            self._highs.run()
            status = self._highs.getModelStatus()
            if status != _Status.kTimeLimit:
                return _OUTCOMES.get(status, "failed")

    def forget_basis(self) -> None:
        _checked(self._highs.clearSolver())

    @property
    def values(self) -> Floats:
        return np.array(self._highs.getSolution().col_value)

    def values_and_duals(self) -> tuple[Floats, Floats]:
        solution = self._highs.getSolution()
        return np.array(solution.col_value), np.array(solution.row_dual)

    def dual_ray(self) -> Floats | None:
        _, exists, ray = self._highs.getDualRay()
        return np.array(ray) if exists else None


def _checked(status: Any) -> None:
    if status == highspy.HighsStatus.kError:
        raise SolverError("HiGHS refused a change to its model or options")

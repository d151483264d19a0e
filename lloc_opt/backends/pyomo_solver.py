"""Solve a Pyomo model with any installed solver. Its answers are floats: they guide, and prove nothing."""

import logging
import math
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pyomo.environ as pyo
from pyomo.common.log import LoggingIntercept
from pyomo.solvers.plugins.solvers.persistent_solver import PersistentSolver

from lloc_opt.problem.arrays import Floats
from lloc_opt.runtime.errors import InputError, SolverError
from lloc_opt.runtime.run import Run
from lloc_opt.runtime.worker import call_in_worker

# These solvers' Python packages take a time limit and a start, so they come before their executables.
_INTERFACES = {
    "cplex": "cplex_direct",
    "gurobi": "gurobi_direct_v2",
    "scip": "scip_direct",
    "xpress": "xpress_direct_v2",
}

# Pyomo's older interfaces take settings under each solver's own names.
_OPTIONS = {
    "cplex_direct": {"mip_tolerances_mipgap": 0, "threads": 1},
    "cplex_persistent": {"mip_tolerances_mipgap": 0, "threads": 1},
    "gurobi_direct": {"MIPGap": 0, "Threads": 1},
    "gurobi_persistent": {"MIPGap": 0, "Threads": 1},
}

# Solvers overrun their limit, and one that has to be ended takes its solution with it.
SHARE_OF_TIME = 0.85
_CLOCK_SLACK_SECONDS = 0.5


class Solution(NamedTuple):
    """`values` has an array for each block of variables. The rest is what the solver claims, if it says.

    `finished` is its claim of optimality, and `status` is Pyomo's name for the way in which it ended.
    """

    values: dict[str, Floats]
    finished: bool
    value: float | None
    bound: float | None
    status: str
    seconds: float
    nodes: int | None


def find_solver(name: str) -> str:
    """Pyomo's name for the best installed interface to this solver."""
    if not isinstance(name, str) or name not in pyo.SolverFactory:
        raise InputError(f"Pyomo knows no solver {name!r}; try highs, scip, gurobi, cplex, cbc or glpk")
    with LoggingIntercept(module="pyomo", level=logging.CRITICAL):
        for interface in (_INTERFACES.get(name, name), name):
            if pyo.SolverFactory(interface).available(exception_flag=False):
                return interface
    raise InputError(f"solver {name} is not installed, or Pyomo cannot find it")


def solve_model(build: Callable[[], Any], solver: str, run: Run) -> Solution | None:
    """Build a model and solve it on one thread, starting from its variables' values.

    Returns None where the solver finds nothing in time. `build` runs in another process.
    """
    deadline = time.time() + SHARE_OF_TIME * run.remaining
    return call_in_worker(partial(_solve, build, solver, deadline), run)


def _solve(build: Callable[[], Any], name: str, deadline: float) -> Solution | None:
    logging.getLogger("pyomo").setLevel(logging.CRITICAL)
    model, interface = build(), find_solver(name)
    solver = pyo.SolverFactory(interface)
    solver.options.update(_OPTIONS.get(interface, {}))
    options: dict[str, Any] = {"load_solutions": False}
    if math.isfinite(deadline):
        seconds = max(deadline - time.time(), 0.01)
        options["timelimit"] = seconds if hasattr(solver, "config") else math.ceil(seconds)
    has_start = all(variable.value is not None for variable in model.component_data_objects(pyo.Var))
    for setting, value in {"rel_gap": 0, "threads": 1, "warmstart_discrete_vars": has_start}.items():
        if setting in getattr(solver, "config", ()):
            solver.config[setting] = value
    if has_start and solver.warm_start_capable():
        options["warmstart"] = True
    try:
        if isinstance(solver, PersistentSolver):
            solver.set_instance(model)
        started = time.perf_counter()
        results = solver.solve(model, **options)
        seconds = time.perf_counter() - started
        if not len(results.solution) or not results.solution(0).variable:
            if time.time() > deadline - _CLOCK_SLACK_SECONDS:
                return None
            raise SolverError(f"it ended with no solution ({results.solver.termination_condition})")
        model.solutions.load_from(results, default_variable_value=0)  # Some solvers list no zeros.
    except subprocess.TimeoutExpired:  # Pyomo has ended an executable that overran its limit.
        return None
    except Exception as error:  # Each interface raises its own kinds, not all of which can be pickled.
        raise SolverError(f"{name} failed: {' '.join(str(error).split())}") from None
    values = {
        block.name: np.array([variable.value or 0.0 for variable in block.values()])
        for block in model.component_objects(pyo.Var)
    }
    return Solution(
        values,
        pyo.check_optimal_termination(results),
        _finite(results.problem.upper_bound),
        _finite(results.problem.lower_bound),
        str(results.solver.termination_condition),
        seconds,
        _nodes(getattr(solver, "_solver_model", None), results),
    )


def _finite(number: Any) -> float | None:
    return float(number) if isinstance(number, Real) and math.isfinite(number) else None


def _nodes(native: Any, results: Any) -> int | None:
    """Pyomo passes on the counts of executables only. The others are of HiGHS, SCIP, CPLEX and Gurobi."""
    for count in (
        lambda: results.solver.statistics.branch_and_bound.number_of_created_subproblems,
        lambda: native.getInfo().mip_node_count,
        lambda: native.getNNodes(),
        lambda: native.solution.progress.get_num_nodes_processed(),
        lambda: native.NodeCount,
    ):
        with suppress(AttributeError, TypeError):
            return max(0, int(count()))
    return None

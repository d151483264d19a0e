import os
import sys
from functools import partial

import pytest

import lloc_opt
from lloc_opt.backends.pyomo_solver import find_solver, solve_model
from lloc_opt.models import lloc_model
from lloc_opt.runtime import worker
from lloc_opt.runtime.run import Run

INSTANCE = lloc_opt.generate("flip", 5, noise=0.3)[0]
SOLVERS = "highs appsi_highs glpk scip scip_persistent cplex cplex_persistent gurobi gurobi_persistent"


@pytest.mark.parametrize("name", SOLVERS.split())
def test_an_installed_solver_finds_the_optimum_and_its_claims_are_kept(name):
    try:
        find_solver(name)
    except lloc_opt.InputError:
        pytest.skip(f"{name} is not installed")
    least = lloc_opt.solve(INSTANCE).violated
    solution = solve_model(partial(lloc_model, INSTANCE), name, Run(50))
    assert (solution.finished, solution.status) == (True, "optimal")
    assert [solution.value, solution.bound, solution.values["violated"].sum()] == pytest.approx([least] * 3)
    assert solution.seconds > 0
    assert solution.nodes is not None or name == "gurobi"


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
def test_an_executable_that_overruns_costs_neither_the_answer_nor_a_file(tmp_path, monkeypatch):
    (glpsol := tmp_path / "glpsol").write_text(
        '#!/bin/sh\n[ "$1" = --version ] && { echo "GLPK LP/MIP Solver 5.0"; exit; }\nexec sleep 100\n'
    )
    glpsol.chmod(0o755)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    monkeypatch.setattr(worker, "_idle_workers", {})
    monkeypatch.setattr("lloc_opt.backends.pyomo_solver.SHARE_OF_TIME", 0.001)
    assert solve_model(partial(lloc_model, INSTANCE), "glpk", Run(60)) is None
    worker._end_idle_workers()
    assert not list(scratch.iterdir())

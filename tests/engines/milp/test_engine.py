import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from oracles import SHARED_DATA, awkward_instance, count_violated, needs_public_data, z3_optimum

import lloc_opt
from lloc_opt import InputError, Milp, solve
from lloc_opt.engines.milp import engine
from lloc_opt.problem.generate import true_triplets


@pytest.fixture
def poor_incumbent(monkeypatch):
    """A good incumbent would hide an unsound bound."""
    monkeypatch.setattr("lloc_opt.engines.anneal.annealing.anneal", lambda *_: None)


@pytest.mark.parametrize("width", [3, 4])
@pytest.mark.parametrize("order", [None, range(6)])
@pytest.mark.campaign
def test_agrees_with_cells(poor_incumbent, width, order):
    for seed in range(30):
        rows, weights = awkward_instance(seed, width=width, max_rows=20)
        result = solve(rows, weights, engine="milp", order=order)
        assert result.status == "optimal"
        assert result.violated == solve(rows, weights, engine="cells", order=order).violated, seed
        assert result.violated == count_violated(rows, result.exact_positions, weights)


@pytest.mark.parametrize("width", [3, 4])
@pytest.mark.parametrize("order", [None, range(9)])
@pytest.mark.campaign
def test_agrees_with_z3_up_to_nine_items(poor_incumbent, width, order):
    for seed in range(100, 110):
        rows, weights = awkward_instance(seed, max_items=9, width=width, max_rows=45)
        result = solve(rows, weights, engine="milp", order=order)
        assert (result.status, result.violated) == ("optimal", z3_optimum(rows, weights, order)), seed


def test_is_exact_with_weights_twelve_digits_apart(poor_incumbent):
    for seed in range(8):
        rows, _ = awkward_instance(seed, max_rows=20)
        weights = [10**12 + row if row % 3 else 1 + row for row in range(len(rows))]
        result = solve(rows, weights, engine="milp")
        assert (result.status, result.violated) == ("optimal", solve(rows, weights, "cells").violated), seed


@pytest.mark.parametrize("points", [[3**i for i in range(20)], [*range(0, 12, 2), *range(12, 19)]])
def test_finds_the_zero_that_even_spacing_or_a_margin_would_miss(poor_incumbent, points):
    rows = true_triplets(points).tolist()
    result = solve(rows, engine="milp")
    assert (result.status, result.violated) == ("optimal", 0)
    assert count_violated(rows, result.exact_positions) == 0


def test_a_big_m_optimum_is_not_taken_for_the_true_one(poor_incumbent):
    # Each gap must exceed the sum of those before it, which margin 1e-4 allows for 14 gaps at most.
    rows = [(k, 0, k + 1) for k in range(1, 18)]
    assert solve(rows, engine=Milp(margin=1e-4, formulation="textbook"), order="natural").violated > 0
    result = solve(rows, engine=Milp(formulation="textbook"), order="natural")
    assert (result.status, result.violated) == ("optimal", 0)


@pytest.mark.parametrize("formulation", ["textbook", "strengthened"])
@pytest.mark.parametrize("solver", ["highs", "scip"])
def test_the_big_m_model_alone_finds_the_optimum(poor_incumbent, monkeypatch, formulation, solver):
    pytest.importorskip({"highs": "highspy", "scip": "pyscipopt"}[solver])
    monkeypatch.setattr(engine.BinaryTree, "steps", lambda _: iter(()))
    for seed, width, order in [(1, 3, None), (2, 3, range(6)), (3, 4, None), (4, 4, range(6))]:
        rows, weights = awkward_instance(seed, width=width, max_rows=14)
        result = solve(rows, weights, engine=Milp(solver, formulation=formulation), order=order)
        assert result.violated == z3_optimum(rows, weights, order), seed


def test_the_same_seed_gives_the_same_answer_in_threads():
    instance, _ = lloc_opt.generate("flip", 6, noise=0.25, seed=2)
    milp = Milp(formulation="textbook")
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: solve(instance, engine=milp), range(2))
    assert first.status == "optimal"
    assert first.exact_positions == second.exact_positions


@pytest.mark.parametrize("milp", [Milp(), Milp(formulation="textbook"), Milp(margin=0.01)])
def test_stops_with_a_valid_answer(milp):
    instance, _ = lloc_opt.generate("flip", 22, noise=0.4)
    limited = solve(instance, engine=milp, time_limit=0.3)
    ctrl_c = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    ctrl_c.start()
    interrupted = solve(instance, engine=milp, time_limit=None)
    assert (limited.stopped_by, interrupted.stopped_by) == ("time_limit", "interrupt")
    for result in (limited, interrupted):
        assert result.status == "feasible"
        assert result.lower_bound < lloc_opt.score(instance, result.exact_positions) <= result.violated


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"solver": "simplexity"}, "knows no solver 'simplexity'"),
        ({"formulation": "best"}, "unknown formulation"),
        ({"formulation": "cuts", "solver": "scip"}, "takes no solver but highs"),
        *(({"margin": bad}, "margin must be") for bad in (0, -1, 2, float("nan"), "0.1", True)),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        Milp(**options)


@pytest.mark.parametrize("margin", [None, 0.01])
def test_refuses_too_many_items(margin):
    with pytest.raises(InputError, match="at most 1,000 items"):
        solve([(k, k + 2, k + 1) for k in range(1200)], engine=Milp(margin=margin))


@needs_public_data
@pytest.mark.parametrize(
    ("name", "order", "optimum"),
    [("triplets/kernels__size_s08", "free", 6), ("quadruples/rmlds__kk1", "natural", 35)],
)
def test_reproduces_reference_values(name, order, optimum):
    result = solve(lloc_opt.read(SHARED_DATA / f"{name}.csv"), engine="milp", order=order)
    assert (result.status, result.violated) == ("optimal", optimum)


def test_refuses_a_strengthened_model_that_pyomo_could_not_hold():
    with pytest.raises(InputError, match="at most 15,000 distinct triplets"):
        solve(lloc_opt.generate("flip", 33)[0], engine=Milp(formulation="strengthened"))

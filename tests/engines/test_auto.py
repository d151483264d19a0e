from itertools import islice

import pytest
from oracles import awkward_instance, count_violated

import lloc_opt
from lloc_opt.engines.auto import Auto
from lloc_opt.problem.generate import true_triplets
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

EXACT_ENGINES = ["auto", "search", "maxsat", "milp"]


@pytest.mark.parametrize("width", [3, 4])
@pytest.mark.parametrize("order", [None, range(6)], ids=["free", "ordered"])
def test_every_exact_engine_agrees_with_cells(width, order):
    for seed in range(500, 525):
        rows, weights = awkward_instance(seed, width=width, max_rows=22)
        optimum = lloc_opt.solve(rows, weights, "cells", order).violated
        for engine in EXACT_ENGINES:
            result = lloc_opt.solve(rows, weights, engine, order)
            assert (result.status, result.violated) == ("optimal", optimum), (seed, engine)
            assert count_violated(rows, result.exact_positions, weights) == optimum


@pytest.mark.parametrize(
    ("num_items", "num_rows", "noise", "engine"),
    [(12, None, 0.1, "search"), (30, 300, 0.02, "maxsat"), (70, 1200, 0.006, "maxsat")],
)
def test_picks_an_engine_that_proves_it(num_items, num_rows, noise, engine):
    result = lloc_opt.solve(lloc_opt.generate("flip", num_items, num_rows, noise, seed=1)[0])
    assert (result.status, result.engine) == ("optimal", engine)


@pytest.mark.campaign
def test_where_no_bound_can_rise_it_ends_by_itself(monkeypatch):
    monkeypatch.setattr("lloc_opt.engines.sat.cores.MAX_ROWS", 100)
    instance, planted = lloc_opt.generate("flip", 130, 1500, seed=0)
    result = lloc_opt.solve(instance, time_limit=None)
    assert (result.status, result.stopped_by) == ("feasible", "out_of_reach")
    assert result.lower_bound < result.violated <= lloc_opt.score(instance, dict(enumerate(planted)))


def test_while_the_gap_is_open_it_uses_its_time():
    result = lloc_opt.solve(lloc_opt.generate("flip", 64, 3000, seed=0)[0], time_limit=0.5)
    assert (result.status, result.stopped_by) == ("feasible", "time_limit")


def test_blocks_of_a_known_order_are_solved_one_by_one():
    blocks = [lloc_opt.generate("gauss", 7, seed=seed)[0] for seed in range(80)]
    rows = [
        tuple(8 * k + item for item in row) for k, block in enumerate(blocks) for row in block.label_rows()
    ]
    rows += [(7, 7, 15)]  # Items that lie between the blocks.
    result = lloc_opt.solve(rows, order="natural")
    optimum = sum(lloc_opt.solve(block, engine="search", order="natural").violated for block in blocks)
    assert (result.violated, result.lower_bound) == (optimum, optimum)
    assert list(result.positions) == sorted(result.positions)


def test_a_perfect_fit_beyond_search_and_doubles():
    rows = true_triplets([3**i for i in range(64)])[::-1]
    result = lloc_opt.solve(rows)
    assert (result.status, result.violated) == ("optimal", 0)


def test_packed_cycles_help_where_orders_can_be_listed_too(monkeypatch):
    monkeypatch.setattr("lloc_opt.engines.plan._SMALL_SOLVE", 1_000_000)
    instance = lloc_opt.generate("flip", 20, 1500, seed=0, quadruples=True)[0]
    net = Net.from_rows(instance.num_items, instance.rows, instance.weights)
    bounds = []
    for engine in (Auto(), lloc_opt.Search()):
        list(islice(engine.steps(best := Incumbent(net), Run()), 30))
        bounds.append(best.lower_bound)
    assert bounds[0] > bounds[1]

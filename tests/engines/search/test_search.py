import csv
import random

import numpy as np
import pytest
from oracles import SHARED_DATA, awkward_instance, count_violated, needs_public_data, z3_optimum

import lloc_opt
from lloc_opt.engines.search import one_order, order_by_order
from lloc_opt.engines.search.sharing import Shared
from lloc_opt.engines.search.triplets import listing, order_bound
from lloc_opt.problem.generate import true_triplets

# A good incumbent hides an unsound bound, so every claim is also tried without one.
both_starts = pytest.mark.parametrize(
    "engine", [lloc_opt.Search(), lloc_opt.Search(warm_start=False)], ids=repr
)


@both_starts
@pytest.mark.parametrize(("width", "order"), [(3, None), (3, range(6)), (4, range(6))])
@pytest.mark.campaign
def test_agrees_with_cells(engine, width, order):
    for seed in range(100):
        rows, weights = awkward_instance(seed, width=width)
        result = lloc_opt.solve(rows, weights, engine, order)
        assert result.status == "optimal"
        assert result.violated == lloc_opt.solve(rows, weights, "cells", order).violated, seed
        assert result.violated == count_violated(rows, result.exact_positions, weights)


@pytest.mark.parametrize(("width", "order"), [(3, None), (3, range(9)), (4, range(9))])
@pytest.mark.campaign
def test_agrees_with_z3_up_to_nine_items(width, order):
    for seed in range(25):
        rows, weights = awkward_instance(seed, max_items=9, width=width, max_rows=45)
        expected = z3_optimum(rows, weights, order)
        for warm_start in (True, False):
            result = lloc_opt.solve(rows, weights, lloc_opt.Search(warm_start), order)
            assert (result.violated, result.lower_bound) == (expected, expected), seed


@pytest.mark.parametrize("seed", range(4))
def test_rounds_shards_and_restarts_change_no_optimum(seed, monkeypatch):
    instance, _ = lloc_opt.generate("gauss", 9, noise=0.25, seed=seed)
    expected = lloc_opt.solve(instance, engine="search").violated
    monkeypatch.setattr(listing, "lists_before_annealing", lambda _: False)
    monkeypatch.setattr(listing, "_NODES_FOR_SHARDS", 1)
    monkeypatch.setattr(listing, "_NODES_FOR_A_RACE", 1)
    monkeypatch.setattr(listing, "_NODES_FOR_TIGHTENING", 1)
    monkeypatch.setattr(listing, "_SHARE_FOR_PREPARING", 100)
    monkeypatch.setattr(order_by_order.OrderByOrder, "max_suspended", 0)
    result = lloc_opt.solve(instance, engine=lloc_opt.Search(warm_start=False), threads=2)
    assert (result.violated, result.lower_bound) == (expected, expected)


def test_threads_do_not_change_the_answer():
    instance, _ = lloc_opt.generate("gauss", 17, noise=0.15, seed=5)
    one, two = (lloc_opt.solve(instance, engine="search", threads=threads) for threads in (1, 2))
    assert one.status == "optimal"
    assert one.exact_positions == two.exact_positions


@both_starts
def test_weights_far_apart_are_exact(engine):
    for seed in range(20):
        rows, _ = awkward_instance(seed)
        weights = random.Random(seed).choices([1, 2, 10**12, 10**12 + 1], k=len(rows))
        result = lloc_opt.solve(rows, weights, engine)
        assert result.status == "optimal"
        assert result.violated == lloc_opt.solve(rows, weights, "cells").violated


@both_starts
@pytest.mark.parametrize("points", [[3**i for i in range(20)], [*range(0, 12, 2), *range(12, 19)]])
def test_gaps_that_no_margin_allows(engine, points):
    rows = np.random.default_rng(0).permutation(true_triplets(points))
    result = lloc_opt.solve(rows, engine=engine)
    assert (result.status, result.violated) == ("optimal", 0)
    assert count_violated(rows.tolist(), result.exact_positions) == 0


def test_where_the_listing_runs_out_of_memory_the_tree_takes_over(monkeypatch, tmp_path):
    instance, _ = lloc_opt.generate("flip", 18, noise=0.2, seed=1)
    optimum = lloc_opt.solve(instance, engine="search").violated
    monkeypatch.setattr(order_bound, "_MAX_SETS", 1000)
    result = lloc_opt.solve(instance, engine="search", certificate=tmp_path / "proof")
    assert (result.violated, result.lower_bound) == (optimum, optimum)
    assert lloc_opt.verify(instance, tmp_path / "proof").value == optimum


@needs_public_data
def test_reference_optima():
    with open(SHARED_DATA / "reference.csv") as table:
        references = list(csv.DictReader(table))
    cases = [(row["file"], "free", row["optimum"]) for row in references if row["set"] == "small"]
    cases += [(row["file"], "natural", row["optimum_in_natural_order"]) for row in references]
    for file, order, optimum in cases:
        if optimum:
            result = lloc_opt.solve(lloc_opt.read(SHARED_DATA / file), order=order)
            assert (result.status, result.violated) == ("optimal", int(optimum)), (file, order)


@pytest.mark.parametrize("memory", [0, 10**8], ids=["depth first", "best first"])
def test_the_first_order_lp_proves_what_the_simplex_method_does(memory, monkeypatch, tmp_path):
    for seed in range(6):
        instance, points = lloc_opt.generate("gauss", 12, noise=0.6, seed=seed)
        order = np.argsort(points).tolist()
        monkeypatch.setattr(one_order, "WIDEST_SPREAD", 0)
        expected = lloc_opt.solve(instance, order=order).violated
        monkeypatch.setattr(one_order, "WIDEST_SPREAD", 1000)
        monkeypatch.setattr(Shared, "memory_for_a_tree", memory)
        engine = lloc_opt.Search(warm_start=False)
        result = lloc_opt.solve(instance, None, engine, order, certificate=tmp_path / "proof")
        assert (result.violated, result.lower_bound) == (expected, expected)
        assert lloc_opt.verify(instance, tmp_path / "proof")

import csv
from itertools import permutations

import numpy as np
import pytest
from oracles import SHARED_DATA, as_quadruple, awkward_instance, count_violated, needs_public_data

import lloc_opt
from lloc_opt.engines.search.quadruples import frontier
from lloc_opt.engines.search.quadruples.conflict_log import new_log
from lloc_opt.engines.search.quadruples.pairing import new_workspace, pairing_bound
from lloc_opt.engines.search.quadruples.ray_packing import farkas_gain
from lloc_opt.problem.net import Net


def mixed_instance(seed):
    quadruples, weights = awkward_instance(seed, width=4, max_rows=18)
    triplets, more_weights = awkward_instance(seed + 1000, width=3, max_rows=6)
    return quadruples + [as_quadruple(row) for row in triplets], weights + more_weights


@pytest.mark.parametrize("max_batches", [0, 1000])
@pytest.mark.campaign
def test_agrees_with_cells(max_batches, monkeypatch):
    monkeypatch.setattr(frontier, "_MAX_BATCHES", max_batches)
    monkeypatch.setattr(frontier, "_LARGEST_BATCH", 3)
    for seed in range(40):
        rows, weights = mixed_instance(seed)
        result = lloc_opt.solve(rows, weights, engine=lloc_opt.Search(warm_start=False))
        assert result.status == "optimal"
        assert result.violated == lloc_opt.solve(rows, weights, engine="cells").violated, seed
        assert result.violated == count_violated(rows, result.exact_positions, weights)


def test_agrees_with_maxsat_on_more_rows_than_a_word_holds():
    for seed in range(4):
        instance, _ = lloc_opt.generate("gauss", 8, 120, 0.1, seed, quadruples=True)
        ours, theirs = (
            lloc_opt.solve(instance, engine=engine)
            for engine in (lloc_opt.Search(warm_start=False), "maxsat")
        )
        assert (ours.status, theirs.status, ours.violated) == ("optimal", "optimal", theirs.violated)


@pytest.mark.campaign
def test_no_completion_of_a_partial_order_beats_its_bound():
    rng = np.random.default_rng(0)
    totals = np.zeros(3)
    for _ in range(40):
        net = Net.from_rows(7, rng.integers(7, size=(200, 4)), rng.integers(1, 4, 200))
        order, start = rng.permutation(7).astype(np.int8), int(rng.integers(1, 4))
        space = new_workspace(7, len(net), new_log(net, 0))
        bound = pairing_bound(net.rows, net.weights, order, start, start + 3, 10**9, space)
        gain = farkas_gain(order, start, start + 3, 10**9, space)
        optima = []
        for middle in permutations(order[start : start + 3]):
            full = [*order[:start], *middle, *order[start + 3 :]]
            optima.append(lloc_opt.solve(net.rows, net.weights, "search", full).violated)
        assert bound + gain <= min(optima)
        totals += bound, gain, min(optima)
    assert totals[0] > 0.6 * totals[2]
    assert totals[1] > 0


def test_a_time_limit_leaves_a_valid_bound():
    instance, points = lloc_opt.generate("flip", 16, 1500, seed=1, quadruples=True)
    result = lloc_opt.solve(instance, engine="search", time_limit=0.3)
    assert (result.status, result.stopped_by) == ("feasible", "time_limit")
    assert result.lower_bound <= lloc_opt.score(instance, dict(enumerate(points)))


@needs_public_data
def test_the_optima_that_z3_proved():
    with (SHARED_DATA / "reference.csv").open() as file:
        proved = [row for row in csv.DictReader(file) if row["set"] == "quadruples" and row["optimum"]]
    assert len(proved) >= 9
    for row in proved:
        result = lloc_opt.solve(lloc_opt.read(SHARED_DATA / row["file"]), engine="search")
        assert (result.status, result.violated) == ("optimal", int(row["optimum"])), row["file"]

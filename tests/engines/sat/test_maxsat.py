from itertools import islice

import numpy as np
import pytest
from oracles import awkward_instance, count_violated, z3_optimum

import lloc_opt
from lloc_opt.engines.sat import dolls
from lloc_opt.problem.net import Net


@pytest.fixture
def no_local_search(monkeypatch):
    """The exact method then has to find the placement as well as the bound."""
    monkeypatch.setattr("lloc_opt.engines.anneal.annealing.anneal", lambda *_: None)


@pytest.mark.usefixtures("no_local_search")
@pytest.mark.parametrize("width", [3, 4])
@pytest.mark.parametrize("order", [None, range(6)])
def test_agrees_with_cells(width, order):
    for seed in range(40):
        rows, weights = awkward_instance(seed, width=width, max_rows=20)
        result = lloc_opt.solve(rows, weights, engine="maxsat", order=order)
        assert result.status == "optimal", seed
        assert result.violated == lloc_opt.solve(rows, weights, engine="cells", order=order).violated, seed
        assert result.violated == count_violated(rows, result.exact_positions, weights)


@pytest.mark.parametrize("quadruples", [False, True])
@pytest.mark.campaign
def test_agrees_with_z3_on_more_items(quadruples):
    for seed in range(4):
        instance, _ = lloc_opt.generate("flip", 8, 28, 0.2, seed, quadruples)
        weights = np.random.default_rng(seed).integers(1, 10 ** (seed + 1), 28).tolist()
        result = lloc_opt.solve(instance, weights, engine="maxsat")
        assert (result.status, result.violated) == ("optimal", z3_optimum(instance.label_rows(), weights))


@pytest.mark.usefixtures("no_local_search")
@pytest.mark.parametrize("quadruples", [False, True])
@pytest.mark.parametrize("by_dolls", [False, True])
@pytest.mark.campaign
def test_both_searches_certify_each_bound_on_the_way_to_the_optimum(
    by_dolls, quadruples, monkeypatch, tmp_path
):
    monkeypatch.setattr(dolls, "suit", lambda _: by_dolls)
    monkeypatch.setattr("lloc_opt.engines.sat.cores._CONFLICTS_PER_STEP", 30)

    class Stopping(lloc_opt.MaxSat):
        def steps(self, best, run):
            return islice(super().steps(best, run), most)

    partial_bounds = 0
    for seed in range(4):
        instance = lloc_opt.generate("flip", 8, 40, 0.25, seed, quadruples)[0]
        instance = instance.reweighted(np.random.default_rng(seed).integers(1, seed + 2, 40))
        optimum = z3_optimum(instance.label_rows(), instance.weights.tolist())
        for most in (3, 6, 12, 10**6):  # noqa: B007
            result = lloc_opt.solve(instance, engine=Stopping(), certificate=tmp_path / "proof")
            assert lloc_opt.verify(instance, tmp_path / "proof").value == result.lower_bound <= optimum
            partial_bounds += 0 < result.lower_bound < optimum
        assert (result.status, result.violated) == ("optimal", optimum)
    assert partial_bounds


def test_a_time_limit_leaves_a_valid_bound():
    instance, points = lloc_opt.generate("flip", 25, 2000, seed=1)
    result = lloc_opt.solve(instance, engine="maxsat", time_limit=0.5)
    assert (result.status, result.stopped_by) == ("feasible", "time_limit")
    assert result.lower_bound <= lloc_opt.score(instance, dict(enumerate(points)))


def test_refuses_more_items_than_its_lp_holds():
    rows = np.arange(5000)[:, None] + [0, 1, 0, 2]
    net = Net.from_rows(5002, rows, np.ones(5000, np.int64))
    assert "at most 4,000 connected items" in lloc_opt.MaxSat().refusal(net)

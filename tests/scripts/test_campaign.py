from dataclasses import replace

import campaign
import pytest
from peers import Answer

import lloc_opt


@pytest.mark.campaign
def test_a_slice_of_the_campaign_finds_no_disagreement():
    for seed in range(100):
        counts, faults = campaign.trial(seed)
        assert not faults
        assert not [name for name in counts if "not proved" in name]


def test_a_wrong_bound_is_found(monkeypatch):
    solve = lloc_opt.solve

    def boast(rows, engine, **options):
        result = solve(rows, engine=engine, **options)
        return replace(result, lower_bound=result.lower_bound + (engine == "maxsat"))

    monkeypatch.setattr(lloc_opt, "solve", boast)
    assert "maxsat claims at least" in campaign.trial(1)[1][0]


def test_the_tree_over_all_orders_runs_alone_and_is_checked(monkeypatch):
    def boast(self):
        self.best.raise_bound(self.best.violated)
        yield

    monkeypatch.setattr(campaign.TreeOverAllOrders, "steps", boast)
    faults = [fault for seed in range(8) for fault in campaign.trial(seed)[1]]
    assert any("tree over all orders from a poor incumbent claims" in fault for fault in faults)


def test_a_wrong_optimum_under_a_margin_is_found(monkeypatch):
    monkeypatch.setattr(campaign, "z3_optimise", lambda *_: Answer(-1, -1, 0))
    assert any("Z3 has -1" in fault for seed in range(4) for fault in campaign.trial(seed)[1])

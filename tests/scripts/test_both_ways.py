import both_ways
import pytest
from campaign import problem_of

from lloc_opt.engines.anneal.sweeps import sweep
from lloc_opt.problem.limits import MAX_TOTAL_WEIGHT


@pytest.mark.parametrize(
    "seeds", [range(12), pytest.param(range(12, 200), marks=pytest.mark.campaign)], ids=str
)
def test_python_and_machine_code_agree_on_a_slice_of_the_campaign(seeds):
    assert [fault for seed in seeds for fault in both_ways.trial(seed)[1]] == []


def test_weights_reach_the_limit():
    totals = {sum(both_ways.heavy(problem_of(seed), seed).weights) for seed in range(30)}
    assert max(totals) == MAX_TOTAL_WEIGHT
    assert {2**30 - 1, 2**30} <= totals


def test_a_kernel_that_differs_as_python_is_found(monkeypatch):
    monkeypatch.setitem(sweep.python.__globals__, "draw", lambda *_: (0.0, 0))
    assert any("Python gives" in fault for seed in range(12) for fault in both_ways.trial(seed)[1])

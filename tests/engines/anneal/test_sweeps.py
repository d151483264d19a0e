"""The kernels' running costs, against a plain recount."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import awkward_instance, count_violated

from lloc_opt import generate
from lloc_opt.engines.anneal import landscape as landscape_module
from lloc_opt.engines.anneal.landscape import Landscape
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run


def net_of(instance, ordered=False):
    return Net.from_rows(instance.num_items, instance.rows, instance.weights, ordered)


def cost_of(net, x):
    return count_violated(net.rows.tolist(), x, net.weights.tolist())


def tracked_costs(landscape, start, temperatures):
    """What `cool` returns, and the kernel's own last figure for its cost."""
    claims, sweep = [], landscape_module.sweep
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(landscape_module, "sweep", lambda *given: claims.append(sweep(*given)) or claims[-1])
        x = landscape.cool(start, temperatures, 1, -1, Run())
    return x, claims[-1][1]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 10**6), st.sampled_from([3, 4]), st.booleans())
def test_the_running_cost_is_the_true_cost(seed, width, ordered):
    net = net_of(Instance.from_rows(*awkward_instance(seed, 9, width, 60)), ordered)
    landscape = Landscape(net)
    start = landscape.sample(np.sort(np.random.default_rng(seed).random(net.num_items)))
    x, claimed = tracked_costs(landscape, start, np.array([50.0, 5.0, 0.5, 0.0]))
    assert cost_of(net, x) == claimed <= start.cost == cost_of(net, start.x)
    assert not ordered or (np.diff(x) >= 0).all()


@pytest.mark.parametrize("quadruples", [False, True])
def test_rows_left_out_around_a_placement_cannot_change(quadruples):
    instance, planted = generate("gauss", 25, 4000, quadruples=quadruples)
    net = net_of(instance)
    whole = Landscape(net)
    near = whole.around(planted, 0.02)
    x, claimed = tracked_costs(near, whole.sample(planted), np.full(30, 0.3))
    assert len(near.net) < len(net) / 2
    assert cost_of(net, x) == claimed < cost_of(net, planted)


def test_a_sweep_cut_into_pieces_moves_every_item(monkeypatch):
    monkeypatch.setattr(landscape_module, "_WORK_BETWEEN_CHECKS", 1000)
    net = net_of(generate("flip", 30, 900)[0])
    landscape = Landscape(net)
    start = landscape.sample(np.random.default_rng(1).random(30))
    x, claimed = tracked_costs(landscape, start, np.zeros(5))
    assert cost_of(net, x) == claimed
    assert (x != start.x).all()

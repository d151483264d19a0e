from contextlib import suppress

import numpy as np
import pytest
from oracles import SHARED_DATA, awkward_instance, needs_public_data, z3_optimum

import lloc_opt
from lloc_opt.engines.bounds.cycle_packing import CyclePacking
from lloc_opt.engines.cells import Cells
from lloc_opt.engines.scheduler import take_turns
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run, Stopped


def net_of(instance, ordered=False):
    return Net.from_rows(instance.num_items, instance.rows, instance.weights, ordered)


def raise_lower_bound(best, run):
    list(take_turns([CyclePacking(best, run)], best, run))


def bound_of(net, run=None):
    """With an incumbent too poor to cap the bound and so hide a fault."""
    best = Incumbent(net)
    best.positions = np.zeros(net.num_items, np.int64)
    best.violated = best.limit = int(net.weights.sum()) + 10**6
    with suppress(Stopped):
        raise_lower_bound(best, run or Run())
    return best.lower_bound


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("width", [3, 4])
def test_the_bound_never_passes_the_optimum_and_can_meet_it(width, ordered):
    bounds, optima = 0, 0
    for seed in range(60):
        net = net_of(Instance.from_rows(*awkward_instance(seed, max_items=5, width=width)), ordered)
        exact = Incumbent(net)
        Cells().solve(exact, Run())
        bound = bound_of(net)
        assert bound <= exact.violated
        bounds, optima = bounds + (bound == exact.violated > 0), optima + (exact.violated > 0)
    # Free quadruples have only the cycles of distances, and those miss most conflicts among so few rows.
    assert bounds > (optima / 2 if ordered or width == 3 else 0)


@pytest.mark.parametrize("width", [3, 4])
def test_the_bound_holds_where_few_pairs_of_a_known_order_are_named(width):
    for seed in range(15):
        instance = Instance.from_rows(*awkward_instance(seed, max_items=16, width=width, max_rows=20))
        net = net_of(instance, ordered=True)
        order = list(range(net.num_items))
        assert bound_of(net) <= z3_optimum(net.rows.tolist(), net.weights.tolist(), order)


@pytest.mark.parametrize("quadruples", [False, True])
@pytest.mark.parametrize("ordered", [False, True])
def test_consistent_data_has_no_conflict(quadruples, ordered):
    instance, points = lloc_opt.generate("flip", 25, 1500, noise=0, quadruples=quadruples)
    net = net_of(instance)
    assert bound_of(net.in_order(np.argsort(points)) if ordered else net) == 0


def test_sides_can_conflict_where_distances_do_not():
    # Each of a, b and c is kept from lying between the other two by way of d, e or f.
    rows = ["adc", "bdc", "bea", "cea", "cfb", "afb"]
    assert z3_optimum(rows) == 1
    assert bound_of(net_of(Instance.from_rows(map(tuple, rows)))) == 1


def test_dense_data_is_bounded_closely():
    instance, points = lloc_opt.generate("flip", 20, seed=1)
    best = Incumbent(net_of(instance))
    best.offer(points)
    raise_lower_bound(best, Run())
    assert best.lower_bound > 0.9 * best.violated


def test_past_the_limit_on_rows_a_part_gives_the_bound(monkeypatch):
    net = net_of(lloc_opt.generate("flip", 12)[0])
    whole = bound_of(net)
    monkeypatch.setattr("lloc_opt.engines.bounds.cycle_packing._MAX_ROWS", len(net) // 2)
    assert whole / 4 < bound_of(net) < whole


def test_a_stop_keeps_the_bound_so_far():
    class ShortRun(Run):
        checks = 0

        def check(self):
            self.checks += 1
            if self.checks > 6:
                raise Stopped

    net = net_of(lloc_opt.generate("gauss", 16)[0])
    assert 0 < bound_of(net, ShortRun()) < bound_of(net)


@needs_public_data
@pytest.mark.parametrize(("name", "best_known"), [("eggs30__Test", 566), ("material__test_pooled", 2316)])
def test_real_data_beats_the_forced_constant(name, best_known):
    net = net_of(lloc_opt.read(SHARED_DATA / "triplets" / f"{name}.csv"))
    assert 0 < bound_of(net) <= best_known - net.forced

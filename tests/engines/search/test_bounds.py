"""Each bound against brute force."""

from itertools import combinations, pairwise, permutations

import numpy as np
import pytest
from oracles import z3_optimum

import lloc_opt
from lloc_opt.engines.search.gap_variables import GapVariables
from lloc_opt.engines.search.triplets import order_bound, packing
from lloc_opt.engines.search.triplets.completions import tighten
from lloc_opt.engines.search.triplets.merge_bound import OrderWalk
from lloc_opt.engines.search.triplets.order_bound import between_costs, prefix_costs
from lloc_opt.engines.search.triplets.packing import Packer
from lloc_opt.geometry.short_rays import new_finder
from lloc_opt.geometry.sign_cuts import hold_likelier_signs, sign_cuts


def random_pay(num_items, seed):
    rng = np.random.default_rng(seed)
    instance, _ = lloc_opt.generate("gauss", num_items, noise=rng.choice([0.1, 0.3, 5]), seed=seed)
    weights = rng.integers(0, 4, len(instance))
    pay = np.zeros((num_items,) * 3, np.int32)
    pay[instance.rows[:, 0], instance.rows[:, 3], instance.rows[:, 1]] = weights
    return pay, instance.reweighted(weights)


def outcome_of(steps):
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def cheapest_rankings(pay, order):
    """The merge bound, by trying every interleaving of each anchor's two sides."""
    total = 0
    for rank, anchor in enumerate(order):
        costs = []
        for places in combinations(range(len(order) - 1), rank):
            left, right = iter(order[:rank][::-1]), iter(order[rank + 1 :])
            ranking = [next(left if place in places else right) for place in range(len(order) - 1)]
            costs.append(sum(pay[anchor][a][b] for a, b in combinations(ranking, 2)))
        total += min(costs)
    return total


@pytest.mark.parametrize(
    ("num_items", "seed"), [(3, 0), (4, 1), (5, 2), (5, 3), (6, 4), (6, 5), (6, 6), (7, 7)]
)
@pytest.mark.parametrize("tightened", [False, True])
def test_the_walk_lists_exactly_the_orders_in_range(num_items, seed, tightened, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(order_bound, "_FIRST_ROOM", 0)
    guess = np.array([2, 1, *range(3, num_items), 0])
    pay, _ = random_pay(num_items, seed)
    orders = [order for order in permutations(range(num_items)) if order.index(2) < order.index(0)]
    bounds = {order: cheapest_rankings(pay.tolist(), order) for order in orders}
    between = between_costs(pay)
    least = min(bounds.values())
    for low, high in [(0, least), (0, least + 1), (least + 1, least + 6), (0, max(bounds.values()) + 1)]:
        table = outcome_of(prefix_costs(between, high))
        if tightened:
            table = outcome_of(tighten(pay, between, table, guess, high, 10**9))
        listed = []
        for shard in range(3):
            walk = OrderWalk(pay, between, table, guess, shard, 3)
            while not walk.finished:
                listed += map(tuple, walk.advance(low, high)[0].tolist())
        assert sorted(listed) == [order for order in orders if low <= bounds[order] < high]


@pytest.mark.campaign
def test_packing_never_exceeds_the_optimum_of_its_order():
    tight = 0
    for seed in range(60):
        pay, instance = random_pay(6, seed)
        order = np.random.default_rng(seed).permutation(6)
        optimum = lloc_opt.solve(instance, engine="cells", order=order.tolist()).violated
        bound = Packer(pay).bounds(order[None], 10**6)[0]
        assert cheapest_rankings(pay.tolist(), order.tolist()) <= bound <= optimum
        tight += bound == optimum
    assert tight > 50


@pytest.mark.parametrize("most_cuts", [2, 512])
@pytest.mark.campaign
def test_flows_and_cuts_that_are_kept_from_other_orders_stay_sound(most_cuts, monkeypatch):
    monkeypatch.setattr(packing, "_MAX_CUTS", most_cuts)
    pay, instance = random_pay(9, 1)
    best = np.array([instance.labels.index(label) for label in lloc_opt.solve(instance).positions])
    orders = np.array([[*best[:2], *middle, *best[6:]] for middle in permutations(best[2:6])])
    optima = np.array(
        [z3_optimum(instance.label_rows(), instance.weights.tolist(), order) for order in orders.tolist()]
    )
    packer = Packer(pay)
    for cutoff in 10**6, int(np.median(optima)), int(optima.min()) + 1, 10**6:
        bounds = packer.bounds(orders, cutoff)
        assert (bounds <= optima).all()
        assert (bounds >= np.minimum(optima, cutoff)).mean() > 0.5
    assert packer._flow.num_cuts[0] > 2


def test_every_cut_is_violated_and_proved_by_its_multipliers():
    forms = GapVariables.of_all_triples(12).forms
    rng = np.random.default_rng(0)
    x = np.sort(rng.random(12))
    values = (x[forms] @ [1, 1, -1, -1] + rng.normal(0, 0.2, len(forms)) > 0).astype(float)
    finder, reasons = new_finder(12, len(forms), True, 0), np.empty((len(forms), 1), int)
    hold_likelier_signs(finder, forms, values, reasons)
    cuts, multipliers = sign_cuts(finder, reasons, 50, 10**7)
    starts, literals = cuts.starts, cuts.literals
    assert len(cuts) == 50
    for start, end in pairwise(starts):
        total = np.zeros(12, int)
        for literal, multiplier in zip(literals[start:end], multipliers[start:end], strict=True):
            assert multiplier > 0
            assert values[abs(literal) - 1] == (literal < 0)
            np.add.at(
                total, forms[abs(literal) - 1], -np.sign(literal) * multiplier * np.array([1, 1, -1, -1])
            )
        assert (np.cumsum(total[::-1]) <= 0).all()

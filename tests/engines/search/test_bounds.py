"""Each bound against brute force."""

from itertools import combinations, pairwise, permutations

import numpy as np
import pytest

import lloc_opt
from lloc_opt.engines.search.completions import tighten
from lloc_opt.engines.search.conflicts import new_finder, separate
from lloc_opt.engines.search.gap_variables import GapVariables
from lloc_opt.engines.search.merge_bound import OrderWalk
from lloc_opt.engines.search.order_bound import between_costs, pay_costs, prefix_costs
from lloc_opt.engines.search.packing import Packer
from lloc_opt.engines.search.relaxation import Relaxation
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run


def random_pay(num_items, seed):
    rng = np.random.default_rng(seed)
    instance, _ = lloc_opt.generate("gauss", num_items, noise=rng.choice([0.1, 0.3, 5]), seed=seed)
    weights = rng.integers(0, 4, len(instance))
    pay = np.zeros((num_items,) * 3, np.int32)
    pay[instance.rows[:, 0], instance.rows[:, 3], instance.rows[:, 1]] = weights
    return pay, instance.reweighted(weights)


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
def test_the_walk_lists_exactly_the_orders_in_range(num_items, seed, tightened):
    guess = np.array([2, 1, *range(3, num_items), 0])
    pay, _ = random_pay(num_items, seed)
    orders = [order for order in permutations(range(num_items)) if order.index(2) < order.index(0)]
    bounds = {order: cheapest_rankings(pay.tolist(), order) for order in orders}
    between = between_costs(pay)
    least = min(bounds.values())
    for low, high in [(0, least), (0, least + 1), (least + 1, least + 6), (0, max(bounds.values()) + 1)]:
        table = prefix_costs(between, high, lambda _: None)
        if tightened:
            table = tighten(pay, between, table, guess, high, 10**9, Run())
        listed = []
        for lane in range(3):
            walk = OrderWalk(pay, between, table, guess, lane, 3)
            while not walk.finished:
                listed += map(tuple, walk.advance(low, high).tolist())
        assert sorted(listed) == [order for order in orders if low <= bounds[order] < high]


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


def test_the_relaxation_never_exceeds_the_optimum():
    tight = 0
    for seed in range(20):
        _, instance = random_pay(7, seed)
        net = Net.from_rows(7, instance.rows, instance.weights)
        best, relaxation = Incumbent(net), Relaxation(pay_costs(net))
        while not relaxation.stalled:
            relaxation.improve(best, Run())
        optimum = lloc_opt.solve(instance, engine="search").violated
        assert 0.7 * optimum <= best.lower_bound <= optimum
        tight += best.lower_bound == optimum
    assert tight, "only a tight bound would show one that is too high"


def test_no_placement_violates_a_clause_of_the_relaxation():
    pay, _ = random_pay(6, 0)
    relaxation, rng = Relaxation(pay), np.random.default_rng(0)
    anchor, a, b = np.nonzero(relaxation.nearer > 0)
    for x in rng.random((200, 6)):
        values = np.zeros(2 * len(a))
        values[relaxation.nearer[anchor, a, b] - 1] = abs(x[anchor] - x[a]) < abs(x[anchor] - x[b])
        values[relaxation.between[anchor, a, b] - 1] = (x[anchor] - x[a]) * (x[anchor] - x[b]) < 0
        assert not len(relaxation.violated_clauses(values))
        assert len(relaxation.violated_clauses(rng.permutation(values)))


def test_every_cut_is_violated_and_proved_by_its_multipliers():
    forms = GapVariables.of_all_triples(12).forms
    rng = np.random.default_rng(0)
    x = np.sort(rng.random(12))
    values = (x[forms] @ [1, 1, -1, -1] + rng.normal(0, 0.2, len(forms)) > 0).astype(float)
    starts, literals, multipliers = np.empty(51, int), np.empty(600, int), np.empty(600, int)
    assert separate(new_finder(12, len(forms), 0), forms, values, 10**7, starts, literals, multipliers) == 50
    for start, end in pairwise(starts):
        total = np.zeros(12, int)
        for literal, multiplier in zip(literals[start:end], multipliers[start:end], strict=True):
            assert multiplier > 0
            assert values[abs(literal) - 1] == (literal < 0)
            np.add.at(
                total, forms[abs(literal) - 1], -np.sign(literal) * multiplier * np.array([1, 1, -1, -1])
            )
        assert (np.cumsum(total[::-1]) <= 0).all()

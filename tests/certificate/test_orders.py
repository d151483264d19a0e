from itertools import combinations, permutations

import numpy as np
import pytest

from lloc_opt.certificate import orders
from lloc_opt.certificate.records import Rejected


def best_interleaving(pay, anchor, left, right):
    """Tries every ranking by distance that keeps both sides in their order."""
    costs = []
    for places in combinations(range(len(left) + len(right)), len(left)):
        ranking = list(right)
        for place, item in zip(places, left, strict=True):
            ranking.insert(place, item)
        costs.append(sum(pay[anchor][a][b] for a, b in combinations(ranking, 2)))
    return min(costs)


@pytest.mark.parametrize(("size", "seed"), [(3, 0), (4, 1), (5, 2), (6, 3), (6, 4), (7, 5)])
@pytest.mark.parametrize("batch", [1, 1024])
def test_exactly_the_orders_under_the_bound_are_listed(size, seed, batch, monkeypatch):
    # After its first short batch, a walk goes on with sharpened costs.
    new_walk = orders._new_walk
    monkeypatch.setattr(orders, "_new_walk", lambda n: new_walk(n)._replace(found=np.empty((batch, n), int)))
    rng = np.random.default_rng(seed)
    votes = rng.integers(0, 9, (size,) * 3)
    pay = np.maximum(votes - votes.transpose(0, 2, 1), 0)
    for item in range(size):
        pay[item, item, :] = pay[item, :, item] = 0
    listed = pay.tolist()
    cost = {
        order: sum(best_interleaving(listed, order[k], order[:k][::-1], order[k + 1 :]) for k in range(size))
        for order in permutations(range(size))
        if order.index(2) < order.index(0)
    }
    values = sorted(cost.values())
    for bound in (values[0], values[0] + 1, values[len(values) // 3], values[-1] + 1):
        found = [
            tuple(order) for some in orders.open_orders(pay, bound, 2, 0, len) for order in some.tolist()
        ]
        assert sorted(found) == [order for order in cost if cost[order] < bound]


def test_a_claim_that_leaves_too_many_sets_is_rejected_at_the_stated_limit(monkeypatch):
    monkeypatch.setattr("lloc_opt.certificate.prefixes._MAX_SETS", 1000)
    with pytest.raises(Rejected, match="too many sets"):
        next(orders.open_orders(np.zeros((60, 60, 60), np.int64), 1, 0, 1, len))

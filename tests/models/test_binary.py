import numpy as np
import pytest

import lloc_opt
from lloc_opt.models.binary import BinaryModel, widest_pair
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run


@pytest.mark.parametrize("quadruples", [False, True])
@pytest.mark.parametrize("ordered", [False, True])
def test_every_placement_obeys_every_clause(quadruples, ordered):
    for seed in range(20):
        instance, _ = lloc_opt.generate("flip", 8, 40, seed=seed, quadruples=quadruples)
        net = Net.from_rows(8, instance.rows, instance.weights, ordered)
        x = np.random.default_rng(seed).integers(2**40, size=8)
        x = np.sort(x) if ordered else x
        model = BinaryModel(net, widest_pair(net, x), Run())
        values = model.values_at(x)
        clauses = model.agreement() + model.midpoint_transitivity() + model.distance_transitivity()
        assert len(clauses) > len(net)
        assert clauses.slack(values.astype(float)).min() >= 0
        assert (values[model.known != 0] == (model.known[model.known != 0] > 0)).all()


def test_three_items_have_exactly_twelve_states():
    model = BinaryModel(Net(3, np.array([[0, 1, 0, 2]]), np.array([1])), None, Run())
    clauses = model.agreement() + model.midpoint_transitivity() + model.distance_transitivity()
    points = (np.arange(2**9)[:, None] >> np.arange(9) & 1).astype(float)
    assert sum(clauses.slack(point).min() >= 0 for point in points) == 12

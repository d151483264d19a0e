import numpy as np
import pytest
from oracles import awkward_instance, count_violated

import lloc_opt
from lloc_opt.api.finish import final_positions
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run


@pytest.mark.parametrize("seed", range(30))
def test_floats_are_distinct_and_score_what_is_claimed(seed):
    rows, weights = awkward_instance(seed, 7, 3 + seed % 2)
    result = lloc_opt.solve(rows, weights, order=["free", "natural"][seed % 3 == 0])
    assert count_violated(rows, result.positions, weights) == result.violated
    assert len(set(result.positions.values())) == len(result.positions)


def test_the_lower_label_is_at_the_left_end_unless_the_order_is_given():
    rows = [(10, 9, 2), (9, 10, 2), (2, 9, 10)]
    assert list(lloc_opt.solve(rows).positions) == [2, 9, 10]
    assert list(lloc_opt.solve(rows, order=[10, 9, 2]).positions) == [10, 9, 2]


def test_an_answer_that_was_cut_short_is_centred_too():
    instance = lloc_opt.Instance.from_indices("abc", np.array([[1, 0, 2]]))
    best = Incumbent(Net(3, instance.rows, instance.weights))
    best.offer([0, 1, 10**9])
    assert final_positions(instance, [(np.arange(3), best)], None, Run(0)).tolist() == [0, 33, 100]

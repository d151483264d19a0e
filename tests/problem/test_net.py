from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import count_violated

from lloc_opt.problem.evaluate import violated_rows, violated_weight
from lloc_opt.problem.groups import group_of_items
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import break_ties
from lloc_opt.problem.weights import exact_weights
from lloc_opt.runtime.errors import InputError

seeded = settings(derandomize=True, deadline=None, database=None)
item = st.integers(0, 5)
weighted_rows = st.lists(
    st.tuples(st.tuples(item, item, item, item), st.integers(0, 9)), min_size=1, max_size=40
)
placements = st.lists(st.integers(0, 7) | st.integers(-(2**70), 2**70), min_size=6, max_size=6)


@seeded
@given(weighted_rows, placements)
def test_netting_keeps_the_score_of_a_placement_without_ties(data, points):
    rows, weights = map(list, zip(*data, strict=True))
    positions = break_ties(np.array(points, object))
    net = Net.from_rows(6, np.array(rows), np.array(weights))
    netted = net.forced + violated_weight(net.rows, net.weights, positions)
    assert netted == count_violated(rows, positions.tolist(), weights)


@seeded
@given(weighted_rows, placements)
def test_breaking_ties_keeps_every_satisfied_row(data, points):
    rows, points = np.array([row for row, _ in data]), np.array(points, object)
    assert (violated_rows(rows, break_ties(points)) <= violated_rows(rows, points)).all()


@seeded
@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), min_size=1, max_size=20))
def test_groups_are_the_connected_components(edges):
    reach = np.eye(20, dtype=int)
    for a, b in edges:
        reach[a, b] = reach[b, a] = 1
    for _ in range(5):
        reach = (reach @ reach > 0).astype(int)
    assert group_of_items(20, np.array(edges)).tolist() == reach.argmax(axis=1).tolist()


@seeded
@given(st.lists(st.decimals(0, 1000, places=4), min_size=1, max_size=20))
def test_weights_scale_exactly(decimals):
    for values in (decimals, map(str, decimals), np.array(decimals, float)):
        integers, unit = exact_weights(values)
        assert [integer * unit for integer in integers.tolist()] == [Fraction(value) for value in decimals]


def test_floats_mean_what_was_written():
    assert exact_weights([1 / 3, 0.5])[0].tolist() == [2, 3]
    assert exact_weights(np.array([0.1, 0.3], np.float32))[0].tolist() == [1, 3]


@pytest.mark.parametrize("weight", [-1, float("nan"), float("inf"), "heavy", None, [1], "1e999999999"])
def test_a_bad_weight_names_its_row(weight):
    with pytest.raises(InputError, match="row 1: weight"):
        exact_weights([1, weight])

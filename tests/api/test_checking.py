import os
import signal
from itertools import pairwise

import numpy as np
import pytest
from near_fits import sparse_instance
from oracles import awkward_instance, count_violated, z3_optimum

import lloc_opt
from lloc_opt.engines.sat import deciding
from lloc_opt.problem.generate import true_triplets


def assert_right(rows, result, weights=None, order=None):
    if result.status == "satisfiable":
        assert count_violated(rows, result.exact_positions, weights) == 0
        ranked = [result.exact_positions[label] for label in order or [] if label in result.exact_positions]
        assert all(left < right for left, right in pairwise(ranked))
        return
    assert (result.status, result.irreducible, result.stopped_by) == ("conflict", True, None)
    assert not weights or all(weights[row] for row in result.conflict)
    conflict = [rows[row] for row in result.conflict]
    assert z3_optimum(conflict, order=order) > 0
    for dropped in range(len(conflict) if len(conflict) > 1 else 0):
        rest = conflict[:dropped] + conflict[dropped + 1 :]
        assert count_violated(rest, lloc_opt.check(rest, order=order).exact_positions) == 0


@pytest.mark.parametrize("width", [3, 4])
@pytest.mark.parametrize("order", [None, [3, 1, 4, 0, 5, 2, 7, 6]])
def test_awkward_rows_get_a_placement_or_an_irreducible_conflict(width, order):
    statuses = set()
    for seed in range(50):
        rows, weights = awkward_instance(seed, max_items=8, width=width, max_rows=14)
        result = lloc_opt.check(rows, weights, order)
        assert_right(rows, result, weights, order)
        statuses.add(result.status)
    assert statuses == {"satisfiable", "conflict"}


@pytest.mark.parametrize("quadruples", [False, True])
@pytest.mark.parametrize("peel", [False, True])
@pytest.mark.campaign
def test_sparse_noisy_rows(quadruples, peel, monkeypatch):
    monkeypatch.setattr(deciding, "_PEEL_FROM_ITEMS", 0 if peel else 1000)
    statuses = set()
    for seed in range(16):
        rows = lloc_opt.generate("gauss", 10, 5 + 4 * seed, 0.2, seed, quadruples)[0].label_rows()
        result = lloc_opt.check(rows)
        assert_right(rows, result)
        statuses.add(result.status)
    assert statuses == {"satisfiable", "conflict"}


def test_complete_data_needs_no_search(monkeypatch):
    statuses = set()
    for seed in range(60):
        rows = lloc_opt.generate("gauss", 4 + seed % 5, None, [0.01, 0.04, 1][seed % 3], seed)[0].label_rows()
        with monkeypatch.context() as patch:
            patch.delattr(deciding, "_search")
            result = lloc_opt.check(rows)
        assert_right(rows, result)
        statuses.add(result.status)
    assert statuses == {"satisfiable", "conflict"}


@pytest.mark.parametrize(
    "points",
    [[3**i for i in range(60)], [*range(0, 20, 2), *range(20, 31)]],
    ids=["powers of three", "two spacings"],
)
def test_points_that_defeat_a_fixed_margin_or_even_spacing(points):
    rows = np.random.default_rng(0).permutation(len(points))[true_triplets(points)].tolist()
    result = lloc_opt.check(rows)
    assert result.status == "satisfiable"
    assert count_violated(rows, result.exact_positions) == 0


@pytest.mark.parametrize(("num_items", "num_rows"), [(50, 500), (200, 300), (20_000, 15_000), (40, 20_000)])
@pytest.mark.campaign
def test_consistent_rows(num_items, num_rows):
    rows = sparse_instance(num_items, num_rows, 0, seed=1).label_rows()
    assert count_violated(rows, lloc_opt.check(rows).exact_positions) == 0


def test_a_small_conflict_among_very_many_items():
    rows = [*sparse_instance(20_000, 15_000, 0, seed=1).label_rows(), (0, 1, 2), (1, 2, 0), (2, 0, 1)]
    assert lloc_opt.check(rows).conflict == [15_000, 15_001, 15_002]


def test_a_conflict_that_a_sample_of_dense_rows_may_miss():
    rows = list(dict.fromkeys(sparse_instance(40, 20_000, 0, seed=1).label_rows()))
    anchor, near, far = rows[7]
    rows[7] = (anchor, far, near)
    result = lloc_opt.check(rows)
    assert 7 in result.conflict
    assert result.irreducible


def test_rows_of_weight_zero_do_not_count():
    rows = [("a", "b", "c"), ("a", "c", "b"), ("a", "b", "b"), ("a", "b", "c")]
    assert lloc_opt.check(rows).conflict == [2]
    assert lloc_opt.check(rows, [0, 1, 0, 5]).conflict == [1, 3]
    assert lloc_opt.check(rows, [1, 0, 0, 5]).status == "satisfiable"
    assert lloc_opt.check(rows, [0, 0, 0, 0]).status == "satisfiable"


def test_no_time_leaves_it_undecided():
    result = lloc_opt.check(sparse_instance(50, 500, 3, seed=1), time_limit=0)
    assert (result.status, result.stopped_by, result.conflict) == ("undecided", "time_limit", None)


def test_past_the_size_of_the_lp_only_local_search_is_left(monkeypatch):
    monkeypatch.setattr(deciding, "MAX_ITEMS", 3)
    result = lloc_opt.check([(1, 0, 2), (2, 1, 3), (2, 3, 0)], order="natural")
    assert result.status == "satisfiable"
    result = lloc_opt.check([(1, 0, 1, 2), (2, 1, 2, 3), (2, 3, 0, 1)], order="natural")
    assert (result.status, result.stopped_by) == ("undecided", "out_of_reach")


def test_ctrl_c_while_shrinking_keeps_the_conflict(monkeypatch):
    def interrupt_once_a_conflict_is_known(progress):
        if progress.bound:
            os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr("lloc_opt.runtime.run._SECONDS_BETWEEN_REPORTS", 0)
    instance = sparse_instance(50, 500, 3, seed=1)
    result = lloc_opt.check(instance, on_progress=interrupt_once_a_conflict_is_known)
    assert (result.status, result.irreducible, result.stopped_by) == ("conflict", False, "interrupt")
    assert "fewer may do" in str(result)
    assert lloc_opt.check(instance.select(result.conflict)).status == "conflict"

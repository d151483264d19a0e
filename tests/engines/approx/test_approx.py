from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import awkward_instance, count_violated, z3_optimum

from lloc_opt import Approx, Cells, InputError, Instance, generate, score, solve
from lloc_opt.engines.approx import pivots
from lloc_opt.engines.approx.steps import equal_buckets, extension, retraction, spread, tournament
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run


def net_of(instance):
    return Net.from_rows(instance.num_items, instance.rows, instance.weights)


def test_the_tournament_of_the_leftmost_item_points_right():
    instance, planted = generate("flip", 9, noise=0)
    arcs = tournament(net_of(instance), int(planted.argmin()))
    assert len(arcs.weights) == 8 * 7 / 2
    assert (planted[arcs.tails] < planted[arcs.heads]).all()


def test_items_need_not_divide_evenly():
    order = np.array([6, 2, 0, 5, 1, 4, 3])
    assert equal_buckets(order, 3)[order].tolist() == [0, 0, 0, 1, 1, 2, 2]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.integers(0, 10**6))
def test_a_retraction_costs_what_its_extension_does(seed):
    net = net_of(Instance.from_rows(*awkward_instance(seed, 10, max_rows=80)))
    buckets = min(4, net.num_items)
    bucket_of = equal_buckets(np.random.default_rng(seed).permutation(net.num_items), buckets)
    small = retraction(net, bucket_of)
    for points in permutations([0, 1, 4, 6][:buckets]):
        whole = count_violated(
            net.rows.tolist(), extension(bucket_of, np.array(points)), net.weights.tolist()
        )
        assert whole == small.forced + count_violated(small.rows.tolist(), points, small.weights.tolist())


def test_spreading_keeps_the_order_and_centres_each_bucket():
    order = np.array([4, 0, 8, 2, 6, 1, 7, 3, 5])
    x = spread(order, np.array([0, 1, 4]))[order]
    assert (np.diff(x) > 0).all()
    assert x[1::3].tolist() == [0, 0.25, 1]


@pytest.mark.parametrize("seed", range(4))
def test_cut_offs_lose_nothing_against_solving_every_pivot_in_full(seed):
    net = net_of(generate("gauss", 9, noise=0.4, seed=seed)[0])
    retractions = [pivots._candidate(net, pivot, 5, Run()).retracted for pivot in range(9)]
    least = min(
        small.forced + z3_optimum(small.rows.tolist(), small.weights.tolist()) for small in retractions
    )
    for solver in Approx().solver, Cells():
        found = pivots.try_pivots(net, 5, solver, Run()).best
        assert found.violated == least == count_violated(net.rows.tolist(), found.positions)


@pytest.mark.parametrize("order", ["free", "natural"])
@pytest.mark.parametrize("buckets", [2, 4, 6])
def test_answers_and_bounds_bracket_the_optimum(buckets, order):
    for seed in range(15):
        rows, weights = awkward_instance(seed, 6, max_rows=20)
        result = solve(rows, weights, engine=Approx(buckets, polish=seed % 2 == 0), order=order)
        optimum = z3_optimum(rows, weights, range(6) if order == "natural" else None)
        assert result.lower_bound <= optimum <= result.violated
        assert count_violated(rows, result.exact_positions, weights) == result.violated
        assert buckets < 6 or result.status == "optimal"


def test_the_published_output_has_whole_buckets_on_one_point_and_counts_their_ties():
    instance, _ = generate("flip", 22, noise=0.05)
    rows = instance.rows.tolist()
    rows += [row[2:] + row[:2] for row in rows[:300]]
    placed = [Approx(count).place_buckets(Instance.from_rows(rows)) for count in (3, 5, 10)]
    for one in placed:
        assert len(set(one.positions.values())) == one.buckets
        assert one.violated == count_violated(rows, one.positions)
        assert one.complete
    assert placed[0].violated > placed[1].violated > placed[2].violated


@pytest.mark.parametrize("rows", [[("a", "a", "a")], [("a", "b", "c"), ("a", "c", "b")], [("a", "a", "b")]])
def test_buckets_can_be_placed_when_no_row_is_left_to_decide(rows):
    placed = Approx().place_buckets(Instance.from_rows(rows))
    assert placed.violated == z3_optimum(rows)


@pytest.mark.parametrize(("items", "rows"), [(31, None), (200, 4000)])
def test_the_default_beats_the_planted_placement_and_reports_the_published_output(items, rows):
    instance, planted = generate("flip", items, rows)
    result = solve(instance, engine="approx")
    assert result.violated <= score(instance, dict(enumerate(planted)))
    assert any("buckets, each on one point" in note for note in result.notes)


def test_the_answer_does_not_depend_on_the_threads():
    instance, _ = generate("gauss", 18, noise=0.3)
    one, two = (solve(instance, engine=Approx(7), threads=count) for count in (1, 2))
    assert one.exact_positions == two.exact_positions


def test_with_no_time_there_is_still_a_placement():
    instance, _ = generate("flip", 20)
    placed = Approx().place_buckets(instance, time_limit=0)
    assert not placed.complete
    assert placed.violated == score(instance, placed.positions)


@pytest.mark.parametrize("buckets", [0, 1, 65, 2.5, "8"])
def test_a_bad_number_of_buckets_is_refused(buckets):
    with pytest.raises(InputError, match="from 2 to 64"):
        Approx(buckets)


def test_quadruples_and_buckets_beyond_the_solver_are_refused():
    with pytest.raises(InputError, match="triplets only"):
        solve(generate("flip", 6, quadruples=True)[0], engine="approx")
    with pytest.raises(InputError, match="cells cannot place 8 buckets"):
        solve(generate("flip", 10)[0], engine=Approx(8, solver=Cells()))

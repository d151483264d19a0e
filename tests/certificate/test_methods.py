"""The checker accepts what each method records, wherever it is stopped."""

import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from oracles import SHARED_DATA, awkward_instance, needs_public_data, z3_optimum

import lloc_opt
from lloc_opt import Milp, generate, solve, verify
from lloc_opt.engines.sat import recording
from lloc_opt.engines.search.all_orders.branching import OrderFirst


def assert_certified(data, file, weights=None, **options):
    result = solve(data, weights, certificate=file.path, threads=2, time_limit=20, **options)
    verdict = verify(data, file.path, weights)
    assert verdict, verdict.reason
    assert verdict.violated == result.violated
    assert verdict.kind == ("optimum" if result.status == "optimal" else "bound")
    assert verdict.value == (result.violated if result.status == "optimal" else result.lower_bound)
    return verdict


def covers(file):
    return [record["cover"] for record in file.records() if "cover" in record]


@pytest.mark.parametrize(
    ("method", "width", "order"),
    [
        ("orders", 4, None),
        ("tree", 3, None),
        ("cores", 3, None),
        ("cores", 4, None),
        ("cores", 3, "natural"),
        ("cores", 4, "natural"),
    ],
)
def test_each_method_alone_certifies_the_true_optimum(method, width, order, alone, file):
    for seed in range(15):
        rows, weights = awkward_instance(seed, width=width, max_rows=20)
        verdict = assert_certified(rows, file, weights, engine=alone(method), order=order)
        assert (verdict.kind, verdict.value) == (
            "optimum",
            z3_optimum(rows, weights, order and list(range(6))),
        )


@pytest.mark.parametrize(
    ("method", "size", "order", "cover"),
    [
        ("orders", (13, None, 0.2), None, "merge"),
        ("orders", (8, 150, 0.3, 0, True), None, "ends"),
        ("orders", (17, None, 0.8), "natural", "order"),
        ("tree", (11, 150, 0.4), None, "statements"),
        ("cycles", (60, 1500, 0.2), None, "cycles"),
        ("cycles", (20, 1500, 0.2, 0, True), None, "cycles"),
        ("cycles", (20, 900, 0.5, 0, True), "natural", "cycles"),
        ("cores", (14, 90, 0.15), None, "statements"),
    ],
)
@pytest.mark.campaign
def test_a_run_that_is_cut_short_certifies_its_whole_bound(method, size, order, cover, alone, file):
    instance, bounds = generate("gauss", *size)[0], set()
    for steps in (0, 1, 2, 3, 5, 8, 13, 21, 34, 55):
        verdict = assert_certified(instance, file, engine=alone(method, steps, warm_start=True), order=order)
        assert covers(file) in ([], [cover])
        bounds.add((verdict.kind, bool(covers(file))))
    assert ("bound", True) in bounds


def test_a_tree_over_all_orders_has_branches_farkas_cuts_and_five_item_cuts(alone, file, monkeypatch):
    monkeypatch.setattr(OrderFirst, "should_split", lambda _, lp, bounds, *rest: len(bounds) > 16)
    assert (
        assert_certified(generate("flip", 9, 200, 0.35, 1)[0], file, engine=alone("tree")).kind == "optimum"
    )
    _, _, tree, *nodes = file.records()
    assert {"branch", "lemmas"} <= {name for node in nodes for name in node if node[name]}
    assert any(4 in inequality["terms"][5::6] for inequality in tree["inequalities"])


def test_steps_may_come_in_many_records(alone, file, monkeypatch):
    monkeypatch.setattr(recording, "_BYTES_PER_RECORD", 0)
    assert (
        assert_certified(generate("flip", 12, 80, 0.15, 1)[0], file, engine=alone("cores")).kind == "optimum"
    )
    assert file.records()[2]["steps"] > 1


@pytest.mark.parametrize("width", [3, 4])
@pytest.mark.parametrize("order", [None, "natural"])
@pytest.mark.campaign
def test_margins(width, order, file, monkeypatch):
    for seed, margin in enumerate([1e-6, 0.03, 0.1, Fraction(1, 7), 0.2, 0.25, Fraction(1, 3), 0.5, 1] * 3):
        if seed == 9:
            monkeypatch.setattr("lloc_opt.engines.anneal.annealing.anneal", lambda *_: None)
        rows, weights = awkward_instance(seed, max_items=7, width=width, max_rows=20)
        verdict = assert_certified(rows, file, weights, engine=Milp(margin=margin), order=order)
        assert (verdict.kind, verdict.margin) == ("optimum", Fraction(str(margin)))
        assert "with margin" in str(verdict)


def test_a_bound_without_the_margin_serves_under_it(file, monkeypatch):
    monkeypatch.setattr("lloc_opt.engines.margin.methods._MOST_ITEMS_FOR_A_COLD_START", 0)
    for seed in range(10):
        rows, weights = awkward_instance(seed)
        assert_certified(rows, file, weights, engine=Milp(margin=1e-6), order="natural" if seed % 2 else None)


@pytest.mark.parametrize("engine", ["auto", "maxsat", Milp(margin=0.1)])
def test_weights_that_are_rounded(engine, file):
    for seed in range(8):
        rows, _ = awkward_instance(seed, width=3 + seed % 2, max_rows=12)
        rng = random.Random(seed)
        assert assert_certified(rows, file, [rng.random() for _ in rows], engine=engine).kind == "optimum"


def test_a_bound_for_rounded_weights(alone, file):
    instance = generate("gauss", 11, 150, 0.4)[0]
    weights = np.random.default_rng(0).random(len(instance))
    verdict = assert_certified(instance, file, weights, engine=alone("tree", 6))
    assert (verdict.kind, verdict.value > 0) == ("bound", True)


def test_stretches_of_a_known_order_are_sections_of_their_own(file):
    part = generate("flip", 6, 40, 0.3, seed=3)[0].label_rows()
    rows = [tuple(6 * block + item for item in row) for block in range(100) for row in part]
    assert assert_certified(rows, file, order="natural").kind == "optimum"
    assert covers(file) == ["order"] * 100


@pytest.mark.campaign
def test_more_items_than_a_table_of_all_sets_could_take(alone, file):
    instance = generate("flip", 40, noise=0.01, seed=1)[0]
    assert assert_certified(instance, file, engine=alone("orders", warm_start=True)).kind == "optimum"
    assert covers(file) == ["merge"]


def test_sparse_data_with_a_few_wrong_answers(file):
    instance = generate("flip", 40, 400, 0, seed=1)[0]
    rows = instance.rows.copy()
    rows[:3] = rows[:3, [2, 3, 0, 1]]
    verdict = assert_certified(replace(instance, rows=rows), file)
    assert (verdict.kind, covers(file)) == ("optimum", ["statements"])


def test_one_wrong_answer_among_more_than_cores_or_listing_take(file, monkeypatch):
    monkeypatch.setattr("lloc_opt.engines.sat.cores.MAX_ROWS", 0)
    monkeypatch.setattr("lloc_opt.engines.search.limits.MAX_FREE_ITEMS", 0)
    instance = generate("flip", 9, noise=0, seed=1)[0]
    rows = instance.rows.copy()
    rows[0] = rows[0, [2, 3, 0, 1]]
    assert assert_certified(replace(instance, rows=rows), file).value == 1
    assert len(file.records()[1]["items"]) < 9


@needs_public_data
@pytest.mark.campaign
def test_the_public_quadruples_in_free_order(file):
    for path in (paths := sorted((SHARED_DATA / "quadruples").iterdir())):
        assert assert_certified(lloc_opt.read(path), file).kind == "optimum"
    assert len(paths) == 14

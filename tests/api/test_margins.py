import random
from fractions import Fraction

import pytest
import z3
from oracles import as_quadruple, awkward_instance, count_violated

from lloc_opt import Milp, check, generate, score, solve


def z3_optimum_with_margin(rows, weights, margin, ordered):
    x = {label: z3.FreshReal() for label in sorted({label for row in rows for label in row})}
    optimiser = z3.Optimize()
    optimiser.add([z3.And(value >= 0, value <= 1) for value in x.values()])
    if ordered:
        optimiser.add([x[a] <= x[b] for a in x for b in x if a < b])
    holds = []
    for row, weight in zip(rows, weights, strict=True):
        a, b, c, d = (x[label] for label in as_quadruple(row))
        holds.append(z3.Abs(a - b) + z3.RealVal(str(Fraction(str(margin)))) <= z3.Abs(c - d))
        optimiser.add_soft(holds[-1], str(Fraction(weight)))
    assert optimiser.check() == z3.sat
    return sum(w for held, w in zip(holds, weights, strict=True) if not optimiser.model().eval(held, True))


def count_with_margin(rows, weights, positions, margin):
    least = Fraction(str(margin)) * (max(positions.values()) - min(positions.values())) or 1
    ends = [[positions[label] for label in as_quadruple(row)] for row in rows]
    return sum(w for (a, b, c, d), w in zip(ends, weights, strict=True) if abs(c - d) - abs(a - b) < least)


MARGINS = [1e-6, 0.001, 0.03, 0.05, 0.1, 0.125, Fraction(1, 7), 0.2, 0.25, 0.3, Fraction(1, 3), 0.5, 1]


@pytest.fixture
def poor_incumbent(monkeypatch):
    """A good incumbent would hide an unsound bound."""
    monkeypatch.setattr("lloc_opt.engines.anneal.annealing.anneal", lambda *_: None)


def assert_agrees_with_z3(rows, weights, margin, ordered, **options):
    result = solve(rows, weights, Milp(margin=margin, **options), range(30) if ordered else None)
    optimum = z3_optimum_with_margin(rows, weights, margin, ordered)
    assert (result.status, result.violated, result.lower_bound) == ("optimal", optimum, optimum), margin
    assert optimum == count_with_margin(rows, weights, result.exact_positions, margin)
    if ordered:
        placed = [position for _, position in sorted(result.exact_positions.items())]
        assert placed == sorted(placed)
    return result


@pytest.mark.parametrize("width", [3, 4])
@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.campaign
def test_agrees_with_z3_from_a_poor_incumbent(poor_incumbent, width, ordered):
    for seed, margin in enumerate(MARGINS * 2):
        rows, weights = awkward_instance(seed, max_items=8 if seed % 2 else 5, width=width, max_rows=15)
        assert_agrees_with_z3(rows, weights, margin, ordered)


@pytest.mark.parametrize(("size", "margin"), [(6, 0.5), (6, 0.2), (7, 0.1), (8, 1e-6)])
@pytest.mark.campaign
def test_agrees_with_z3_on_all_triplets(poor_incumbent, size, margin):
    rows = generate("gauss", size, seed=size)[0].label_rows()
    assert_agrees_with_z3(rows, [1] * len(rows), margin, False)


@pytest.mark.parametrize("formulation", ["textbook", "strengthened"])
@pytest.mark.parametrize(("width", "ordered"), [(3, False), (3, True), (4, False), (4, True)])
def test_the_result_keeps_the_claim_of_a_big_m_solver(poor_incumbent, formulation, width, ordered):
    for seed, margin in enumerate([0.01, 0.25, Fraction(1, 3), 1]):
        rows, weights = awkward_instance(seed, max_items=5, width=width, max_rows=10)
        rows, weights = [*rows, (0, 1, 1), (2, 1, 0), (2, 0, 1)], [w / 4 for w in [*weights, 3, 1, 1]]
        result = assert_agrees_with_z3(rows, weights, margin, ordered, formulation=formulation)
        claim = result.solver_claim
        assert claim[:4] == ("highs", formulation, float(margin), "optimal")
        assert (claim.value, claim.bound) == pytest.approx((result.violated,) * 2, abs=0.01)
        assert result.to_json()["solver_claim"]["seconds"] == claim.seconds > 0


def test_is_exact_with_weights_twelve_digits_apart(poor_incumbent):
    for seed in range(6):
        rows, _ = awkward_instance(seed, max_rows=20)
        weights = [10**12 + row if row % 3 else 1 + row for row in range(len(rows))]
        assert_agrees_with_z3(rows, weights, 0.2, False)


@pytest.mark.parametrize(("num_gaps", "ordered"), [(3, True), (5, False), (10, True), (55, True)])
def test_a_hair_decides(poor_incumbent, num_gaps, ordered):
    # Each gap exceeds the sum of those before it by the margin.
    rows = [(0, 0, 1), *((k, 0, k + 1) for k in range(1, num_gaps))]
    rows += [(0, k, k + 1) for k in range(1, num_gaps)] + [(num_gaps, k + 1, k) for k in range(num_gaps)]
    widest, order = Fraction(1, 2**num_gaps - 1), range(num_gaps + 1) if ordered else None
    fits = solve(rows, engine=Milp(margin=widest), order=order)
    assert (fits.violated, fits.placement_margin) == (0, widest)
    fails = solve(rows, engine=Milp(margin=widest + Fraction(1, 10**40)), order=order)
    assert (fails.status, fails.violated) == ("optimal", 1)


def test_threads_do_not_change_the_answer():
    instance, _ = generate("gauss", 12, seed=3)
    one, two = (solve(instance, engine=Milp(margin=0.01), threads=threads) for threads in (1, 2))
    assert (one.status, one.exact_positions) == ("optimal", two.exact_positions)


def test_past_the_reach_of_orders_the_bound_is_the_one_without_a_margin():
    instance, _ = generate("flip", 70, 700, noise=0)
    rows = [*instance.label_rows(), (0, 1, 2), (0, 2, 1)]
    result = solve(rows, engine=Milp(margin=0.05), time_limit=1.5)
    assert (result.status, result.lower_bound) == ("feasible", 1)
    assert result.violated == count_with_margin(rows, [1] * 702, result.exact_positions, 0.05) < 150


def test_the_result_says_that_the_question_differs():
    result = solve([("b", "a", "c"), ("c", "b", "a"), ("a", "b", "c")], engine=Milp(margin=0.4))
    assert str(result) == "Proved optimal with margin 0.4: 1 of 3 violated."
    assert (result.to_json()["margin"], result.solver_claim) == (0.4, None)


def test_a_margin_with_no_room_to_spare_holds_exactly():
    rows = [("b", "a", "c"), ("c", "b", "a"), ("a", "b", "c")]
    result = solve(rows, engine=Milp(margin=Fraction(1, 3)), order=["a", "b", "c"])
    assert (result.status, result.violated, result.exact_positions) == (
        "optimal",
        0,
        {"a": 0, "b": 1, "c": 3},
    )


def test_opposing_votes_may_both_fail():
    # The heavy rows put b at 0 and both a and c at 1.
    rows = [("a", "a", "b"), ("c", "c", "b"), ("b", "a", "c"), ("b", "c", "a")]
    assert solve(rows, [9, 9, 1, 1], engine=Milp(margin=1)).violated == 2


def test_unconnected_groups_each_have_the_whole_interval():
    assert solve([("a", "b", "c"), ("x", "y", "z")], engine=Milp(margin=0.9)).violated == 0


@pytest.mark.parametrize(("rows", "violated"), [([("a", "b", "b")], 1), ([("a", "a", "b")], 0)])
def test_degenerate_rows_alone(rows, violated):
    result = solve(rows, engine=Milp(margin=0.5))
    assert (result.status, result.violated) == ("optimal", violated)


def satisfied_by_some_points(seed, width):
    rng = random.Random(seed)
    points = [rng.random() for _ in range(rng.randint(4, 6))]
    rows = [rng.choices(range(len(points)), k=width) for _ in range(rng.randint(8, 20))]
    return [row for row in rows if not count_violated([row], points)], sorted(
        range(len(points)), key=points.__getitem__
    )


@pytest.mark.parametrize("width", [3, 4])
@pytest.mark.parametrize("ordered", [False, True])
def test_check_finds_the_widest_margin_over_all_orders(width, ordered):
    for seed in range(1, 9):
        rows, order = satisfied_by_some_points(seed, width)
        rows = [[order.index(item) for item in row] for row in rows]
        rows += [] if ordered or seed % 2 else [[10, 11, 12], [11, 12, 10]]
        result = check(rows, order="natural" if ordered else "free", widest_margin=True)
        assert result.widest_margin_proved
        for extra, violated in ((0, False), (Fraction(1, 10**9), True)):
            optimum = z3_optimum_with_margin(rows, [1] * len(rows), result.widest_margin + extra, ordered)
            assert bool(optimum) == violated, seed


def test_check_says_where_a_wider_margin_may_exist():
    rows = [(k, k + 1, k + 2) for k in range(70)]
    result = check(rows, widest_margin=True)
    assert result.widest_margin > 0
    assert not result.widest_margin_proved
    assert check(rows).widest_margin is None


def test_the_margin_of_a_placement_can_be_given_back_from_json():
    for seed in range(10):
        rows, weights = awkward_instance(seed)
        result = solve(rows, weights)
        if margin := result.placement_margin:
            for given in (margin, result.to_json()["placement_margin"]):
                assert count_with_margin(rows, weights, result.exact_positions, given) == result.violated
            wider = margin + Fraction(1, 10**40)
            assert count_with_margin(rows, weights, result.exact_positions, wider) > result.violated


def test_score_counts_under_a_margin():
    for seed, margin in enumerate(MARGINS):
        rows, weights = awkward_instance(seed, width=3 + seed % 2)
        positions = {item: Fraction(random.Random(seed + item).randrange(7), 7) - 3 for item in range(6)}
        used = {item: positions[item] for row in rows for item in row}
        assert score(rows, positions, weights, margin) == count_with_margin(rows, weights, used, margin)

from itertools import permutations

import numpy as np
import pytest
import z3
from oracles import as_quadruple, awkward_instance, count_violated
from scipy.optimize import linprog

import lloc_opt
from lloc_opt.analysis.violations import optima
from lloc_opt.analysis.violations.optima import ranges


def every_cell(rows, order):
    """Each cell of the whole arrangement in this order, as its walls and one of its points, all by rank."""
    rank, unit = {label: place for place, label in enumerate(order)}, np.eye(len(order), dtype=int)

    def distance(first, second):
        return (unit[rank[first]] - unit[rank[second]]) * np.sign(rank[first] - rank[second])

    planes = {tuple(distance(c, d) - distance(a, b)) for a, b, c, d in map(as_quadruple, rows)}
    cells = [(np.diff(unit, axis=0), 3.0 ** np.arange(len(order)))]
    for plane in map(np.array, sorted(planes)):
        signs = np.cumsum(plane[::-1])
        if signs.min() < 0 < signs.max():  # Otherwise the order settles it.
            sides = [np.vstack([walls, side * plane]) for walls, _ in cells for side in (1, -1)]
            found = [(w, linprog(0 * plane, A_ub=-w, b_ub=-np.ones(len(w))).x) for w in sides]
            cells = [(walls, point) for walls, point in found if point is not None]
    return cells


def spans_of(walls):
    size = walls.shape[1]
    bounds = [(0, 0), *[(0, 1)] * (size - 2), (1, 1)]

    def extreme(item, side):
        return linprog(side * np.eye(size)[item], A_ub=-walls, b_ub=np.zeros(len(walls)), bounds=bounds).x[
            item
        ]

    return np.array([[extreme(item, side) for side in (1, -1)] for item in range(size)])


@pytest.mark.parametrize("seed", range(16))
def test_orders_and_ranges_agree_with_a_visit_to_every_cell(seed):
    rows, weights = awkward_instance(seed, 5, 3 + seed % 2, 14)
    order = "natural" if seed % 5 == 4 else "free"
    found = ranges(rows, weights, order=order)
    labels, least = list(found.result.positions), lloc_opt.solve(rows, weights, "cells", order).violated
    assert found.result.violated == least
    assert found.all_orders
    assert found.all_placements
    optimal_orders, spans = set(), {label: [] for label in labels}
    for tried in [tuple(labels)] if order == "natural" else permutations(labels):
        if tried.index(labels[0]) > tried.index(labels[-1]):
            continue
        # The engine that visits cells says which orders are worth the slow visit below.
        if lloc_opt.solve(rows, weights, "cells", tried).violated > least:
            continue
        optimal_orders.add(tried)
        for walls, point in every_cell(rows, tried):
            if count_violated(rows, dict(zip(tried, point, strict=True)), weights) == least:
                for label, span in zip(tried, spans_of(walls), strict=True):
                    spans[label] += list(span)
    assert sorted(found.orders) == sorted(optimal_orders)
    assert found.order_is_unique == (len(optimal_orders) == 1)
    for label in labels:
        assert found.overall[label] == pytest.approx((min(spans[label]), max(spans[label])), abs=1e-6)
        low, high = found.in_cell[label]
        assert (
            found.overall[label][0] <= low <= found.result.positions[label] <= high <= found.overall[label][1]
        )


@pytest.mark.parametrize("seed", range(4))
def test_z3_reaches_each_range_and_no_optimum_past_it(seed):
    instance, points = lloc_opt.generate("gauss", 7, 40, 0.2, seed)
    order = np.argsort(points).tolist()
    found = ranges(instance, order=order)
    x, solver = [z3.FreshReal() for _ in order], z3.Solver()
    solver.add(x[order[0]] == 0, x[order[-1]] == 1, *(x[order[k]] < x[order[k + 1]] for k in range(6)))
    fails = [z3.Abs(x[a] - x[b]) >= z3.Abs(x[c] - x[d]) for a, b, c, d in instance.rows.tolist()]
    solver.add(z3.AtMost(*fails, found.result.violated))
    for item, (low, high) in found.overall.items():
        assert solver.check(z3.Or(x[item] < low - 1e-6, x[item] > high + 1e-6)) == z3.unsat
        assert solver.check(x[item] < low + 1e-6) == solver.check(x[item] > high - 1e-6) == z3.sat


def test_the_range_in_a_cell_is_narrower_than_over_tied_optima():
    # Either gap may be the longest but one; a placement satisfies two of these three.
    rows = [("a", "b", "b", "c"), ("b", "c", "c", "d"), ("c", "d", "a", "b")]
    found = ranges(rows, order="natural")
    assert found.overall["b"] == pytest.approx((0, 1), abs=1e-6)
    assert found.overall["c"] == pytest.approx((0, 1), abs=1e-6)
    assert min(high - low for low, high in (found.in_cell["b"], found.in_cell["c"])) < 0.6


def test_a_cap_on_orders_or_cells_is_reported(monkeypatch):
    rows = [("a", "b", "c"), ("d", "e", "c")]
    found = ranges(rows, max_orders=3)
    assert (len(found.orders), found.all_orders, found.all_placements) == (3, False, False)
    assert found.order_is_unique is False
    assert "more than 3 optimal orders" in found.notes[0]
    monkeypatch.setattr(optima, "MAX_CELLS", 2)
    found = ranges(rows)
    assert (found.all_orders, found.all_placements) == (True, False)
    assert "may be wider" in found.notes[0]


def test_nothing_is_claimed_without_time_or_beyond_reach():
    found = ranges(lloc_opt.generate("flip", 12)[0], time_limit=0)
    assert (found.in_cell, found.overall, found.order_is_unique) == (None, None, None)
    found = ranges([(k + 1, k, k + 3) for k in range(70)])
    assert found.result.status == "optimal"
    assert (found.order_is_unique, found.all_placements) == (None, False)
    assert "too large" in found.notes[0]


def test_the_first_order_lp_lists_the_same_optima_as_the_simplex(monkeypatch):
    instance, points = lloc_opt.generate("gauss", 14, noise=0.05)
    found = []
    for spread in (10**9, 0):
        monkeypatch.setattr("lloc_opt.engines.search.one_order.WIDEST_SPREAD", spread)
        found.append(ranges(instance, order=np.argsort(points).tolist()))
    assert [one.all_placements for one in found] == [True, True]
    np.testing.assert_allclose(*([one.overall[item] for item in range(14)] for one in found), atol=1e-6)

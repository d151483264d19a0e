"""The tree over all orders: each family of cuts against every cell, and the whole against other engines."""

from functools import cache
from itertools import combinations, permutations, product

import numpy as np
import pytest
from oracles import awkward_instance, z3_optimum

import lloc_opt
from lloc_opt.cutting.rows import truth_of
from lloc_opt.engines.scheduler import take_turns
from lloc_opt.engines.search.all_orders import branching, separator
from lloc_opt.engines.search.all_orders.geometry import Geometry
from lloc_opt.engines.search.all_orders.inequalities import BASIC, DEEP
from lloc_opt.engines.search.all_orders.local_cuts import LocalCuts, patterns_for
from lloc_opt.engines.search.all_orders.method import TreeOverAllOrders
from lloc_opt.engines.search.all_orders.variables import Variables
from lloc_opt.geometry.farkas import Ray, find_point
from lloc_opt.geometry.forms import chain
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import break_ties
from lloc_opt.runtime.run import Run


@cache
def every_cell(size):
    """One placement for each order and each way in which its middle items can be nearer to one side."""
    triples, points = list(combinations(range(size), 3)), []
    for signs in product([False, True], repeat=len(triples)):
        forms = [
            (a, c, b, b) if sign else (b, b, a, c) for (a, b, c), sign in zip(triples, signs, strict=True)
        ]
        found = find_point(np.concatenate([chain(np.arange(size)), forms]), size, Run())
        if not isinstance(found, Ray):
            points.append(break_ties(found))
    return np.array([point[list(order)] for point in points for order in permutations(range(size))])


def worth(term, x):
    first, second, last = (x[:, term.roles[place]] for place in (0, 1, -1))
    is_between = (np.minimum(second, last) < first) & (first < np.maximum(second, last))
    is_nearer = abs(first - second) < abs(first - last)
    return {"nearer": is_nearer, "left": first < second, "between": is_between, "outside": ~is_between}[
        term.kind
    ]


def net_of(instance):
    return Net.from_rows(instance.num_items, instance.rows, instance.weights)


def alone(net, threads=1):
    """From the incumbent that the numbering happens to give."""
    best = Incumbent(net)
    list(take_turns([TreeOverAllOrders(best, Run(threads=threads))], best, Run()))
    return best


def test_the_cells_of_five_items_are_as_many_as_is_known():
    assert len(every_cell(5)) == 120 * 58


@pytest.mark.parametrize("inequality", BASIC + DEEP, ids=range(len(BASIC + DEEP)))
def test_each_right_side_is_the_least_value_over_all_cells(inequality):
    cells = every_cell(inequality.size)
    assert sum(term.coefficient * worth(term, cells) for term in inequality.terms).min() == inequality.side
    # A row may name each variable only once.
    names = [(t.kind == "nearer", t.kind == "left", t.roles[0], frozenset(t.roles)) for t in inequality.terms]
    assert len(set(names)) == len(names)


@pytest.mark.parametrize("num_items", [5, 7, 35])
@pytest.mark.campaign
def test_every_cut_is_violated_by_its_point_and_by_no_placement(num_items):
    rng = np.random.default_rng(num_items)
    net = net_of(lloc_opt.generate("gauss", num_items, 40 * num_items, seed=1)[0])
    variables = Variables(net)
    local, geometry = LocalCuts(variables, patterns_for(variables), rng), Geometry(net, variables, Run(), 0)
    placements = every_cell(5)[::7] if num_items == 5 else rng.integers(2**40, size=(40, num_items))
    points = [variables.values_at(x) for x in placements]
    assert not any(len(local.violated(point, 1e12, 1e7)) for point in points[:40])
    lengths, num_rays = set(), 0
    for point in points[:6]:
        is_answer = np.arange(len(point)) < variables.first_left // 2
        flipped = np.where(is_answer & (rng.random(len(point)) < 0.3), 1 - point, point)
        values = 0.97 * flipped + 0.03 * rng.random(len(point))
        held = geometry.held(values)
        rays = geometry.cuts(held, 50, 10**6)
        cuts = local.violated(values, 1e6, 1e7) + rays
        assert cuts.slack(values).max() < 0
        blurred = 0.7 * flipped + 0.3 * rng.random(len(point))
        deep = local.violated(blurred, 0, 1e7)
        assert deep.slack(blurred).max() < 0
        cuts += deep + geometry.placement(held, 3)[1]
        assert min(cuts.slack(other).min() for other in points) >= 0
        lengths, num_rays = lengths | set(np.diff(cuts.starts).tolist()), num_rays + len(rays)
    assert num_rays
    assert max(lengths) > 10


def test_no_violated_inequality_is_overlooked():
    variables = Variables(net_of(lloc_opt.generate("flip", 5)[0]))
    tables = {"nearer": variables.nearer, "between": variables.between, "outside": -variables.between}
    rng, hits = np.random.default_rng(0), 0
    for _ in range(8):
        values = rng.integers(1, 10, len(variables.costs)) / 10
        truth = truth_of(values)
        cuts = LocalCuts(variables, patterns_for(variables), rng).violated(values, 1e12, 1e12)
        found = {
            (int(side), round(slack, 6)) for side, slack in zip(cuts.sides, cuts.slack(values), strict=True)
        }
        for inequality in DEEP:
            items = np.array(list(permutations(range(5), inequality.size)))
            sums = sum(t.coefficient * truth[tables[t.kind][*items[:, t.roles].T]] for t in inequality.terms)
            if (slack := round(sums.min() - inequality.side, 6)) < -0.3:
                hits += 1
                assert (inequality.side, slack) in found
    assert hits > 50


def test_agrees_with_cells_from_a_poor_incumbent():
    for seed in range(60):
        net = net_of(Instance.from_rows(*awkward_instance(seed)))
        best, oracle = alone(net), Incumbent(net)
        lloc_opt.Cells().solve(oracle, Run())
        assert best.lower_bound == best.violated == oracle.violated


@pytest.mark.campaign
def test_agrees_with_z3_where_it_has_to_branch(monkeypatch):
    monkeypatch.setattr(branching, "_LEAST_ROOT_ROUNDS", 1)
    monkeypatch.setattr(branching, "_ROOT_STALL", 100)
    monkeypatch.setattr(branching, "_MAX_ROUNDS", 2)
    monkeypatch.setattr(separator, "polish", lambda best, positions, _: best.offer(positions))
    for seed in range(6):
        net = net_of(lloc_opt.generate("gauss", 8, 50, noise=0.5, seed=seed)[0])
        best = alone(net)
        assert best.lower_bound == best.violated == z3_optimum(net.rows.tolist(), net.weights.tolist())


def test_the_answer_does_not_depend_on_the_threads():
    instance = lloc_opt.generate("gauss", 11, noise=0.6, seed=3)[0]
    one, two = alone(net_of(instance), 1), alone(net_of(instance), 2)
    assert one.positions.tolist() == two.positions.tolist()
    assert one.lower_bound == one.violated == lloc_opt.solve(instance).violated

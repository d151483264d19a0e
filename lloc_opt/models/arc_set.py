"""Minimum feedback arc set as a plain Pyomo model."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import combinations
from math import comb
from typing import Any

import pyomo.environ as pyo

from lloc_opt.arc_set.inputs import Layout, as_graph
from lloc_opt.problem.limits import require_at_most
from lloc_opt.problem.result import plain_number

# Pyomo takes about a kilobyte for a row.
_MAX_TRIANGLES = 1_000_000


def arc_set_model(graph: Any, layout: Layout | None = None) -> pyo.ConcreteModel:
    """The linear ordering model, for a graph as `feedback_arc_set` takes it.

    `before[i, j]`, for i < j, is 1 where the node `labels[i]` comes before the node `labels[j]`. One ranged
    row for each three nodes forbids both of their cycles.

    >>> model = arc_set_model([("a", "b", 3), ("b", "c", 2), ("c", "a", 1)])
    >>> _ = pyo.SolverFactory("highs").solve(model)
    >>> round(model.backward_weight()), order_in(model)
    (1, ['a', 'b', 'c'])
    """
    given = as_graph(graph, layout)
    nodes = range(given.num_nodes)
    require_at_most(comb(len(nodes), 3), _MAX_TRIANGLES, "triangles of nodes")
    constant, slopes = 0, defaultdict[tuple[int, int], int](int)
    amounts, unit = given.as_given
    for tail, head, weight in zip(given.tails.tolist(), given.heads.tolist(), amounts.tolist(), strict=True):
        constant += weight * (tail <= head)
        if tail != head:
            slopes[min(tail, head), max(tail, head)] += -weight if tail < head else weight
    model = pyo.ConcreteModel("feedback_arc_set")
    model.labels = given.labels
    model.pairs = pyo.Set(initialize=list(combinations(nodes, 2)), dimen=2)
    model.triples = pyo.Set(initialize=list(combinations(nodes, 3)), dimen=3)
    model.before = before = pyo.Var(model.pairs, domain=pyo.Binary, initialize=1)
    model.no_cycle = pyo.Constraint(
        model.triples, rule=lambda _, i, j, k: (0, before[i, j] + before[j, k] - before[i, k], 1)
    )
    terms = (plain_number(slope * unit) * before[pair] for pair, slope in slopes.items())
    model.backward_weight = pyo.Objective(expr=plain_number(constant * unit) + pyo.quicksum(terms))
    return model


def order_in(model: pyo.ConcreteModel) -> list[Hashable]:
    """The labels from first to last in a solved model."""
    earlier = [0] * len(model.labels)
    for i, j in model.pairs:
        earlier[j if round(model.before[i, j].value) else i] += 1
    return [model.labels[node] for node in sorted(range(len(earlier)), key=earlier.__getitem__)]

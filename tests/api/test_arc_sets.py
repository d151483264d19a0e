import csv
import signal
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from digraphs import awkward_arcs, backward_weight, least_weight, random_tournament
from oracles import SHARED_DATA, needs_public_data

from lloc_opt import InputError, feedback_arc_set, read_graph

MATRIX = [[0, 3, 0], [0, 0, 2], [1, 0, 0]]
ARCS = [(0, 1, 3), (1, 2, 2), (2, 0, 1)]


def multigraph(arcs):
    graph = nx.MultiDiGraph()
    graph.add_weighted_edges_from(arcs)
    return graph


@pytest.mark.parametrize(
    ("graph", "layout"),
    [
        (MATRIX, None),
        (np.array(MATRIX), None),
        (np.array(MATRIX, np.float32), None),
        (tuple(map(tuple, MATRIX)), "matrix"),
        (scipy.sparse.csr_array(MATRIX), None),
        (pd.DataFrame(MATRIX)[[2, 0, 1]], None),
        (ARCS, None),
        (iter(ARCS), None),
        (np.array(ARCS), "edges"),
        (pd.DataFrame(ARCS), "edges"),
        ({(u, v): weight for u, v, weight in ARCS}, None),
        (multigraph(ARCS), None),
        (multigraph(ARCS).edges, None),
    ],
)
def test_every_form_of_a_graph_gives_the_same_answer(graph, layout):
    result = feedback_arc_set(graph, layout=layout)
    assert (result.order, result.arcs, result.weight, result.total_weight) == ([0, 1, 2], [(2, 0)], 1, 6)
    assert (result.status, result.lower_bound, result.stopped_by) == ("optimal", 1, None)


def test_the_arcs_leave_no_cycle_and_weigh_the_least():
    for seed in range(60):
        size, arcs = awkward_arcs(seed, max_nodes=8)
        result = feedback_arc_set(arcs)
        assert result.weight == backward_weight(arcs, result.order) == least_weight(size, arcs)
        assert result.weight == sum(weight for u, v, weight in arcs if (u, v) in result.arcs)
        assert nx.is_directed_acyclic_graph(multigraph(arc for arc in arcs if arc[:2] not in result.arcs))


def test_loops_are_in_the_set_and_parallel_arcs_add_up():
    result = feedback_arc_set([("a", "a", 5), ("a", "b"), ["a", "b"], ("a", "b"), ("b", "a", 2)])
    assert (result.order, result.arcs, result.weight) == (["a", "b"], [("a", "a"), ("b", "a")], 7)
    assert feedback_arc_set([[4]]).arcs == [(0, 0)]


@pytest.mark.parametrize(
    ("graph", "order"), [([], []), (np.zeros((2, 2)), [0, 1]), (nx.empty_graph("xy", nx.DiGraph), ["x", "y"])]
)
def test_no_arcs_give_the_empty_set(graph, order):
    result = feedback_arc_set(graph)
    assert (sorted(result.order), result.arcs, result.weight, result.status) == (order, [], 0, "optimal")


def test_decimal_weights_are_exact():
    assert feedback_arc_set([(0, 1, 0.1), (0, 1, 0.2), (1, 0, 0.4)]).weight == Fraction(3, 10)
    assert feedback_arc_set([[0, 1e20], [3e20, 0]]).weight == 10**20


def test_rankings_give_the_kemeny_order():
    result = feedback_arc_set([["a", "b", "c"], ["b", "a", "c"], ["a", "c", "b"]], layout="rankings")
    assert (result.order, result.weight) == (["a", "b", "c"], 2)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (np.array([[0, 1], [1, 2], [2, 0]]), 'layout="edges"'),
        ([[0, 1], [1, 2], [2, 0]], 'layout="edges"'),
        (((0, 1), (1, 0)), 'layout="matrix"'),
        ([[0, -1], [1, 0]], r"entry \[0\]\[1\].*negative"),
        (np.array([[0, 1], [np.nan, 0]]), r"entry \[1\]\[0\].*finite"),
        (np.array([[0, 1], [np.inf, 0]]), "finite"),
        ([(0, 1), (1, 2, 3, 4)], "row 1: an arc is"),
        ([(0, 1), (1, None)], "row 1: a node is missing"),
        ([(0, 1, "heavy")], "not a number"),
        (nx.path_graph(3), "undirected"),
        ({"a": ["b"]}, "dictionary"),
        (["ab", "ba"], "list or a tuple"),
        ("graph.txt", "cannot read it"),
    ],
)
def test_bad_input_gets_a_message(graph, message):
    with pytest.raises(InputError, match=message):
        feedback_arc_set(graph)


@pytest.mark.parametrize("time_limit", [0, 0.1])
def test_a_time_limit_leaves_a_valid_answer(time_limit):
    matrix = random_tournament(80, seed=0)
    result = feedback_arc_set(matrix, time_limit)
    assert (result.status, result.stopped_by) == ("feasible", "time_limit")
    assert result.lower_bound < result.weight == np.tril(matrix[result.order][:, result.order]).sum()


def test_progress_narrows_the_gap_and_ctrl_c_keeps_the_best():
    reports = []

    def on_progress(progress):
        reports.append(progress)
        if progress.bound:
            signal.raise_signal(signal.SIGINT)

    result = feedback_arc_set(random_tournament(80, seed=0), on_progress=on_progress)
    assert result.stopped_by == "interrupt"
    assert 0 < reports[-1].bound <= result.lower_bound < result.weight <= reports[-1].best <= reports[0].best


def test_the_same_seed_gives_the_same_order():
    matrix = random_tournament(26, seed=5)
    assert feedback_arc_set(matrix, seed=4).order == feedback_arc_set(matrix, seed=4).order


@needs_public_data
def test_published_optima_are_proved():
    with open(SHARED_DATA / "fas" / "reference.csv") as file:
        optima = {row["file"]: int(row["min_weight"]) for row in csv.DictReader(file)}
    for name, optimum in optima.items():
        if any(part in name for part in ("lolib_io", "kemeny", "r100", "pal", "Itoh_n_100")):
            result = feedback_arc_set(read_graph(SHARED_DATA / "fas" / name))
            assert result.lower_bound == result.weight == optimum

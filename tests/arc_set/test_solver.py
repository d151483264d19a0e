import networkx as nx
import numpy as np
import pytest
from digraphs import awkward_arcs, backward_weight, columns, least_weight, random_tournament

from lloc_opt.arc_set import exact, subsets
from lloc_opt.arc_set.adjacency import strong_components
from lloc_opt.arc_set.network import Network
from lloc_opt.arc_set.solver import Ordering, order_arcs, order_matrix
from lloc_opt.runtime.run import Run


@pytest.mark.parametrize("record", [False, True], ids=["subsets", "branch and cut"])
def test_small_graphs_get_their_optimum(record):
    for seed in range(120):
        size, arcs = awkward_arcs(seed, max_nodes=9)
        best = Ordering(size, *columns(arcs))
        best.solve(Run(), record=record)
        assert sorted(best.order) == list(range(size))
        assert (
            best.lower_bound == best.weight == backward_weight(arcs, best.order) == least_weight(size, arcs)
        )


@pytest.mark.parametrize("memory", [0, 60_000, exact._TREE_MEMORY])
def test_the_tree_finds_the_optimum_without_local_search_and_in_any_memory(monkeypatch, memory):
    monkeypatch.setattr(exact, "_TREE_MEMORY", memory)
    monkeypatch.setattr(exact, "_MAX_ROOT_ROUNDS", 1)
    monkeypatch.setattr(exact, "_PROXIMAL_PRECISION", 2**50)
    monkeypatch.setattr("lloc_opt.arc_set.component.iterated_insertion", lambda *_: None)
    monkeypatch.setattr("lloc_opt.arc_set.annealing.Neighbours.anneal", lambda _, order, *__: order)
    for seed in range(40):
        size, arcs = awkward_arcs(seed, max_nodes=17)
        network, forced = Network.netted(size, *columns(arcs))
        least = forced + network.weights @ network.backward(subsets.best_order(network, Run()))
        best = Ordering(size, *columns(arcs))
        best.solve(Run(), record=True)
        assert best.lower_bound == best.weight == backward_weight(arcs, best.order) == least


def test_the_two_lps_agree_where_the_root_leaves_a_gap(monkeypatch):
    matrix = random_tournament(26, seed=5)
    assert not order_matrix(matrix, Run(), max_nodes=1).proved
    proximal = order_matrix(matrix, Run())
    monkeypatch.setattr(exact, "_PROXIMAL_PRECISION", 0)
    simplex = order_matrix(matrix, Run())
    assert proximal.lower_bound == proximal.weight == simplex.lower_bound == simplex.weight


@pytest.mark.parametrize("max_nodes", [0, 1, 3])
def test_a_budget_leaves_a_valid_answer(max_nodes):
    matrix = random_tournament(25, seed=3)
    least = order_matrix(matrix, Run()).weight
    found = order_matrix(matrix, Run(), max_nodes)
    assert found.lower_bound <= least <= found.weight == np.tril(matrix[found.order][:, found.order]).sum()
    assert (found.lower_bound > 0) == (max_nodes > 0)


def test_a_cutoff_ends_the_search_only_where_nothing_lies_under_it():
    matrix = np.kron(np.eye(2, dtype=np.int64), random_tournament(25, seed=3))
    least = order_matrix(matrix, Run()).weight
    assert least - 30 <= order_matrix(matrix, Run(), cutoff=least - 30).lower_bound < least
    assert order_matrix(matrix, Run(), cutoff=least).lower_bound == least
    assert order_matrix(matrix, Run(), cutoff=least + 1).weight == least


def test_leaving_out_arcs_that_have_stand_ins_keeps_the_optimum(monkeypatch):
    monkeypatch.setattr("lloc_opt.arc_set.annealing.Neighbours.anneal", lambda _, order, *__: order)
    for seed in range(60):
        rng = np.random.default_rng(seed)
        arcs = *rng.integers(80, size=(2, 170)), rng.integers(1, 2 + seed % 3, 170)
        reduced, whole = Ordering(80, *arcs), Ordering(80, *arcs)
        reduced.solve(Run())
        whole.solve(Run(), record=True)
        assert reduced.lower_bound == reduced.weight == whole.weight


@pytest.mark.parametrize("spread", [0, 1])
def test_one_long_cycle_loses_its_lightest_arc(spread):
    size = 20_000
    nodes = np.random.default_rng(0).permutation(size)
    weights = 5 + spread * np.random.default_rng(1).permutation(size)
    found = order_arcs(size, nodes, np.roll(nodes, 1), weights, Run(30))
    assert found.lower_bound == found.weight == 5


def test_strong_components_are_those_of_networkx_in_topological_order():
    for seed in range(50):
        size, arcs = awkward_arcs(seed, max_nodes=40)
        tails, heads, _ = columns(arcs[: 2 * size])
        component = strong_components(size, tails, heads)
        graph = nx.DiGraph(zip(tails.tolist(), heads.tolist(), strict=True))
        graph.add_nodes_from(range(size))
        ours = {frozenset(np.flatnonzero(component == number).tolist()) for number in component}
        assert ours == set(map(frozenset, nx.strongly_connected_components(graph)))
        assert (component[tails] <= component[heads]).all()

"""Families of digraphs, with nodes shuffled, and igraph's exact methods for them."""

import multiprocessing
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import product

import numpy as np
from cases import Case, read_reference
from peers import Answer
from scipy.sparse import csr_array
from timing import fastest

import lloc_opt
from lloc_opt.problem.arrays import Ints
from tables.families import Family
from tables.settings import Settings

# Method ip_ti writes out every triangle, which takes gigabytes past this size.
_MAX_NODES_FOR_TRIANGLES = 250


def published(pattern: str) -> Family:
    def family(settings: Settings) -> list[Case]:
        cases = []
        for path, entry in read_reference(settings.path("data") / "fas/reference.csv").items():
            if path.match(pattern):
                graph = lloc_opt.read_graph(path)
                matrix = _matrix(graph.num_nodes, graph.tails, graph.heads, graph.weights * int(graph.unit))
                cases.append(Case(path.name, matrix, optimum=int(entry["min_weight"])))
        return cases

    return family


def tournament(size: int, noise: float, seed: int) -> csr_array:
    """A transitive tournament in which each arc is reversed with probability `noise`."""
    arcs = np.array(np.triu_indices(size, 1))
    is_reversed = np.random.default_rng(seed).random(arcs.shape[1]) < noise
    return _matrix(size, *np.where(is_reversed, arcs[::-1], arcs))


def sparse(size: int, num_arcs: int, seed: int) -> csr_array:
    return _matrix(size, *np.random.default_rng(seed).integers(size, size=(2, num_arcs)))


def _matrix(size: int, tails: Ints, heads: Ints, weights: Ints | int = 1) -> csr_array:
    node = np.random.default_rng(0).permutation(size)
    return csr_array((weights * (tails != heads), (node[tails], node[heads])), shape=(size, size))


def _drawn(draw: Callable[..., csr_array], shapes: Iterable[tuple[int, float]]) -> Family:
    return lambda settings: [
        Case(f"{shape[0]} nodes", draw(*shape, seed)) for shape, seed in product(shapes, settings.seeds_or(2))
    ]


GRAPHS = {
    "LOLIB IO, 44 to 79 nodes": published("lolib_io/*"),
    "LOLIB MB, 100 to 250 nodes": published("lolib_mb/*"),
    "tournaments, 30 to 100 nodes, 10% reversed": _drawn(tournament, [(30, 0.1), (50, 0.1), (100, 0.1)]),
    "tournaments, 30 to 100 nodes, 20% reversed": _drawn(tournament, [(30, 0.2), (50, 0.2), (100, 0.2)]),
    "sparse, 40 to 20,000 nodes": _drawn(sparse, [(40, 200), (200, 480), (1000, 1500), (20_000, 22_000)]),
}


def igraph_best(matrix: csr_array, _: object, cap: float) -> Answer:
    """The faster of igraph's two methods. They have no time limit, so they run in a child process."""
    best = Answer(None, 0, cap)
    for method in ["ip_cg", "ip_ti"] if matrix.shape[0] <= _MAX_NODES_FOR_TRIANGLES else ["ip_cg"]:
        with multiprocessing.Pool(1) as pool, suppress(multiprocessing.TimeoutError):
            pool.apply(_igraph, (tournament(5, 0.5, 0), method))
            # The allowance covers building the graph and repeating a short run.
            answer = pool.apply_async(_igraph, (matrix, method)).get(best.seconds + 0.25)
            best = min(best, answer, key=lambda one: one.seconds)
    return best


def _igraph(matrix: csr_array, method: str) -> Answer:
    import igraph

    arcs = matrix.tocoo()
    arcs.eliminate_zeros()
    graph = igraph.Graph(matrix.shape[0], np.transpose(arcs.coords).tolist(), directed=True)
    weights = arcs.data.tolist()
    backward, seconds = fastest(lambda: graph.feedback_arc_set(weights, method))
    weight = int(arcs.data[backward].sum())
    return Answer(weight, weight, seconds)

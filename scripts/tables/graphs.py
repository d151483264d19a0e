"""Families of digraphs, with nodes shuffled."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from cases import read_reference
from scipy.sparse import csr_array

import lloc_opt
from lloc_opt.problem.arrays import Ints
from tables.settings import Settings


class Digraph(NamedTuple):
    name: str
    matrix: csr_array
    optimum: int | None = None


class Published(NamedTuple):
    pattern: str

    def __call__(self, settings: Settings) -> list[Digraph]:
        graphs = []
        for path, entry in read_reference(settings.path("data") / "fas/reference.csv").items():
            if path.match(self.pattern):
                graph = lloc_opt.read_graph(path)
                matrix = _matrix(graph.num_nodes, graph.tails, graph.heads, graph.weights)
                graphs.append(Digraph(path.name, matrix, int(entry["min_weight"])))
        return graphs


class Tournaments(NamedTuple):
    """Transitive tournaments in which each arc is reversed with probability `noise`."""

    sizes: Sequence[int]
    noise: float

    def __call__(self, settings: Settings) -> list[Digraph]:
        graphs = []
        for size, seed in product(self.sizes, settings.seeds or [301, 302]):
            arcs = np.array(np.triu_indices(size, 1))
            is_reversed = np.random.default_rng(seed).random(arcs.shape[1]) < self.noise
            graphs.append(Digraph(f"{size}-s{seed}", _matrix(size, *np.where(is_reversed, arcs[::-1], arcs))))
        return graphs


class RandomGraphs(NamedTuple):
    arcs_by_size: dict[int, int]

    def __call__(self, settings: Settings) -> list[Digraph]:
        graphs = []
        for (size, num_arcs), seed in product(self.arcs_by_size.items(), settings.seeds or [301, 302]):
            arcs = np.random.default_rng(seed).integers(size, size=(2, num_arcs))
            graphs.append(Digraph(f"{size}-s{seed}", _matrix(size, *arcs)))
        return graphs


def _matrix(size: int, tails: Ints, heads: Ints, weights: Ints | int = 1) -> csr_array:
    """A matrix has no loops, which every order has to pay for."""
    node = np.random.default_rng(0).permutation(size)
    matrix = csr_array((weights * (tails != heads), (node[tails], node[heads])), shape=(size, size))
    matrix.eliminate_zeros()
    return matrix


GRAPHS = {
    "LOLIB IO, 44 to 79 nodes": Published("lolib_io/*"),
    "LOLIB MB, 100 to 250 nodes": Published("lolib_mb/*"),
    "tournaments, 30 to 100 nodes, 10% reversed": Tournaments([30, 50, 100], 0.1),
    "tournaments, 30 to 100 nodes, 20% reversed": Tournaments([30, 50, 100], 0.2),
    "sparse, 40 to 20,000 nodes": RandomGraphs({40: 200, 100: 330, 200: 480, 1000: 1500, 20_000: 22_000}),
}

"""The exact order of a few nodes, by a dynamic programme over subsets."""

import numpy as np

from lloc_opt.arc_set.network import Network
from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.jit import kernel
from lloc_opt.runtime.run import Run

# The table has eight bytes for each subset.
MAX_NODES = 24

_SUBSETS_BETWEEN_CHECKS = 2**19


def best_order(network: Network, run: Run) -> Ints:
    size = network.num_nodes
    matrix = np.zeros((size, size), np.int64)
    matrix[network.tails, network.heads] = network.weights
    low, high = _weights_into(matrix, 0, size // 2), _weights_into(matrix, size // 2, size)
    least, last = np.zeros(1 << size, np.int64), np.zeros(1 << size, np.int8)
    for first in range(1, len(least), _SUBSETS_BETWEEN_CHECKS):
        run.check()
        _fill(low, high, least, last, first, min(len(least), first + _SUBSETS_BETWEEN_CHECKS))
    order, subset = [], len(least) - 1
    while subset:
        order.append(int(last[subset]))
        subset ^= 1 << order[-1]
    return np.array(order[::-1])


@kernel
def _weights_into(matrix: Ints, first: int, end: int) -> Ints:
    """For each subset of the nodes from `first` up to `end`, the weight from each node into it."""
    table = np.zeros((1 << (end - first), len(matrix)), np.int64)
    for bit in range(end - first):
        for subset in range(1 << bit):
            for node in range(len(matrix)):
                table[subset + (1 << bit), node] = table[subset, node] + matrix[node, first + bit]
    return table


@kernel
def _fill(low: Ints, high: Ints, least: Ints, last: np.ndarray, first: int, end: int) -> None:
    """`least[S]` is the backward weight of the best order of S, which ends with `last[S]`."""
    size = low.shape[1]
    for subset in range(first, end):
        into_low, into_high = low[subset & (len(low) - 1)], high[subset >> (size // 2)]
        best = 1 << 62
        for node in range(size):
            if subset >> node & 1:
                cost = least[subset ^ (1 << node)] + into_low[node] + into_high[node]
                best = min(best, cost << 5 | node)
        least[subset], last[subset] = best >> 5, best & 31

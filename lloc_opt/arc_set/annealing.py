"""Heuristic orders in memory that is linear in the arcs."""

import heapq
import math

import numpy as np

from lloc_opt.arc_set.adjacency import grouped
from lloc_opt.arc_set.network import Network
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import kernel
from lloc_opt.runtime.run import Run

_WORK_BETWEEN_CHECKS = 2_000_000


class Neighbours:
    """Each node's neighbours, with the weight of the arc to each, or minus that of the arc from it."""

    def __init__(self, network: Network) -> None:
        self._starts, self._ends = grouped(np.concatenate([network.tails, network.heads]), network.num_nodes)
        self._others = np.concatenate([network.heads, network.tails])[self._ends]
        self._margins = np.concatenate([network.weights, -network.weights])[self._ends]

    def greedy(self, weights: Ints) -> Ints:
        """An order for other weights of the arcs. It is topological if those above 0 form no cycle."""
        return _greedy(self._starts, self._others, np.concatenate([weights, -weights])[self._ends])

    def anneal(self, order: Ints, temperatures: Floats, rng: np.random.Generator, run: Run) -> Ints:
        """The order after one sweep at each temperature."""
        others, margins = self._others.copy(), self._margins.copy()
        positions = (np.argsort(order) + 0.5) / len(order)
        at_once = max(1, _WORK_BETWEEN_CHECKS // len(others))
        for first in range(0, len(temperatures), at_once):
            run.check()
            batch = temperatures[first : first + at_once]
            _heat_bath(self._starts, others, margins, positions, batch, rng.random((len(batch), len(order))))
        return np.argsort(positions, kind="stable")


@kernel
def _greedy(starts: Ints, others: Ints, margins: Ints) -> Ints:
    """Always take the node with the least share of incoming weight among the nodes that are left."""
    num_nodes = len(starts) - 1
    incoming, total = np.zeros(num_nodes, np.int64), np.zeros(num_nodes, np.int64)
    order, placed = np.zeros(num_nodes, np.int64), np.zeros(num_nodes, np.int64)
    heap = [(2.0, 0)]
    for node in range(num_nodes):
        for entry in range(starts[node], starts[node + 1]):
            incoming[node] += max(0, -margins[entry])
            total[node] += abs(margins[entry])
        heapq.heappush(heap, (incoming[node] / max(1, total[node]), node))
    count = 0
    while count < num_nodes:
        share, node = heapq.heappop(heap)
        if placed[node]:
            continue
        if share < incoming[node] / max(1, total[node]):
            heapq.heappush(heap, (incoming[node] / max(1, total[node]), node))
            continue
        order[count], placed[node] = node, 1
        count += 1
        for entry in range(starts[node], starts[node + 1]):
            other = others[entry]
            total[other] -= abs(margins[entry])
            if margins[entry] > 0 and not placed[other]:
                incoming[other] -= margins[entry]
                heapq.heappush(heap, (incoming[other] / max(1, total[other]), other))
    return order


@kernel
def _heat_bath(
    starts: Ints, others: Ints, margins: Ints, positions: Floats, temperatures: Floats, draws: Floats
) -> None:
    """Redraw each node's position in [0, 1] from the Boltzmann law, given those of its neighbours."""
    mass = np.zeros(len(positions) + 1)
    for sweep in range(len(temperatures)):
        coldness = 1.0 / temperatures[sweep]
        for node in range(len(positions)):
            first, last = starts[node], starts[node + 1]
            # Shell sort: the list is nearly in order from the sweep before.
            stride = 1
            while 9 * stride < last - first:
                stride = 3 * stride + 1
            while stride:
                for entry in range(first + stride, last):
                    other, margin, hole = others[entry], margins[entry], entry
                    while hole - stride >= first and positions[others[hole - stride]] > positions[other]:
                        others[hole], margins[hole] = others[hole - stride], margins[hole - stride]
                        hole -= stride
                    others[hole], margins[hole] = other, margin
                stride //= 3
            cost = least = 0
            for entry in range(first, last):
                cost += margins[entry]
                least = min(least, cost)
            cost, left, total = 0, 0.0, 0.0
            for entry in range(first, last + 1):
                right = positions[others[entry]] if entry < last else 1.0
                exponent = (least - cost) * coldness
                if exponent > -25.0:
                    total += (right - left) * (math.exp(exponent) if exponent else 1.0)
                mass[entry - first], left = total, right
                cost += margins[entry] if entry < last else 0
            drawn, gap = draws[sweep, node] * total, 0
            while gap < last - first and mass[gap] <= drawn:
                gap += 1
            before = mass[gap - 1] if gap else 0.0
            if mass[gap] > before:
                left = positions[others[first + gap - 1]] if gap else 0.0
                right = positions[others[first + gap]] if first + gap < last else 1.0
                positions[node] = left + (right - left) * (drawn - before) / (mass[gap] - before)

"""Adjacency lists in compressed rows, and strong components."""

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.jit import kernel


@kernel
def grouped(keys: Ints, num_keys: int) -> tuple[Ints, Ints]:
    """A counting sort: the indices with key k are `members[starts[k]:starts[k + 1]]`, in rising order."""
    starts = np.zeros(num_keys + 1, np.int64)
    for key in keys:
        starts[key] += 1
    for key in range(num_keys):
        starts[key + 1] += starts[key]
    members = np.zeros(len(keys), np.int64)
    for index in range(len(keys) - 1, -1, -1):
        starts[keys[index]] -= 1
        members[starts[keys[index]]] = index
    return starts, members


def strong_components(num_nodes: int, tails: Ints, heads: Ints) -> Ints:
    """For each node the number of its component. No arc leads to a lower number.

    SciPy does not promise that order, and importing its graph routines would add a third to every start.
    """
    starts, arcs = grouped(tails, num_nodes)
    finished = _tarjan(starts, heads[arcs])
    return finished.max(initial=0) - finished


@kernel
def _tarjan(starts: Ints, successors: Ints) -> Ints:
    num_nodes = len(starts) - 1
    component, visited_at = np.zeros(num_nodes, np.int64), np.zeros(num_nodes, np.int64)
    low, num_tried = np.zeros(num_nodes, np.int64), np.zeros(num_nodes, np.int64)
    path, waiting = np.zeros(num_nodes, np.int64), np.zeros(num_nodes, np.int64)
    clock = num_waiting = num_components = 0
    for root in range(num_nodes):
        path[0], depth = root, -1 if visited_at[root] else 0
        while depth >= 0:
            node = path[depth]
            if not visited_at[node]:
                clock += 1
                visited_at[node] = low[node] = clock
                waiting[num_waiting] = node
                num_waiting += 1
            if starts[node] + num_tried[node] < starts[node + 1]:
                successor = successors[starts[node] + num_tried[node]]
                if visited_at[successor]:
                    low[node] = min(low[node], low[successor])
                    num_tried[node] += 1
                else:
                    depth += 1
                    path[depth] = successor
                continue
            depth -= 1
            if low[node] == visited_at[node]:
                while low[node] <= num_nodes:
                    num_waiting -= 1
                    # Above every visiting time, so that a finished node lowers no other.
                    low[waiting[num_waiting]] = num_nodes + 1
                    component[waiting[num_waiting]] = num_components
                num_components += 1
    return component

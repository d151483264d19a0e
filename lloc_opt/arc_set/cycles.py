"""Find cycles whose variables add up to less than 1, by shortest paths from both ends."""

import heapq

import numpy as np

from lloc_opt.arc_set.adjacency import grouped
from lloc_opt.cutting.rows import Rows
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import kernel
from lloc_opt.runtime.run import Run

NO_VARIABLE = -1

_STEPS_BETWEEN_CHECKS = 1_000_000
_NODES_IN_CACHE = 200_000

# State 2v is node v reached from the source, and 2v + 1 is node v reached from the target. The fields lie
# together, because a search of a large graph mostly waits for memory.
_STATE = np.dtype([("distance", "f8"), ("search", "i8"), ("parent", "i4"), ("variable", "i4")])


class CycleFinder:
    """A digraph in which each arc belongs to a variable, or to none and then cannot be removed."""

    def __init__(self, num_nodes: int, tails: Ints, heads: Ints, variables: Ints) -> None:
        starts, listed = grouped(np.concatenate([2 * tails, 2 * heads + 1]), 2 * num_nodes)
        arcs = np.empty((len(listed), 2), np.int32)
        arcs[:, 0] = np.concatenate([2 * heads, 2 * tails + 1], dtype=np.int32)[listed]
        arcs[:, 1] = np.concatenate([variables, variables], dtype=np.int32)[listed]
        self._graph, self._states = (starts, arcs), np.zeros(2 * num_nodes, _STATE)
        self._room = 4 * len(tails) + 3 * num_nodes
        self._num_searches = 0
        self._work_per_step = 8 if num_nodes < _NODES_IN_CACHE else 40
        self.work = 0

    def violated(self, seeds: Ints, values: Floats, penalty: float, reach: int, run: Run) -> Rows:
        """For each seed `(variable, source, target)`, a violated clause of the variable and a path, if any.

        Each arc is longer by `penalty`, which favours short cycles, and a search gives up after `reach` arcs.
        """
        lengths = np.append(np.maximum(values, 0), -0.95 * penalty)  # The last is that of NO_VARIABLE.
        starts, literals = np.zeros(len(seeds) + 1, np.int64), np.empty(self._room, np.int64)
        listed_by = np.zeros(len(lengths), np.int64)
        count = 0
        while len(seeds) and starts[count] + len(self._states) < len(literals):
            run.check()
            search = *self._graph, seeds, self._states, self._num_searches, lengths, penalty, reach
            done, found, steps = _close_cycles(*search, starts[count:], literals, listed_by)
            seeds, count = seeds[done:], count + found
            self._num_searches += done
            self.work += self._work_per_step * steps
        return Rows.clauses(starts[: count + 1], literals[: starts[count]])


@kernel
def _close_cycles(
    starts: Ints,
    arcs: np.ndarray,
    seeds: Ints,
    states: np.ndarray,
    last_search: int,
    lengths: Floats,
    penalty: float,
    reach: int,
    clause_starts: Ints,
    literals: Ints,
    listed_by: Ints,
) -> tuple[int, int, int]:
    """Returns the number of seeds done, of clauses found and of steps taken."""
    done = count = steps = 0
    size = clause_starts[0]
    while done < len(seeds) and steps < _STEPS_BETWEEN_CHECKS and size + len(states) < len(literals):
        seed, source, target = seeds[done, 0], 2 * seeds[done, 1], 2 * seeds[done, 2] + 1
        done += 1
        search, shortest, meeting, last_step = (
            last_search + done,
            1.0 - penalty - lengths[seed],
            -1,
            steps + reach,
        )
        forward, backward = [(0.0, source)], [(0.0, target)]
        for state in (source, target):
            states[state].distance, states[state].search, states[state].parent = 0.0, search, -1
        while (
            forward and backward and forward[0][0] + backward[0][0] + penalty < shortest and steps < last_step
        ):
            heap = forward if len(forward) <= len(backward) else backward
            so_far, state = heapq.heappop(heap)
            if so_far > states[state].distance:
                continue
            steps += 4 + starts[state + 1] - starts[state]
            for arc in range(starts[state], starts[state + 1]):
                other, further = np.int64(arcs[arc, 0]), so_far + lengths[arcs[arc, 1]] + penalty
                reached, opposite = states[other], states[other ^ 1]
                if further < shortest and (reached.search != search or further < reached.distance):
                    reached.distance, reached.search = further, search
                    reached.parent, reached.variable = state, arcs[arc, 1]
                    heapq.heappush(heap, (further, other))
                    if opposite.search == search and further + opposite.distance < shortest:
                        shortest, meeting = further + opposite.distance, int(other)
        if meeting < 0:
            continue
        literals[size], listed_by[seed], missing = seed + 1, search, 1.0 - lengths[seed]
        size += 1
        for state in (meeting, meeting ^ 1):
            while states[state].parent >= 0:
                variable, state = states[state].variable, states[state].parent
                if variable != NO_VARIABLE and listed_by[variable] != search:
                    literals[size], listed_by[variable] = variable + 1, search
                    missing -= lengths[variable]
                    size += 1
        # As if the clause were already met, so that later cycles take other arcs.
        for entry in range(clause_starts[count], size):
            lengths[literals[entry] - 1] += missing / (size - clause_starts[count])
        count += 1
        clause_starts[count] = size
    return done, count, steps

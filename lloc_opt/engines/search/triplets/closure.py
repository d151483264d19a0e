"""The implications among the signs of all triples of ranks, and flows of excess along them.

A variable's excess is what it still gains by being true. A maximum flow solves the closure problem. The flow
is our own because it is stopped at the cut-off, goes on after each conflict, and takes microseconds.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from lloc_opt.cutting.rows import Rows
from lloc_opt.engines.search.gap_variables import GapVariables
from lloc_opt.geometry.short_rays import Finder
from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.jit import lean_kernel

WEAKER, STRONGER = 0, 1
DEAD = 2**62  # Marks a variable that can reach no deficit.


class Lattice(NamedTuple):
    forms: Ints
    ranks: Ints  # A bit for each of the three.
    weakest_first: Ints
    neighbours: Ints  # [variable, direction, step], or -1.
    arcs: Ints  # The implication that joins them.


class Flow(NamedTuple):
    excess: Ints
    gain: Ints  # The excess without any flow or cut.
    if_false: Ints  # What the variable's triple costs then.
    flow: Ints
    seen: Ints
    stamp: Ints  # What `seen` is set to by the search under way.
    held: Ints  # The literal of each form of the finder.
    num_held: Ints
    forced: Ints  # The same by variable, or 0.
    queue: Ints
    parent: Ints
    via: Ints  # The arc from the parent, complemented where it runs against its flow.
    cut_literals: Ints  # One cut a row, padded with zeros.
    cut_multipliers: Ints
    cut_duals: Ints
    num_cuts: Ints  # Ever found. A new one takes the next row that has no dual.


def lattice_table(num_items: int) -> dict[str, Any]:
    lattice, implications = lattice_of(num_items)
    return {
        "forms": lattice.forms[:, [0, 2, 3, 1]],
        "lengths": np.diff(implications.starts),
        "literals": implications.literals,
        "multipliers": implications.coefficients,
    }


@lru_cache(maxsize=8)
def lattice_of(num_items: int) -> tuple[Lattice, Rows]:
    variables = GapVariables.of_all_triples(num_items)
    implications, ends = variables.clauses, variables.steps
    neighbours, arcs = np.full((2, len(variables), 2, 3), -1)
    for direction in (WEAKER, STRONGER):
        start, end = ends[:, direction], ends[:, 1 - direction]
        step = (variables.forms[start, :3] != variables.forms[end, :3]).argmax(axis=1)
        neighbours[start, direction, step], arcs[start, direction, step] = end, np.arange(len(ends))
    weakest_first = np.argsort(variables.forms @ [-1, -1, 1, 1], kind="stable")
    ranks = (1 << variables.forms[:, :3]).sum(axis=1)
    return Lattice(variables.forms, ranks, weakest_first, neighbours, arcs), implications


@lean_kernel
def route(lattice: Lattice, flow: Flow, start: int, direction: int, limit: int, failed_mark: int) -> int:
    """Push excess from `start` to the nearest deficit, or pull from the nearest surplus. Returns how much."""
    excess, flows, seen = flow.excess, flow.flow, flow.seen
    queue, parent, via = flow.queue, flow.parent, flow.via
    sign = 1 - 2 * direction
    flow.stamp[0] += 1
    stamp = seen[start] = flow.stamp[0]
    queue[0], head, tail = start, 0, 1
    while head < tail:
        variable = queue[head]
        head += 1
        if head > 1 and sign * excess[variable] < 0:
            amount, node = min(limit, -sign * excess[variable]), variable
            while node != start:
                amount = min(amount, flows[~via[node]]) if via[node] < 0 else amount
                node = parent[node]
            excess[variable] += sign * amount
            excess[start] -= sign * amount
            while variable != start:
                arc = via[variable]
                flows[max(arc, ~arc)] += -amount if arc < 0 else amount
                variable = parent[variable]
            return amount
        for side in range(2):
            for step in range(3):
                other, arc = lattice.neighbours[variable, side, step], lattice.arcs[variable, side, step]
                if other >= 0 and seen[other] < stamp and (side == direction or flows[arc] > 0):
                    seen[other], parent[other], via[other] = (
                        stamp,
                        variable,
                        arc if side == direction else ~arc,
                    )
                    queue[tail] = other
                    tail += 1
    for variable in queue[:tail]:
        seen[variable] = failed_mark
    return 0


@lean_kernel
def hold_forced(lattice: Lattice, flow: Flow, finder: Finder) -> int:
    """Hold true what a surplus can reach, and false what a deficit can."""
    excess, flows, seen, queue = flow.excess, flow.flow, flow.seen, flow.queue
    flow.stamp[0] += 1
    stamp, head, tail = flow.stamp[0], 0, 0
    for variable in range(len(excess)):
        flow.forced[variable] = 0
    for direction in (WEAKER, STRONGER):
        for variable in range(len(excess)):
            if (1 - 2 * direction) * excess[variable] > 0 and seen[variable] < stamp:
                seen[variable], queue[tail] = stamp, variable
                tail += 1
        while head < tail:
            variable = queue[head]
            flow.held[head] = flow.forced[variable] = (1 - 2 * direction) * (variable + 1)
            for term in range(4):
                finder.forms[head, term] = lattice.forms[variable, term ^ 2 * direction]
            head += 1
            for side in range(2):
                for step in range(3):
                    other, arc = lattice.neighbours[variable, side, step], lattice.arcs[variable, side, step]
                    if other >= 0 and seen[other] < stamp and (side == direction or flows[arc] > 0):
                        seen[other], queue[tail] = stamp, other
                        tail += 1
    flow.num_held[0] = tail
    return tail

"""A quick bound for one order of triplets, which spares nearly every order its LP.

It builds integer duals of the gap LP directly. A variable's excess is what it still gains by being true. A
maximum flow of excess along the implications solves the closure problem. Variables that the flow leaves
forced may hold a Farkas conflict; taking one amount from each of its literals raises the bound by as much.
The flow is our own because it is stopped at the cut-off, goes on after each conflict, and takes microseconds.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from lloc_opt.cutting.rows import Rows
from lloc_opt.engines.search.gap_variables import GapVariables
from lloc_opt.geometry.forms import negated
from lloc_opt.geometry.greedy import greedy_point
from lloc_opt.geometry.short_rays import FIRST_SAMPLE, NO_RAY, Finder, new_finder, sample_ray
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import kernel, lean_kernel

_MAX_CUTS = 256
_MAX_FAILED_TRIES = 8
_WEAKER, _STRONGER = 0, 1
_DEAD = 2**62


class _Lattice(NamedTuple):
    forms: Ints
    weakest_first: Ints
    neighbours: Ints  # [variable, direction, step], or -1.
    arcs: Ints  # The implication that joins them.


class _Flow(NamedTuple):
    excess: Ints
    flow: Ints
    seen: Ints
    stamp: Ints  # What `seen` is set to by the search under way.
    held: Ints  # The literal of each form of the finder.
    num_held: Ints
    queue: Ints
    parent: Ints
    via: Ints  # The arc from the parent, complemented where it runs against its flow.
    cut_starts: Ints
    cut_literals: Ints
    cut_multipliers: Ints
    cut_duals: Ints


class Packer:
    """Work space for one thread."""

    def __init__(self, pay: Ints) -> None:
        n = len(pay)
        self._pay = pay.astype(np.int64)
        self._lattice, implications = _lattice(n)
        size = len(self._lattice.forms)
        by_variable, by_entry = np.zeros((6, size), np.int64), np.zeros((2, _MAX_CUTS * n), np.int64)
        self._flow = _Flow(
            excess=by_variable[0],
            flow=np.zeros(len(implications), np.int64),
            seen=by_variable[1],
            stamp=np.zeros(1, np.int64),
            held=by_variable[2],
            num_held=np.zeros(1, np.int64),
            queue=by_variable[3],
            parent=by_variable[4],
            via=by_variable[5],
            cut_starts=np.zeros(_MAX_CUTS + 1, np.int64),
            cut_literals=by_entry[0],
            cut_multipliers=by_entry[1],
            cut_duals=np.zeros(_MAX_CUTS, np.int64),
        )
        self._finder = new_finder(n, size, ordered=True, seed=0)

    @property
    def work(self) -> int:
        """That of the search for conflicts."""
        return 2 * int(self._finder.work[0])

    def bounds(self, orders: Ints, cutoff: int) -> Ints:
        bounds = np.empty(len(orders), np.int64)
        _pack_all(self._pay, orders, cutoff, self._lattice, self._flow, self._finder, bounds)
        return bounds

    def placement(self, order: Ints, cutoff: int) -> Floats:
        """One in this order with the signs that the bound leaves forced, and then the heaviest answers."""
        self.bounds(order[None], cutoff)
        forms, forced = self._lattice.forms, self._flow.held[: self._flow.num_held[0]]
        a, d, b, _ = order[forms.T]
        gains = self._pay[b, d, a] - self._pay[b, a, d]
        keenness = abs(gains)
        gains[abs(forced) - 1], keenness[abs(forced) - 1] = forced, keenness.max(initial=0) + 1
        wanted = np.where(gains[:, None] > 0, forms, negated(forms))
        in_turn = np.argsort(-keenness, kind="stable")[: np.count_nonzero(keenness)]
        return greedy_point(wanted[in_turn], len(order))[order.argsort()]

    def bound_and_node(self, order: Ints, cutoff: int) -> tuple[int, dict[str, Any]]:
        """The node proves the bound in a certificate, under the record that `lattice_table` makes."""
        bound, flow = int(self.bounds(order[None], cutoff)[0]), self._flow
        used, num_cuts = np.flatnonzero(flow.flow), np.count_nonzero(flow.cut_duals)
        node = {"scale": 1, "clauses": used, "duals": np.append(flow.flow[used], flow.cut_duals[:num_cuts])}
        if end := flow.cut_starts[num_cuts]:
            node["lengths"] = np.diff(flow.cut_starts[: num_cuts + 1])
            node["literals"], node["multipliers"] = (
                flow.cut_literals[:end].copy(),
                flow.cut_multipliers[:end].copy(),
            )
        return bound, node


def lattice_table(num_items: int) -> dict[str, Any]:
    lattice, implications = _lattice(num_items)
    return {
        "forms": lattice.forms[:, [0, 2, 3, 1]],
        "lengths": np.diff(implications.starts),
        "literals": implications.literals,
        "multipliers": implications.coefficients,
    }


@lru_cache(maxsize=8)
def _lattice(num_items: int) -> tuple[_Lattice, Rows]:
    variables = GapVariables.of_all_triples(num_items)
    implications, ends = variables.clauses, variables.steps
    neighbours, arcs = np.full((2, len(variables), 2, 3), -1)
    for direction in (_WEAKER, _STRONGER):
        start, end = ends[:, direction], ends[:, 1 - direction]
        step = (variables.forms[start, :3] != variables.forms[end, :3]).argmax(axis=1)
        neighbours[start, direction, step], arcs[start, direction, step] = end, np.arange(len(ends))
    weakest_first = np.argsort(variables.forms @ [-1, -1, 1, 1], kind="stable")
    return _Lattice(variables.forms, weakest_first, neighbours, arcs), implications


@kernel
def _pack_all(
    pay: Ints, orders: Ints, cutoff: int, lattice: _Lattice, flow: _Flow, finder: Finder, bounds: Ints
) -> None:
    forms, neighbours, arcs = lattice.forms, lattice.neighbours, lattice.arcs
    excess, flows, seen = flow.excess, flow.flow, flow.seen
    for index in range(len(orders)):
        order = orders[index]
        bound = 0
        for variable in range(len(forms)):
            a, d, b = order[forms[variable, 0]], order[forms[variable, 1]], order[forms[variable, 2]]
            excess[variable], seen[variable] = pay[b, d, a] - pay[b, a, d], 0
            bound += pay[a, b, d] + pay[d, b, a] + min(pay[b, d, a], pay[b, a, d])
        for arc in range(len(flows)):
            flows[arc] = 0
        for cut in range(_MAX_CUTS):
            flow.cut_duals[cut] = 0
        for variable in lattice.weakest_first:
            # Most variables lie deep among the true ones, with nowhere to send anything.
            stuck = excess[variable] >= 0
            for step in range(3):
                weaker, arc = neighbours[variable, _WEAKER, step], arcs[variable, _STRONGER, step]
                stuck &= (weaker < 0 or seen[weaker] == _DEAD) and (arc < 0 or flows[arc] == 0)
            if stuck:
                seen[variable] = _DEAD
            while excess[variable] > 0 and seen[variable] != _DEAD and bound < cutoff:
                bound += _route(lattice, flow, variable, _WEAKER, excess[variable], _DEAD)
        if bound < cutoff:
            bound += _pack_conflicts(lattice, flow, finder, cutoff - bound)
        bounds[index] = bound


@lean_kernel
def _pack_conflicts(lattice: _Lattice, flow: _Flow, finder: Finder, needed: int) -> int:
    excess = flow.excess
    for variable in range(len(excess)):
        flow.seen[variable] = 0
    # The same start for every order makes the bound independent of how orders are dealt to threads.
    finder.random_state[0], finder.sample_size[0] = 0, min(len(finder.items), FIRST_SAMPLE)
    for item in range(len(finder.items)):
        finder.items[item] = item
    gained = cuts = failures = num_held = 0
    while gained < needed and cuts < _MAX_CUTS and failures < _MAX_FAILED_TRIES:
        num_held = num_held or _hold_forced(lattice, flow, finder)
        length = sample_ray(finder, num_held)
        if length == NO_RAY:
            break
        failures += finder.sample_size[0] >= min(len(finder.items), 16)
        if not length:
            continue
        start, amount = flow.cut_starts[cuts], needed - gained
        clause = flow.cut_literals[start : start + length]
        for entry in range(length):
            clause[entry] = -flow.held[finder.ray[entry]]
            flow.cut_multipliers[start + entry] = finder.multipliers[entry]
            variable, sign = abs(clause[entry]) - 1, 1 if clause[entry] < 0 else -1
            if sign * excess[variable] <= 0:
                _route(lattice, flow, variable, _STRONGER if sign > 0 else _WEAKER, amount, 0)
            available = max(0, min(amount, sign * excess[variable]))
            # Literals may draw on the same source, so each takes its share at once and returns any surplus.
            for earlier in clause[:entry]:
                excess[abs(earlier) - 1] += amount - available if earlier < 0 else available - amount
            amount = available
            excess[variable] -= sign * amount
        if not amount:
            failures += 1
            continue
        flow.cut_starts[cuts + 1], flow.cut_duals[cuts] = start + length, amount
        gained, cuts, failures, num_held = gained + amount, cuts + 1, 0, 0
    return gained


@lean_kernel
def _route(lattice: _Lattice, flow: _Flow, start: int, direction: int, limit: int, failed_mark: int) -> int:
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
def _hold_forced(lattice: _Lattice, flow: _Flow, finder: Finder) -> int:
    """Hold true what a surplus can reach, and false what a deficit can."""
    excess, flows, seen, queue = flow.excess, flow.flow, flow.seen, flow.queue
    flow.stamp[0] += 1
    stamp, head, tail = flow.stamp[0], 0, 0
    for direction in (_WEAKER, _STRONGER):
        for variable in range(len(excess)):
            if (1 - 2 * direction) * excess[variable] > 0 and seen[variable] < stamp:
                seen[variable], queue[tail] = stamp, variable
                tail += 1
        while head < tail:
            variable = queue[head]
            flow.held[head] = (1 - 2 * direction) * (variable + 1)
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

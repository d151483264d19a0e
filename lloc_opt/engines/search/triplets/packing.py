"""A quick bound for one order of triplets, which spares nearly every order its LP.

It builds integer duals of the gap LP directly. A variable's excess is what it still gains by being true. A
maximum flow of excess along the implications solves the closure problem. Variables that the flow leaves
forced may hold a Farkas conflict; taking one amount from each of its literals raises the bound by as much.
The flow is our own because it is stopped at the cut-off, goes on after each conflict, and takes microseconds.

Orders that are listed together differ in few ranks. Flows and cuts speak of ranks, so each order starts from
the flow of the one before, and tries the cuts of earlier ones before it looks for new ones.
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

_MAX_CUTS = 512
_MAX_FAILED_TRIES = 8
_WEAKER, _STRONGER = 0, 1
_DEAD = 2**62


class _Lattice(NamedTuple):
    forms: Ints
    ranks: Ints  # A bit for each of the three.
    weakest_first: Ints
    neighbours: Ints  # [variable, direction, step], or -1.
    arcs: Ints  # The implication that joins them.


class _Flow(NamedTuple):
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


class Packer:
    """Work space for one thread."""

    def __init__(self, pay: Ints) -> None:
        n = len(pay)
        self._pay = pay.astype(np.int64)
        self._lattice, implications = _lattice(n)
        size = len(self._lattice.forms)
        by_variable, by_cut = np.zeros((9, size), np.int64), np.empty((2, _MAX_CUTS, n + 1), np.int64)
        self._flow = _Flow(
            excess=by_variable[0],
            gain=by_variable[1],
            if_false=by_variable[2],
            flow=np.zeros(len(implications), np.int64),
            seen=by_variable[3],
            stamp=np.zeros(1, np.int64),
            held=by_variable[4],
            num_held=np.zeros(1, np.int64),
            forced=by_variable[5],
            queue=by_variable[6],
            parent=by_variable[7],
            via=by_variable[8],
            cut_literals=by_cut[0],
            cut_multipliers=by_cut[1],
            cut_duals=np.zeros(_MAX_CUTS, np.int64),
            num_cuts=np.zeros(1, np.int64),
        )
        self._finder = new_finder(n, size, ordered=True, seed=0)

    @property
    def work(self) -> int:
        """That of the search for conflicts."""
        return 2 * int(self._finder.work[0])

    def bounds(self, orders: Ints, cutoff: int) -> Ints:
        bounds, flow = np.empty(len(orders), np.int64), self._flow
        flow.excess[:] = flow.gain[:] = flow.flow[:] = flow.cut_duals[:] = 0
        _pack_all(self._pay, orders, cutoff, self._lattice, flow, self._finder, bounds)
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
        in_turn = (-keenness).argsort(kind="stable")[: np.count_nonzero(keenness)]
        return greedy_point(wanted[in_turn], len(order))[order.argsort()]

    def bound_and_node(self, order: Ints, cutoff: int) -> tuple[int, dict[str, Any]]:
        """The node proves the bound in a certificate, under the record that `lattice_table` makes."""
        bound, flow = int(self.bounds(order[None], cutoff)[0]), self._flow
        used, cuts = flow.flow.nonzero()[0], flow.cut_duals.nonzero()[0]
        node = {"scale": 1, "clauses": used, "duals": np.append(flow.flow[used], flow.cut_duals[cuts])}
        if len(cuts):
            literals = flow.cut_literals[cuts]
            node["lengths"], node["literals"] = np.count_nonzero(literals, axis=1), literals[literals != 0]
            node["multipliers"] = flow.cut_multipliers[cuts][literals != 0]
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
    ranks = (1 << variables.forms[:, :3]).sum(axis=1)
    return _Lattice(variables.forms, ranks, weakest_first, neighbours, arcs), implications


@kernel
def _pack_all(
    pay: Ints, orders: Ints, cutoff: int, lattice: _Lattice, flow: _Flow, finder: Finder, bounds: Ints
) -> None:
    forms, neighbours, arcs = lattice.forms, lattice.neighbours, lattice.arcs
    excess, gain, if_false, flows, seen = flow.excess, flow.gain, flow.if_false, flow.flow, flow.seen
    for index in range(len(orders)):
        order, moved, bound = orders[index], 0, 0
        for rank in range(len(order)):
            moved |= (not index or order[rank] != orders[index - 1, rank]) << rank
        for variable in range(len(forms)):
            if moved & lattice.ranks[variable]:
                a, d, b = order[forms[variable, 0]], order[forms[variable, 1]], order[forms[variable, 2]]
                if_false[variable] = pay[a, b, d] + pay[d, b, a] + pay[b, d, a]
                excess[variable] += pay[b, d, a] - pay[b, a, d] - gain[variable]
                gain[variable] = pay[b, d, a] - pay[b, a, d]
        for cut in range(min(flow.num_cuts[0], len(flow.cut_duals))):
            if flow.cut_duals[cut]:
                _give_back(excess, flow.cut_literals[cut], flow.cut_duals[cut])
                flow.cut_duals[cut] = 0
        for variable in range(len(forms)):
            bound, seen[variable] = bound + if_false[variable] - max(0, excess[variable]), 0
        for variable in lattice.weakest_first:
            if bound >= cutoff:
                break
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
    for variable in range(len(flow.seen)):
        flow.seen[variable] = 0
    num_held, num_known = _hold_forced(lattice, flow, finder), min(flow.num_cuts[0], len(flow.cut_duals))
    finder.sample_size[0] = min(len(finder.items), FIRST_SAMPLE)
    gained = used = failures = 0
    while gained < needed and used < len(flow.cut_duals) and failures < _MAX_FAILED_TRIES:
        if num_known:
            cut = num_known = num_known - 1
            if not _is_violated(flow.cut_literals[cut], flow.forced):
                continue
        else:
            num_held = num_held or _hold_forced(lattice, flow, finder)
            length = sample_ray(finder, num_held)
            if length == NO_RAY:
                break
            failures += length > 0 or finder.sample_size[0] >= min(len(finder.items), 16)
            if not length:
                continue
            cut = _keep_ray(flow, finder, length)
        amount = _charge(lattice, flow, flow.cut_literals[cut], needed - gained)
        if amount:
            flow.cut_duals[cut] = amount
            gained, used, failures, num_held = gained + amount, used + 1, 0, 0
    return gained


@lean_kernel
def _is_violated(clause: Ints, forced: Ints) -> bool:
    for literal in clause:
        if not literal or forced[abs(literal) - 1] != -literal:
            return not literal
    return True


@lean_kernel
def _keep_ray(flow: _Flow, finder: Finder, length: int) -> int:
    while flow.cut_duals[flow.num_cuts[0] % len(flow.cut_duals)]:
        flow.num_cuts[0] += 1
    cut = flow.num_cuts[0] % len(flow.cut_duals)
    flow.num_cuts[0] += 1
    for entry in range(flow.cut_literals.shape[1]):
        flow.cut_literals[cut, entry] = -flow.held[finder.ray[entry]] if entry < length else 0
        flow.cut_multipliers[cut, entry] = finder.multipliers[entry]
    return cut


@lean_kernel
def _charge(lattice: _Lattice, flow: _Flow, clause: Ints, amount: int) -> int:
    """Take the same from the opposite of each literal, up to `amount`. Returns how much."""
    excess = flow.excess
    for entry in range(len(clause)):
        if not (clause[entry] and amount):
            break
        variable, sign = abs(clause[entry]) - 1, 1 if clause[entry] < 0 else -1
        if sign * excess[variable] <= 0:
            _route(lattice, flow, variable, _STRONGER if sign > 0 else _WEAKER, amount, 0)
        available = max(0, min(amount, sign * excess[variable]))
        # Literals may draw on the same source, so each takes its share at once and returns any surplus.
        _give_back(excess, clause[:entry], amount - available)
        amount = available
        excess[variable] -= sign * amount
    return amount


@lean_kernel
def _give_back(excess: Ints, clause: Ints, amount: int) -> None:
    for literal in clause:
        excess[abs(literal) - 1] += amount * ((literal < 0) - (literal > 0))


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
    for variable in range(len(excess)):
        flow.forced[variable] = 0
    for direction in (_WEAKER, _STRONGER):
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

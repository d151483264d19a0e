"""A quick bound for one order of triplets, which spares nearly every order its LP.

It builds integer duals of the gap LP directly, first by a maximum flow. Variables that the flow leaves forced
may hold a Farkas conflict; taking one amount from each of its literals raises the bound by as much.

Orders that are listed together differ in few ranks. Flows and cuts speak of ranks, so each order starts from
the flow of the one before, and tries the cuts of earlier ones before it looks for new ones.
"""

from typing import Any

import numpy as np

from lloc_opt.engines.search.triplets.closure import (
    DEAD,
    STRONGER,
    WEAKER,
    Flow,
    Lattice,
    hold_forced,
    lattice_of,
    route,
)
from lloc_opt.geometry.greedy import greedy_point
from lloc_opt.geometry.short_rays import FIRST_SAMPLE, NO_RAY, Finder, new_finder, sample_ray, work_of
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import inlined, kernel, lean_kernel

_MAX_CUTS = 512
_MAX_FAILED_TRIES = 8


class Packer:
    """Work space for one thread."""

    def __init__(self, pay: Ints) -> None:
        n = len(pay)
        self._pay = pay.astype(np.int64)
        self._lattice, implications = lattice_of(n)
        size = len(self._lattice.forms)
        by_variable, by_cut = np.zeros((9, size), np.int64), np.empty((2, _MAX_CUTS, n + 1), np.int64)
        self._flow = Flow(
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
        return work_of(self._finder)

    def bounds(self, orders: Ints, cutoff: int) -> Ints:
        bounds, flow = np.empty(len(orders), np.int64), self._flow
        flow.excess[:] = flow.gain[:] = flow.flow[:] = flow.cut_duals[:] = 0
        _pack_all(self._pay, orders, cutoff, self._lattice, flow, self._finder, bounds)
        return bounds

    def placement(self, order: Ints, cutoff: int) -> Floats:
        """One in this order with the signs that the bound leaves forced, and then the heaviest answers."""
        self.bounds(order[None], cutoff)
        flow = self._flow
        gains, forced = flow.gain.copy(), flow.held[: flow.num_held[0]]
        gains[abs(forced) - 1] = np.sign(forced) << 62
        in_turn = (-abs(gains)).argsort(kind="stable")[: np.count_nonzero(gains)]
        return greedy_point(self._lattice.forms[in_turn], gains[in_turn], len(order))[order.argsort()]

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


@kernel
def _pack_all(
    pay: Ints, orders: Ints, cutoff: int, lattice: Lattice, flow: Flow, finder: Finder, bounds: Ints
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
                weaker, arc = neighbours[variable, WEAKER, step], arcs[variable, STRONGER, step]
                stuck &= (weaker < 0 or seen[weaker] == DEAD) and (arc < 0 or flows[arc] == 0)
            if stuck:
                seen[variable] = DEAD
            while excess[variable] > 0 and seen[variable] != DEAD and bound < cutoff:
                bound += route(lattice, flow, variable, WEAKER, excess[variable], DEAD)
        if bound < cutoff:
            bound += _pack_conflicts(lattice, flow, finder, cutoff - bound)
        bounds[index] = bound


@inlined
def _pack_conflicts(lattice: Lattice, flow: Flow, finder: Finder, needed: int) -> int:
    for variable in range(len(flow.seen)):
        flow.seen[variable] = 0
    num_held, num_known = hold_forced(lattice, flow, finder), min(flow.num_cuts[0], len(flow.cut_duals))
    finder.sample_size[0] = min(len(finder.items), FIRST_SAMPLE)
    gained = used = failures = 0
    while gained < needed and used < len(flow.cut_duals) and failures < _MAX_FAILED_TRIES:
        if num_known:
            cut = _last_violated(flow.cut_literals, flow.forced, num_known)
            num_known = max(0, cut)
            if cut < 0:
                continue
        else:
            num_held = num_held or hold_forced(lattice, flow, finder)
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
def _last_violated(cuts: Ints, forced: Ints, count: int) -> int:
    """Among the first `count`, or -1."""
    for cut in range(count - 1, -1, -1):
        entry = 0
        while cuts[cut, entry] and forced[abs(cuts[cut, entry]) - 1] == -cuts[cut, entry]:
            entry += 1
        if not cuts[cut, entry]:
            return cut
    return -1


@inlined
def _keep_ray(flow: Flow, finder: Finder, length: int) -> int:
    while flow.cut_duals[flow.num_cuts[0] % len(flow.cut_duals)]:
        flow.num_cuts[0] += 1
    cut = flow.num_cuts[0] % len(flow.cut_duals)
    flow.num_cuts[0] += 1
    for entry in range(flow.cut_literals.shape[1]):
        flow.cut_literals[cut, entry] = -flow.held[finder.ray[entry]] if entry < length else 0
        flow.cut_multipliers[cut, entry] = finder.multipliers[entry]
    return cut


@lean_kernel
def _charge(lattice: Lattice, flow: Flow, clause: Ints, amount: int) -> int:
    """Take the same from the opposite of each literal, up to `amount`. Returns how much."""
    excess = flow.excess
    for entry in range(len(clause)):
        if not (clause[entry] and amount):
            break
        variable, sign = abs(clause[entry]) - 1, 1 if clause[entry] < 0 else -1
        if sign * excess[variable] <= 0:
            route(lattice, flow, variable, STRONGER if sign > 0 else WEAKER, amount, 0)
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

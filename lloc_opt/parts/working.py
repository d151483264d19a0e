"""Work on one leaf for some seconds. This runs in any thread, process or machine, and touches no folder."""

import hashlib
import secrets
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lloc_opt.cutting.proximal_lp import ProximalLP
from lloc_opt.cutting.tree import Tree
from lloc_opt.engines.search.all_orders.method import TreeOverAllOrders
from lloc_opt.engines.search.all_orders.search import AllOrders, Tables
from lloc_opt.engines.search.gap_variables import GapVariables
from lloc_opt.engines.search.gaps import GapProblem, shared_by_gaps
from lloc_opt.engines.search.limits import listing_refusal
from lloc_opt.engines.search.sharing import Shared
from lloc_opt.parts.pieces import Finished, Leaf, Lines, Part, Start
from lloc_opt.problem.arrays import Positions
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.problem.proofs import Proof
from lloc_opt.runtime.run import Run, Stopped

# The most work that a kill can lose.
PART_SECONDS = 10.0

_NODES_PER_TURN = 16


class SplitProblem:
    """What the parts of one problem have in common. A worker that is sent one keeps it for the next part."""

    def __init__(self, net: Net) -> None:
        self.net = net
        numbers = np.concatenate([[net.num_items, net.ordered], net.rows.ravel(), net.weights])
        self.key = hashlib.sha256(numbers.astype("<i8").tobytes()).hexdigest()[:16]

    @staticmethod
    def takes(net: Net) -> bool:
        return not net.margin and (not listing_refusal(net) if net.ordered else TreeOverAllOrders.takes(net))

    @property
    def root(self) -> Leaf:
        return Leaf.of_order(list(range(self.net.num_items))) if self.net.ordered else Leaf("root", None)

    @cached_property
    def tables(self) -> Tables:
        return Tables.of(self.net)

    @cached_property
    def shared(self) -> Shared[GapVariables]:
        return shared_by_gaps(self.net, Run())

    def __reduce__(self) -> tuple[Any, ...]:
        return _latest_problem, (self.net,)


_latest: list[SplitProblem] = []


def _latest_problem(net: Net) -> SplitProblem:
    new = SplitProblem(net)
    _latest[:] = found = [old for old in _latest if old.key == new.key] or [new]
    return found[0]


class Task(NamedTuple):
    problem: SplitProblem
    leaf: Leaf
    start: Start
    positions: Positions
    seconds: float  # After these it stops as soon as it has split the leaf.


def work_on(task: Task, run: Run) -> Finished:
    """It goes depth first, and so leaves few nodes open."""
    (problem, leaf, start, positions, seconds), began = task, run.elapsed
    best = Incumbent(problem.net, proof := Proof())
    best.offer(positions)

    def goes_on(tree: Tree) -> bool:
        tree.is_depth_first = True
        return bool(tree.num_open) and run.elapsed - began < (seconds if tree.num_nodes else PART_SECONDS)

    if leaf.order is None:
        search = AllOrders(best, run, problem.tables, max_separators=1, given=start.literals, warm=start.warm)
        for order in leaf.apart:
            search.set_apart(np.array(order))
        with suppress(Stopped):
            while goes_on(search.tree):
                search.advance()
        tree, constant, table = search.tree, 0, search.table()
        apart = [order.tolist() for order in search.orders_apart.values()]
    else:
        gaps = GapProblem(best, np.array(leaf.order), run, problem.shared, start.literals)
        with suppress(Stopped):
            while goes_on(gaps.tree):
                gaps.solve(_NODES_PER_TURN)
                gaps.end_turn()
        best.merge(gaps.best)
        assert gaps.proof
        tree, constant, table, apart = gaps.tree, gaps.proof.constant, proof.spool.read(gaps.proof.table), []

    cutoff, nodes, stem = best.cutoff - constant, tree.open_nodes(), secrets.token_hex(8)
    leaves, starts, closings = [], [], []
    for number, (node, closing) in enumerate(tree.proof.open_leaves(proof.spool, cutoff)):
        literals, estimate, lp = nodes[node]
        leaves.append(
            Leaf(f"{stem}-{number}", leaf.order, int(node.bound) + constant, estimate + constant, apart)
        )
        starts.append(
            Start(literals, lp.state() if leaf.order is None and isinstance(lp, ProximalLP) else None)
        )
        closings.append(closing)
    lines = Lines(table, b"".join(tree.proof.lines(proof.spool, cutoff)), b"".join(closings))
    return Finished(Part(leaf.name, best.cutoff, best.positions.tolist(), leaves, apart), lines, starts)

"""Branch and cut over integer rows, pruning only on bounds that integers prove."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.policy import Policy
from lloc_opt.cutting.recorder import Recorder
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.proofs import ProofNode
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Run
from lloc_opt.runtime.tasks import map_tasks

_NO_LITERALS = np.empty(0, np.int64)


class LazyProblem(Protocol):
    """A 0/1 problem whose rows are found as they are needed. Amounts are in the LP's costs."""

    @property
    def cutoff(self) -> int:
        """Only points that cost less are of interest. It never rises."""

    def separate(self, lp: LP) -> Rows:
        """Valid rows that the LP's values violate.

        For an integral point that is no solution it must return one. For one that is a solution it must bring
        the cut-off down to the point's cost. It may use any point to look for solutions.
        """


@dataclass(order=True)
class _Node:
    """Until work on the node begins, `lp` is its parent's, and `literals` have still to be made true."""

    bound: int
    estimate: float
    lp: LP = field(compare=False)
    literals: Ints = field(compare=False)
    proof: ProofNode = field(compare=False)
    history: list[float] = field(compare=False, default_factory=list)


class Tree:
    """No solution costs less than `bound`. With a recorder, `proof` shows that at any time."""

    def __init__(self, lp: LP, policy: Policy, run: Run, recorder: Recorder | None = None) -> None:
        self._policy, self._run, self._recorder = policy, run, recorder
        self.bound = int(np.minimum(lp.costs, 0).sum())
        self._root = _Node(self.bound, self.bound, lp, _NO_LITERALS, ProofNode(self.bound))
        self._heap: list[_Node] = []
        self._stack, self._in_hand, self.is_depth_first = [self._root], list[_Node](), False
        self.proof = self._root.proof
        self.num_nodes = self.work = 0

    @property
    def num_open(self) -> int:
        return len(self._heap) + len(self._stack)

    @property
    def estimate(self) -> float:
        """The bound before it is rounded up, which shows progress sooner."""
        return min((node.estimate for node in self._heap[:1] + self._stack), default=self.bound)

    def open_nodes(self) -> dict[ProofNode, tuple[Ints, float, LP]]:
        """The literals, the estimate and a warm LP of each, even after `advance` was stopped."""
        return {
            node.proof: (np.union1d(node.lp.fixed_literals, node.literals), node.estimate, node.lp)
            for node in self._heap + self._stack + self._in_hand
        }

    def solve(self, problem: LazyProblem, max_nodes: float = math.inf) -> None:
        last = self.num_nodes + max_nodes
        while self.num_open and self.num_nodes < last:
            self.advance([problem])

    def advance(self, problems: Sequence[LazyProblem]) -> list[LP]:
        """Make one round of cuts at the root, or else finish one node for each problem, side by side.

        The problems are copies that share nothing which changes. Returns the LPs that were not closed.
        """
        nodes = self._in_hand = [self._pop() for _ in problems[: self.num_open]]
        root_work = self._root.lp.work
        outcomes = map_tasks(
            lambda task: self._work_on(*task), list(zip(nodes, problems, strict=False)), self._run
        )
        self._in_hand = []
        for node, successors in zip(nodes, outcomes, strict=True):
            self.work += node.lp.work - (root_work if node is self._root else 0)
            self.num_nodes += not successors or successors[0] is not node
            self._push(successors)
        cutoff = min(problem.cutoff for problem in problems)
        least = min([cutoff] + [node.bound for node in self._heap[:1] + self._stack])
        # The root's bound rests on no cut-off, so it may expose an unsound cut by exceeding a solution.
        self.bound = max(least, self._root.bound)
        return [node.lp for node, successors in zip(nodes, outcomes, strict=True) if successors]

    def _pop(self) -> _Node:
        return self._stack.pop() if self._stack else heapq.heappop(self._heap)

    def _push(self, nodes: list[_Node]) -> None:
        for node in nodes[::-1]:
            most = self._policy.memory // node.lp.size
            if len(self._stack) > most and node is not nodes[0] and not self.is_depth_first:
                node.lp, node.literals = self._root.lp, np.append(node.lp.fixed_literals, node.literals)
            if self.is_depth_first or len(self._heap) >= most or (self._policy.dives and node is nodes[0]):
                self._stack.append(node)
            else:
                heapq.heappush(self._heap, node)

    def _work_on(self, node: _Node, problem: LazyProblem) -> list[_Node]:
        """The nodes that take this one's place."""
        if node is self._root:
            return self._round(node, problem)
        node.lp = node.lp.with_true(node.literals)
        if node.bound >= problem.cutoff:
            return []
        while len(successors := self._round(node, problem)) == 1:
            pass
        return successors

    def _round(self, node: _Node, problem: LazyProblem) -> list[_Node]:
        """Solve the LP and look for cuts. The node is then closed, kept for another round, or split."""
        lp = node.lp
        bound = lp.improve(self._run) if lp.is_free.any() else _single_point(lp, problem)
        if self._recorder:
            self._recorder.note(node.proof, bound)
        if bound.scale:
            node.bound, node.estimate = max(node.bound, bound.value), max(node.estimate, bound.estimate)
        if bound.room_under(problem.cutoff) >= 0:
            node.history.append(max([bound.estimate, *node.history[-1:]]))
            gap = problem.cutoff - 1 - node.history[-1]
            if not self._policy.should_split(lp, node.history, gap, node is self._root):
                cuts = problem.separate(lp)
                goes_on = len(cuts) or not self._policy.is_settled_without_cuts()
                if goes_on and bound.room_under(problem.cutoff) >= 0:
                    lp.add(cuts)
                    return [node]
        if bound.room_under(problem.cutoff) >= 0:
            return self._split(node, bound, problem)
        node.proof.seal()
        return []

    def _split(self, node: _Node, bound: SafeBound, problem: LazyProblem) -> list[_Node]:
        """Fix the variables that cannot leave their cheaper side under the cut-off, and branch on another."""
        is_free = node.lp.is_free
        is_decided = is_free & (abs(bound.reduced_costs) > bound.room_under(problem.cutoff))
        allowed = is_free & ~is_decided
        branch = self._policy.branching_literal(
            node.lp, bound, allowed if allowed.any() else is_free, problem
        )
        is_decided[abs(branch) - 1] = False
        fixed = -np.sign(bound.reduced_costs[is_decided]) * (np.flatnonzero(is_decided) + 1)
        if self._recorder:
            self._recorder.split(node.proof, bound, fixed, branch)
        return [
            _Node(node.bound, node.estimate, node.lp, np.append(fixed, literal), proof)
            for literal, proof in zip((branch, -branch), node.proof.children or [node.proof] * 2, strict=True)
        ]


def _single_point(lp: LP, problem: LazyProblem) -> SafeBound:
    """Close a node with no free variable without the LP, so that the search ends even if that fails."""
    lp.values, cost = lp.lower.astype(float), int(lp.costs @ lp.lower)
    cuts = problem.separate(lp) if cost < problem.cutoff else NO_ROWS
    duals = np.zeros(len(cuts), np.int64)
    if cost >= problem.cutoff:
        return SafeBound(1, cost, cuts, duals, lp.costs)
    if not len(cuts) or (slack := cuts.slack(lp.values)).min() >= 0:
        raise SolverError("an integral point was neither accepted nor cut off")
    duals[slack.argmin()] = 1
    return SafeBound(0, 1, cuts, duals, lp.costs)

"""Branch and cut over clauses, pruning only on bounds that integers prove."""

import heapq
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from lloc_opt.cutting.clause_lp import ClauseLP, Relaxation
from lloc_opt.cutting.clauses import Clauses
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.proofs import ProofNode
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Run

if TYPE_CHECKING:
    from lloc_opt.cutting.pooled_lp import PooledLP

_INTEGRALITY = 1e-6

# Open nodes times variables. Beyond this the search goes depth first, which needs no more memory.
_STORED_SIZE = 300_000


class LazyProblem(Protocol):
    """A 0/1 problem whose clauses are found as they are needed. Amounts are in the LP's costs."""

    @property
    def cutoff(self) -> int:
        """Only points that cost less are of interest. It never rises."""

    def separate(self, values: Floats) -> Clauses:
        """Valid clauses that the values violate.

        For an integral point that is no solution it must return one. For one that is a solution it must lower
        the cut-off to the point's cost. It may use any point to look for solutions.
        """

    def raise_bound(self, bound: int) -> None:
        """No solution under the cut-off costs less than this."""


@dataclass(order=True)
class _Node:
    estimate: float
    bound: int = field(compare=False)
    literals: Ints = field(compare=False)
    proof: ProofNode = field(compare=False)
    start: Any = field(default=None, compare=False)


class BranchAndCut:
    """Best bound first. Cutting at a node ends when a round closes under `stall` of the gap left."""

    def __init__(
        self,
        lp: "ClauseLP | PooledLP",
        problem: LazyProblem,
        run: Run,
        record: bool = False,
        stall: float = 0.05,
        priority: Floats | None = None,
    ) -> None:
        self._lp, self._problem, self._run = lp, problem, run
        self._record, self._stall = record, stall
        self._priority = priority
        self.tree = ProofNode()
        self.num_nodes = 0
        least = int(np.minimum(lp.costs, 0).sum())
        self._dive: list[_Node] = []
        self._open = [_Node(least, least, np.empty(0, np.int64), self.tree)]

    def solve(self, max_nodes: int | None = None) -> bool:
        """Search until nothing is left under the cut-off (True), or for `max_nodes` more nodes (False)."""
        last = None if max_nodes is None else self.num_nodes + max_nodes
        while (self._open or self._dive) and self.num_nodes != last:
            self.num_nodes += 1
            node = self._dive.pop() if self._dive else heapq.heappop(self._open)
            if self._record or node.bound < self._problem.cutoff:
                self._expand(node)
            bounds = [waiting.bound for waiting in self._open[:1] + self._dive[:1]]
            self._problem.raise_bound(min([self._problem.cutoff, *bounds]))
        return not (self._open or self._dive)

    def _expand(self, node: _Node) -> None:
        relaxation = self._cut(node)
        bound = relaxation.bound
        closed = bound.reaches(self._problem.cutoff)
        fixed = np.empty(0, np.int64) if closed else self._implied_literals(bound)
        if self._record and (closed or len(fixed)):
            self._lp.record(bound, node.proof)
        if closed:
            return
        branch = self._branching_literal(relaxation, fixed)
        fixed = fixed[abs(fixed) != abs(branch)]
        children = [ProofNode(), ProofNode()]
        if self._record:
            node.proof.fixed, node.proof.branch, node.proof.children = fixed, branch, children
        estimate = max(node.estimate, bound.total / bound.scale)
        is_full = len(self._open) * len(self._lp.costs) > _STORED_SIZE
        for literal, proof in zip((-branch, branch), children[::-1], strict=True):
            literals = np.concatenate([node.literals, fixed, [literal]])
            child = _Node(estimate, max(node.bound, bound.value), literals, proof, self._lp.warm_start())
            if is_full:
                self._dive.append(child)
            else:
                heapq.heappush(self._open, child)

    def _cut(self, node: _Node) -> Relaxation:
        """Solve the node's LP and add cuts, until it is closed or has to be split."""
        lp, problem = self._lp, self._problem
        lp.fix(node.literals, node.start)
        is_root = node.proof is self.tree
        history: list[float] = []
        while True:
            if (lp.lower == lp.upper).all():
                return self._single_point()
            relaxation = lp.solve(self._run)
            bound = relaxation.bound
            if bound.reaches(problem.cutoff):
                return relaxation
            if is_root:
                problem.raise_bound(bound.value)
            history.append(bound.total / bound.scale)
            window = 4 if is_root else 1
            gap = problem.cutoff - 1 - history[-1]
            stalled = len(history) > window and history[-1] - history[-1 - window] <= self._stall * gap
            if stalled and _fractionality(relaxation.values).max() > _INTEGRALITY:
                return relaxation
            cuts = problem.separate(relaxation.values)
            if not len(cuts) or bound.reaches(problem.cutoff):
                return relaxation
            lp.add(cuts)

    def _single_point(self) -> Relaxation:
        """Close a node with no free variable without the LP, so that the search ends even if that fails."""
        lp = self._lp
        values = lp.lower.astype(float)
        cost = int(lp.costs @ lp.lower)
        if cost < self._problem.cutoff:
            lp.add(self._problem.separate(values))
        duals = np.zeros(len(lp.clauses), np.int64)
        if cost >= self._problem.cutoff:
            return Relaxation(values, SafeBound(1, cost, duals, lp.costs))
        violated = np.flatnonzero(lp.clauses.coverage(values) < 0.5)
        if not len(violated):
            raise SolverError("an integral point was neither accepted nor cut off")
        duals[violated[0]] = 1
        return Relaxation(values, SafeBound(0, 1, duals, lp.costs))

    def _implied_literals(self, bound: SafeBound) -> Ints:
        room = bound.scale * (self._problem.cutoff - 1) - bound.total
        variables = np.flatnonzero((abs(bound.reduced_costs) > room) & (self._lp.lower < self._lp.upper))
        return -np.sign(bound.reduced_costs[variables]) * (variables + 1)

    def _branching_literal(self, relaxation: Relaxation, fixed: Ints) -> int:
        values = relaxation.values
        score = _fractionality(values) * (
            self._tension(relaxation.bound) if self._priority is None else self._priority
        )
        score[abs(fixed) - 1] = -1
        score[self._lp.lower == self._lp.upper] = -2
        variable = int(score.argmax())
        return variable + 1 if values[variable] >= 0.5 else -variable - 1

    def _tension(self, bound: SafeBound) -> Floats:
        """How hard the duals pull each variable both ways. Both children of such a variable tend to gain."""
        clauses, size = self._lp.clauses, len(self._lp.costs)
        pulls = np.repeat(bound.duals / max(1, bound.duals.max(initial=0)), np.diff(clauses.starts))
        by_literal = 0.02 + np.bincount(clauses.literals + size, pulls, 2 * size + 1)
        return by_literal[size + 1 :] * by_literal[:size][::-1]


def _fractionality(values: Floats) -> Floats:
    return np.maximum(0, np.minimum(values, 1 - values))

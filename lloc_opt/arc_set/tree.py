"""Branch and cut on the proximal LP, in steps, pruning only on bounds that integers prove."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from lloc_opt.arc_set.component import Component
from lloc_opt.cutting.proximal import ProximalLP
from lloc_opt.cutting.safe_bound import SafeBound
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.proofs import Clause, ProofNode
from lloc_opt.runtime.run import Run

_SWEEPS_PER_ROUND = 20
_ROUNDS_PER_NODE = 3
_MAX_ROOT_ROUNDS = 300
_ROOT_WINDOW = 4
_LEAST_GAP = 0.25
_NODES_BETWEEN_ROUNDINGS = 4
_WORK_OF_A_CALL = 50_000

# The open nodes keep their parents' LPs. One unit of an LP's size takes about 30 bytes.
_STORED_SIZE = 3_000_000


@dataclass(order=True)
class _Node:
    estimate: float
    bound: int = field(compare=False)
    parent: ProximalLP = field(compare=False)
    literals: Ints = field(compare=False)
    proof: ProofNode = field(compare=False)


class Tree:
    """Dives from the node with the least bound by removing arcs; depth first while memory is short."""

    def __init__(self, component: Component, run: Run, record: bool) -> None:
        self._component, self._run, self._record = component, run, record
        self.root = ProximalLP(component.arcs.weights)
        self.proof = ProofNode()
        self.root_is_closed = False
        self.work = 0
        self._recorded: dict[bytes, Clause] = {}

    def root_rounds(self) -> Iterator[None]:
        """Cut until the component is closed or the bound stalls, yielding after each round."""
        component, lp = self._component, self.root
        best: list[float] = []
        for _ in range(_MAX_ROOT_ROUNDS):
            bound = self._round(lp)
            if not bound.reaches(component.cutoff) and lp.costs @ lp.values < component.weight - 0.5:
                component.round(lp.values)
            component.raise_bound(bound.value)
            if self._closes(lp, bound, self.proof):
                self.root_is_closed = True
                return
            yield
            value = bound.total / bound.scale
            best.append(max([value, *best[-1:]]))
            gap = max(component.cutoff - 1 - best[-1], _LEAST_GAP)
            stalled = len(best) > _ROOT_WINDOW and best[-1] - best[-1 - _ROOT_WINDOW] <= min(
                gap / 5, value / 500
            )
            if stalled and abs(lp.costs @ lp.values - value) <= gap / 2:
                return

    def nodes(self) -> Iterator[None]:
        """Search until nothing is left under the cut-off, yielding before each node."""
        component = self._component
        heap: list[_Node] = []
        stack = [_Node(0, 0, self.root, np.empty(0, np.int64), self.proof)]
        count = 0
        while stack or heap:
            component.raise_bound(min(node.bound for node in stack[:1] + heap[:1]))
            yield
            node = stack.pop() if stack else heapq.heappop(heap)
            lp = node.parent.with_true(node.literals)
            bound = self._settle(lp)
            count += 1
            if count % _NODES_BETWEEN_ROUNDINGS == 0 and not bound.reaches(component.cutoff):
                component.round(lp.values)
            if not self._closes(lp, bound, node.proof):
                removed, kept = self._split(node, lp, bound)
                if len(stack) * lp.size > _STORED_SIZE:
                    kept.parent, kept.literals = self.root, np.append(lp.fixed_literals, kept.literals)
                if len(heap) * lp.size < _STORED_SIZE:
                    heapq.heappush(heap, kept)
                else:
                    stack.append(kept)
                stack.append(removed)
        component.raise_bound(component.cutoff)

    def _round(self, lp: ProximalLP) -> SafeBound:
        lp.add(self._component.separate(lp.values))
        self.work += _SWEEPS_PER_ROUND * lp.size + _WORK_OF_A_CALL
        return lp.improve(_SWEEPS_PER_ROUND, self._run)

    def _settle(self, lp: ProximalLP) -> SafeBound:
        """A node with no free variable goes on until it is closed: by a violated clause, or as a solution."""
        bound, rounds = self._round(lp), 1
        while not bound.reaches(self._component.cutoff) and (
            rounds < _ROUNDS_PER_NODE or (lp.lower == lp.upper).all()
        ):
            bound, rounds = self._round(lp), rounds + 1
        return bound

    def _closes(self, lp: ProximalLP, bound: SafeBound, proof: ProofNode) -> bool:
        closed = bound.reaches(self._component.cutoff)
        if closed:
            self._write(lp, bound, proof)
        return closed

    def _split(self, node: _Node, lp: ProximalLP, bound: SafeBound) -> list[_Node]:
        """Branch on a fractional variable in many tight clauses, and fix those that the bound decides."""
        free = lp.lower < lp.upper
        decided = free & (abs(bound.reduced_costs) > bound.scale * (self._component.cutoff - 1) - bound.total)
        tight = np.repeat(lp.duals > 0, np.diff(lp.clauses.starts))
        score = np.minimum(lp.values, 1 - lp.values) * np.bincount(
            abs(lp.clauses.literals) - 1, tight, len(free)
        )
        variable = int(np.where(free, score - decided * (1 + score), -2).argmax())
        decided[variable] = False
        fixed = -np.sign(bound.reduced_costs[decided]) * (np.flatnonzero(decided) + 1)
        branch = variable + 1
        proofs = [ProofNode(), ProofNode()]
        if self._record:
            node.proof.fixed, node.proof.branch, node.proof.children = fixed, branch, proofs
        if len(fixed):
            self._write(lp, bound, node.proof)
        estimate, least = max(node.estimate, bound.total / bound.scale), max(node.bound, bound.value)
        return [
            _Node(estimate, least, lp, np.append(fixed, literal), proof)
            for literal, proof in zip((branch, -branch), proofs, strict=True)
        ]

    def _write(self, lp: ProximalLP, bound: SafeBound, proof: ProofNode) -> None:
        """Nodes that use the same clause share one object for it."""
        if self._record:
            used = np.flatnonzero(bound.duals)
            starts, literals = lp.clauses.starts.tolist(), lp.clauses.literals
            proof.scale, proof.duals = bound.scale, bound.duals[used]
            for row in used.tolist():
                key = literals[starts[row] : starts[row + 1]].tobytes()
                if key not in self._recorded:
                    self._recorded[key] = Clause(np.frombuffer(key, np.int64))
                proof.clauses.append(self._recorded[key])

"""Prove by listing the orders that may beat the incumbent, and solving the gap problem of each."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from lloc_opt.engines.scheduler import Method
from lloc_opt.engines.search.gaps import GapProblem, shared_by_gaps
from lloc_opt.engines.search.one_order import OneOrder
from lloc_opt.engines.search.order_source import OrderSource, OutOfMemory
from lloc_opt.engines.search.sources import order_source
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.run import Run
from lloc_opt.runtime.tasks import map_tasks

_MAX_WAITING = 200_000
_MAX_BATCH = 48
_ROWS_WORTH_A_THREAD = 500


@dataclass(order=True)
class _Candidate:
    bound: int
    serial: int
    order: Ints = field(compare=False)
    max_nodes: int = field(default=1, compare=False)
    problem: OneOrder | None = field(default=None, compare=False)


class OrderByOrder(Method):
    """Work goes to whatever holds the bound down: the orders not yet listed, or the best of those listed."""

    # Each holds a tree. Beyond this many, an unfinished one starts afresh at its next turn.
    max_suspended = 200

    def __init__(self, best: Incumbent, run: Run, guesses: bool = True) -> None:
        super().__init__(best, run)
        self.guesses = guesses
        self._waiting: list[_Candidate] = []
        self._listed = best.proof and best.proof.listed
        self._num_suspended = self._num_turns = self._gap_work = 0

    def steps(self) -> Iterator[None]:
        best, waiting, serials = self.best, self._waiting, count()
        source, problem_of = self.source(), None
        while waiting or source.threshold < best.cutoff:
            is_next = not waiting or source.threshold < waiting[0].bound
            if is_next and source.threshold < best.cutoff and len(waiting) < _MAX_WAITING:
                try:
                    for bound, order in source.advance():
                        heapq.heappush(waiting, _Candidate(bound, next(serials), order))
                except OutOfMemory:
                    return
            else:
                self._solve_gaps(problem_of := problem_of or self.problems())
            listed = [first.bound for first in waiting[:1]]
            best.raise_bound(min(best.cutoff, source.threshold, *listed), self._listed)
            self.bound = max(self.bound, min(best.cutoff, max(source.threshold, source.estimate), *listed))
            self.work, self.aim = source.work + self._gap_work, source.aim
            yield
        best.raise_bound(best.cutoff, self._listed)

    def source(self) -> OrderSource:
        return order_source(self.best, self.run, self.guesses)

    def problems(self) -> Callable[[Ints], OneOrder]:
        """What makes the problem of an order, in any thread."""
        return partial(GapProblem, self.best, run=self.run, shared=shared_by_gaps(self.best.net, self.run))

    def _solve_gaps(self, problem_of: Callable[[Ints], OneOrder]) -> None:
        """Give the most promising candidates a turn each. Their results do not depend on the threads."""
        best = self.best
        # Early turns go singly: each may lower the cut-off and so spare the next.
        size = min(len(self._waiting), _MAX_BATCH, 1 + self._num_turns // 2)
        batch = [heapq.heappop(self._waiting) for _ in range(size)]
        self._num_suspended -= sum(candidate.problem is not None for candidate in batch)
        self._num_turns += size
        batch = [candidate for candidate in batch if candidate.bound < best.cutoff]
        try:
            turn = partial(self._turn, problem_of, len(batch) == 1)
            self._gap_work += sum(map_tasks(turn, batch, self.run, len(best.net) > _ROWS_WORTH_A_THREAD))
        finally:
            for candidate in batch:
                if candidate.problem:
                    best.merge(candidate.problem.best)
                    if self._listed and candidate.problem.proof:
                        self._listed.solved(candidate.order, candidate.problem.bound, candidate.problem.proof)
                    if best.net.ordered:
                        best.raise_bound(candidate.problem.bound, self._listed)
        for candidate in batch:
            assert candidate.problem
            candidate.bound = max(candidate.bound, candidate.problem.bound)
            if self._waiting or len(batch) > 1 or candidate.problem.tree.num_open:
                candidate.problem.end_turn()
            if candidate.problem.tree.num_open:
                self._suspend(candidate)

    def _turn(self, problem_of: Callable[[Ints], OneOrder], is_alone: bool, candidate: _Candidate) -> int:
        """Returns the work done."""
        work = candidate.problem.work if candidate.problem else 0
        problem = candidate.problem = candidate.problem or problem_of(candidate.order)
        problem.best.merge(self.best)
        problem.solve(candidate.max_nodes, is_alone)
        return problem.work - work

    def _suspend(self, candidate: _Candidate) -> None:
        if self._num_suspended < self.max_suspended:
            self._num_suspended += 1
            candidate.max_nodes = min(2 * candidate.max_nodes + 2, 16)
        else:
            candidate.problem, candidate.max_nodes = None, 4 * candidate.max_nodes
        heapq.heappush(self._waiting, candidate)

"""The orders that still need their gap problem solved, least bound first."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, field

from lloc_opt.engines.search.gaps import GapProblem
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.run import Run
from lloc_opt.runtime.tasks import map_tasks

# Each holds an LP. Beyond this many, an unfinished one starts afresh at its next turn.
_MAX_SUSPENDED = 48

_MAX_BATCH = 8
_ROWS_WORTH_A_THREAD = 500

# In nodes of the walk over orders.
_WORK_PER_NODE_AND_ROW = 6


@dataclass(order=True)
class _Candidate:
    bound: int
    serial: int
    order: Ints = field(compare=False)
    max_nodes: int = field(default=1, compare=False)
    problem: GapProblem | None = field(default=None, compare=False)


class Candidates:
    def __init__(self, best: Incumbent, run: Run, on_work: Callable[[int], None]) -> None:
        self._best, self._run, self._on_work = best, run, on_work
        self._heap: list[_Candidate] = []
        self._in_hand: list[_Candidate] = []
        self._num_added = self._num_suspended = self._num_turns = 0

    def add(self, bound: int, order: Ints) -> None:
        heapq.heappush(self._heap, _Candidate(bound, self._num_added, order))
        self._num_added += 1

    def __len__(self) -> int:
        return len(self._heap)

    @property
    def least_bound(self) -> int:
        return min([self._best.violated] + [candidate.bound for candidate in self._in_hand + self._heap[:1]])

    def advance(self) -> None:
        """Give the most promising candidates a turn each. Their results do not depend on the threads."""
        best = self._best
        # Early turns go singly: each may lower the cut-off and so spare the next.
        size = min(len(self._heap), _MAX_BATCH, 1 + self._num_turns // 2)
        batch = self._in_hand = [heapq.heappop(self._heap) for _ in range(size)]
        self._num_suspended -= sum(candidate.problem is not None for candidate in batch)
        self._num_turns += size
        nodes = sum(candidate.max_nodes for candidate in batch)
        worth_threads = len(best.net) > _ROWS_WORTH_A_THREAD
        try:
            finished = map_tasks(self._turn, batch, self._run, worth_threads)
        finally:
            for candidate in batch:
                if problem := candidate.problem:
                    candidate.bound = max(candidate.bound, problem.lower_bound)
                    if problem.positions is not None:
                        best.offer(problem.positions)
        for candidate, done in zip(batch, finished, strict=True):
            if not done:
                self._suspend(candidate)
            elif best.proof is not None and candidate.problem:
                best.proof.add([candidate.problem.proof])
        self._in_hand = []
        if self.least_bound < best.violated:
            self._on_work(_WORK_PER_NODE_AND_ROW * nodes * len(best.net))

    def _turn(self, candidate: _Candidate) -> bool:
        best = self._best
        record = best.proof is not None
        if candidate.bound >= best.violated and not record:
            return True
        if candidate.problem is None:
            candidate.problem = GapProblem(best.net, candidate.order, best.violated, self._run, record)
        candidate.problem.violated = best.violated
        return candidate.problem.search.solve(candidate.max_nodes)

    def _suspend(self, candidate: _Candidate) -> None:
        if self._num_suspended < _MAX_SUSPENDED:
            self._num_suspended += 1
            candidate.max_nodes = min(2 * candidate.max_nodes + 2, 16)
        else:
            candidate.problem, candidate.max_nodes = None, 4 * candidate.max_nodes
        heapq.heappush(self._heap, candidate)

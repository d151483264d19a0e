"""An incremental SAT solver that never blocks for long, and core-guided MaxSAT on top of it."""

from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np

from lloc_opt.backends.counter import Counter
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.runtime import clock
from lloc_opt.runtime.run import Run

with clock.paused():
    from pysat.formula import WCNF, IDPool
    from pysat.solvers import Solver

_CONFLICTS_PER_SLICE = 1000
_PROPAGATIONS_PER_SLICE = 1_000_000
_CLAUSES_PER_CHUNK = 50_000


class SatSolver:
    """Glucose, which leaves Ctrl-C to Python and whose proofs need only unit propagation."""

    def __init__(self, run: Run, with_proof: bool = False) -> None:
        self._run = run
        self._glucose: Any = Solver(name="glucose4", with_proof=with_proof)
        self._pool: Any = IDPool()
        self._with_proof = with_proof
        self._steps: list[str] = []
        self.counters: list[tuple[Counter, int]] = []  # Each with the weight of its core.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._glucose.delete()

    @property
    def num_variables(self) -> int:
        return int(self._pool.top)

    def new_variables(self, count: int) -> Ints:
        self._pool.top += count
        return np.arange(self._pool.top - count, self._pool.top) + 1

    def add(self, clause: Iterable[int]) -> None:
        self._glucose.add_clause(clause)

    def add_all(self, clauses: Ints) -> None:
        add = self._glucose.solver.add_clause
        for start in range(0, len(clauses), _CLAUSES_PER_CHUNK):
            self._run.check()
            # A list for each clause would keep waking the garbage collector.
            for clause in zip(*clauses[start : start + _CLAUSES_PER_CHUNK].T.tolist(), strict=True):
                add(clause)

    def prefer(self, literals: Ints) -> None:
        self._glucose.set_phases(literals.tolist())

    def solve(self, assumptions: list[int], conflicts: int = _CONFLICTS_PER_SLICE) -> bool | None:
        """Whether the clauses can hold with these literals, or None after about this many conflicts."""
        self._run.check()
        self._glucose.conf_budget(conflicts)
        self._glucose.prop_budget(_PROPAGATIONS_PER_SLICE)
        # Without `expect_interrupt`, PySAT replaces the handler of Ctrl-C.
        verdict: bool | None = self._glucose.solve_limited(assumptions, expect_interrupt=True)
        if verdict is False and self._with_proof:
            self._note_step((-self.core()).tolist())
        return verdict

    @property
    def conflicts(self) -> int:
        return int(self._glucose.accum_stats()["conflicts"])

    def model(self) -> Bools:
        """The value of variable v is entry v."""
        return np.array([0, *self._glucose.get_model()]) > 0

    def core(self) -> Ints:
        """Assumptions that cannot hold together."""
        return np.array(self._glucose.get_core() or [], np.int64)

    def new_steps(self) -> list[str]:
        """The DRUP lines since the last call, cores included: clauses that propagate, and deletions."""
        # Glucose ends each refutation with the empty clause, even one that rests on assumptions.
        steps, self._steps = self._steps + [line for line in self._glucose.get_proof() if line != "0"], []
        self._glucose.solver.prfile.seek(0)
        self._glucose.solver.prfile.truncate()
        return steps

    def _note_step(self, clause: list[int]) -> None:
        self._steps = [*self.new_steps(), " ".join(map(str, [*clause, 0]))]

    def count_core(self, literals: list[int], weight: int) -> Counter:
        """The solver has shown that one of these literals is true, which costs this weight."""
        counter = Counter(literals)
        counter.count_to(1, self._pool.id, self.add)
        self.counters.append((counter, weight))
        if self._with_proof:
            self._note_step(counter.rhs[:1])
        return counter

    def count_to(self, counter: Counter, most: int) -> None:
        """Make this the only counter, in which each true literal costs 1."""
        counter.count_to(most, self._pool.id, self.add)
        self.counters = [(counter, 1)]

    def minimise(
        self, soft: Ints, weights: Ints, decide: Callable[[list[int], int], bool | None]
    ) -> int | None:
        """The least weight of false `soft` literals, by RC2 (Ignatiev, Morgado and Marques-Silva, 2019).

        `decide(assumptions, bound)` stands in for `solve`, and may add clauses. It is told the bound that is
        proved so far. Where it returns None, the search ends and so does this.
        """
        from pysat.examples.rc2 import RC2Stratified

        solver = self

        class LazyRC2(RC2Stratified):
            def _call_oracle(self, assumptions: list[int], expect_interrupt: bool = False) -> bool:
                if (verdict := decide(assumptions, self.cost)) is None:
                    raise _Abandoned
                return verdict

            def minimize_core(self) -> None:
                self.core: list[int] = solver._smaller_core(sorted(self.core, key=self.wght.__getitem__))

            def create_sum(self, bound: int = 1) -> Counter:
                counter = solver.count_core(self.rels, int(self.minw))
                counter.count_to(bound + 1, self.pool.id, solver.add)
                return counter

            def update_sum(self, assump: int) -> tuple[Counter, int]:
                counter, bound = self.tobj[assump], self.bnds[assump] + 1
                counter.count_to(bound + 1, self.pool.id, solver.add)
                return counter, bound

            def exhaust_core(self, tobj: Counter) -> int | None:
                # Where all of a core must fail RC2 adds that as clauses, which propagation cannot confirm.
                if (bound := super().exhaust_core(tobj)) is None and solver._with_proof:
                    self.rels: list[int] = []
                return bound

        formula = WCNF()
        formula.extend([[literal] for literal in soft.tolist()], weights.tolist())
        with LazyRC2(formula, blo="div", exhaust=True, nohard=self._with_proof) as rc2:
            rc2.oracle.delete()
            rc2.oracle, rc2.pool = self._glucose, self._pool
            try:
                rc2.compute()
            except _Abandoned:
                return None
            return int(rc2.cost)

    def _smaller_core(self, core: list[int]) -> list[int]:
        for literal in list(core):
            rest = [other for other in core if other != literal]
            if 0 < len(rest) < len(core) and self.solve(rest, conflicts=50) is False:
                core = self.core().tolist()
        return core


class _Abandoned(Exception):
    pass

"""The clauses of a problem, which grow as models turn out to be impossible."""

from typing import Self

import numpy as np

from lloc_opt.backends.sat import SatSolver
from lloc_opt.engines.sat.transitivity import triangles_of_cycles, triangles_of_pairs
from lloc_opt.geometry.farkas import MAX_ITEMS, point_or_rays
from lloc_opt.geometry.forms import chain, comparison_forms, negated
from lloc_opt.models.cnf import forbidden_paths, left_literal
from lloc_opt.problem.arrays import Bools, Ints, Positions
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

# Work is counted in the solver's conflicts. Looking at a model costs about this many.
_WORK_PER_MODEL = 15
# More rays make each model dearer to refute, and quadruples then need far fewer models.
_RAYS_PER_MODEL = 3
# Easy formulas are decided before the clauses of transitivity would pay for themselves.
_CONFLICTS_BEFORE_CLOSURE = 100
_CONFLICTS_PER_SLICE = 1000
_PAIRS_PER_CHUNK = 100_000


class TooLarge(Exception):
    """The gaps would need a larger LP than we allow."""


class Formula:
    """The encoding of `models.cnf`, with variables only for the pairs that some clause mentions.

    Row r has selector r + 1. With `record`, `triples` and `rays` (forms and multipliers) keep the reasons
    for the lazy clauses.
    """

    def __init__(self, net: Net, run: Run, record: bool = False) -> None:
        self.net, self._run, self._record = net, run, record
        self.solver = SatSolver(run, with_proof=record)
        self.selectors = self.solver.new_variables(len(net))
        self.variables = np.empty(0, np.int64)
        self.pairs = np.empty((0, 2), np.int64)
        self.triples: list[Ints] = []
        self.rays: list[tuple[Ints, Positions]] = []
        self._variable_of: dict[int, int] = {}
        self._num_models = self._num_closed = 0
        self._next_closure = _CONFLICTS_BEFORE_CLOSURE
        for rows, paths in forbidden_paths(net.rows):
            if len(rows):
                literals = self._literals(paths[:, :-1], paths[:, 1:])
                self.solver.add_all(-np.column_stack([self.selectors[rows], literals]))
        a, b, c, d = net.rows.T
        # Two forms per row, each resting on one literal. A triplet's first only says which of b and d is
        # left, so it needs no selector.
        self._forms = np.concatenate(comparison_forms(net.rows))
        self._signs = self._literals(np.concatenate([np.where(a == c, b, c), c]), np.concatenate([d, d]))
        self._needs = np.concatenate([self.selectors * (a != c), self.selectors])
        self.mirror = 0 if net.ordered else int(np.bincount(abs(self._signs)).argmax())
        if self.mirror:
            self.solver.add([self.mirror])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.solver.__exit__()

    @property
    def work(self) -> int:
        return self.solver.conflicts + _WORK_PER_MODEL * self._num_models

    def prefer(self, positions: Positions) -> None:
        """Start the search from the order of this placement, or of its mirror image."""
        rising = np.asarray(positions[self.pairs[:, 0]] < positions[self.pairs[:, 1]], bool)
        mirrored = (self.variables[~rising] == self.mirror).any()
        self.solver.prefer(np.where(rising != mirrored, self.variables, -self.variables))

    def decide(self, rows: Ints, work: float = np.inf) -> tuple[Positions | None, Ints | None]:
        """A placement that satisfies these rows, or some of them that conflict, or after `work` neither."""
        assumptions = self.selectors[rows].tolist()
        limit = self.work + work
        while True:
            verdict = self.solve(assumptions)
            if verdict is False:
                return None, np.sort(self.solver.core() - 1)
            if verdict and (positions := self.realise(self.solver.model(), rows)) is not None:
                return positions, None
            if self.work >= limit:
                return None, None

    def solve(self, assumptions: list[int]) -> bool | None:
        """One slice of the solver's work on the clauses so far."""
        if self.solver.conflicts >= self._next_closure and not self.net.ordered:
            # With only some of its triangles a formula can be far harder than with all.
            self._forbid_cycles(triangles_of_pairs(self.pairs, self._num_closed, self.net.num_items))
            self._num_closed, self._next_closure = len(self.pairs), 4 * self.solver.conflicts
        return self.solver.solve(assumptions, min(self._next_closure, _CONFLICTS_PER_SLICE))

    def realise(self, model: Bools, rows: Ints) -> Positions | None:
        """A placement that satisfies these rows. Failing that, add clauses that exclude the model."""
        net = self.net
        self._num_models += 1
        if not net.ordered:
            arcs = np.where(model[self.variables, None], self.pairs, self.pairs[:, ::-1])
            if len(triples := triangles_of_cycles(arcs, net.num_items)):
                self._forbid_cycles(triples)
                return None
        if net.num_items > MAX_ITEMS:
            raise TooLarge
        used = np.concatenate([rows, rows + len(net)])
        signs, needs, forms = self._signs[used], self._needs[used], self._forms[used]
        rising = model[abs(signs)] == (signs > 0)
        signs, forms = np.where(rising, signs, -signs), np.where(rising[:, None], forms, negated(forms))
        if net.ordered:
            forms = np.concatenate([forms, chain(np.arange(net.num_items))])
        answer = point_or_rays(forms, net.num_items, self._run, _RAYS_PER_MODEL, short=True)
        if not isinstance(answer, list):
            return answer
        for ray in answer:
            assumed = ray.rows[ray.rows < len(used)]
            self.solver.add({*(-signs[assumed]).tolist(), *(-needs[assumed]).tolist()} - {0})
            if self._record:
                self.rays.append((forms[ray.rows], ray.multipliers))
        return None

    def _forbid_cycles(self, triples: Ints) -> None:
        cycles = self._literals(triples, triples[:, [1, 2, 0]])
        self.solver.add_all(np.concatenate([cycles, -cycles]))
        if self._record:
            self.triples.append(triples)

    def _literals(self, left: Ints, right: Ints) -> Ints:
        """The literals "`left` lies left of `right`", with new variables where they are needed."""
        dense = left_literal(left, right)
        keys, first, inverse = np.unique(abs(dense).ravel(), return_index=True, return_inverse=True)
        variables = np.zeros(len(keys), np.int64)
        for start in range(0, len(keys), _PAIRS_PER_CHUNK):
            self._run.check()
            chunk = slice(start, start + _PAIRS_PER_CHUNK)
            variables[chunk] = [self._variable_of.get(key, 0) for key in keys[chunk].tolist()]
        if len(new := np.flatnonzero(variables == 0)):
            variables[new] = self.solver.new_variables(len(new))
            self._variable_of.update(zip(keys[new].tolist(), variables[new].tolist(), strict=True))
            pairs = np.column_stack([left.ravel()[first[new]], right.ravel()[first[new]]])
            self.pairs = np.concatenate([self.pairs, np.sort(pairs, axis=1)])
            self.variables = np.concatenate([self.variables, variables[new]])
            if self.net.ordered:
                self.solver.add_all(variables[new, None])
        return np.sign(dense) * variables[inverse].reshape(dense.shape)

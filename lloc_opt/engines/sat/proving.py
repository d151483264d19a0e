"""Refute a conflict once more, and keep the reasons."""

from itertools import pairwise

import numpy as np

from lloc_opt.engines.sat.deciding import part_of
from lloc_opt.engines.sat.formula import Formula
from lloc_opt.engines.sat.questions import distinct_rows, impossible_and_open
from lloc_opt.models.cnf import forbidden_paths
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.conflict_proof import ConflictProof, Pair, Term
from lloc_opt.problem.instance import Instance
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Run


def prove_conflict(instance: Instance, conflict: list[int], order: Ints | None, run: Run) -> ConflictProof:
    """`order` lists the items from left to right, where it is given. The run may end this with `Stopped`."""
    rows = instance.rows[conflict]
    never, open_rows = impossible_and_open(rows, instance.weights[conflict])
    if len(never):
        return ConflictProof(conflict, None, _impossible_row(*rows[never[0]].tolist()), [[]])
    ordered = order is not None
    order = np.arange(instance.num_items) if order is None else order
    net, _ = distinct_rows(instance.num_items, np.argsort(order)[rows[open_rows]], ordered, run)
    ranks, net = part_of(net, np.arange(len(net)))
    items = order[ranks]
    with Formula(net, run, record=True) as formula:
        formula.solver.add_all(formula.selectors[:, None])
        if formula.decide(np.arange(len(net)))[1] is None:
            raise SolverError("the rows of a conflict can all hold")
        literals: dict[int, Pair] = {}
        for variable, (i, j) in zip(formula.variables.tolist(), items[formula.pairs].tolist(), strict=True):
            literals[variable], literals[-variable] = (i, j), (j, i)
        # The selectors hold from the start, so no learnt clause needs them.
        steps = [
            [literals[literal] for literal in clause if literal in literals]
            for clause in formula.solver.learnt_clauses()
            if not any(0 < literal <= len(net) for literal in clause)
        ]
    lemmas: list[list[Term]] = []
    for indices, paths in forbidden_paths(net.rows):
        lemmas += map(_nested, items[paths].tolist(), map(set, items[net.rows[indices, 2:]].tolist()))
    for triples in formula.triples:
        for i, j, k in items[triples].tolist():
            lemmas += [_cycle(i, j, k), _cycle(k, j, i)]
    for forms, multipliers in formula.rays:
        lemmas.append(list(map(_term, multipliers.tolist(), items[forms].tolist())))
    return ConflictProof(conflict, literals.get(formula.mirror), lemmas, [*filter(None, steps), []])


def _impossible_row(a: int, b: int, c: int, d: int) -> list[list[Term]]:
    if c == d:
        return [[Term(1, (c, c), (a, b)), Term(1, (c, c), (b, a))]]
    return [[Term(1, far, far)] for far in ((c, d), (d, c))]


def _nested(path: list[int], far: set[int]) -> list[Term]:
    """The steps of the path add up to its near pair, and one of them is the far pair."""
    return [Term(1, step, (path[0], path[-1]) if set(step) == far else None) for step in pairwise(path)]


def _cycle(i: int, j: int, k: int) -> list[Term]:
    return [Term(1, (i, j)), Term(1, (j, k)), Term(1, (k, i))]


def _term(multiplier: int, form: list[int]) -> Term:
    p, q, r, s = form
    if q == r:
        return Term(multiplier, (s, p))
    return Term(multiplier, (r, q)) if p == s else Term(multiplier, (r, p), (q, s))

"""Refute a conflict once more, and keep the reasons."""

from itertools import islice

import numpy as np

from lloc_opt.engines.sat.deciding import part_of
from lloc_opt.engines.sat.formula import Formula
from lloc_opt.engines.sat.lemmas import lemmas_of
from lloc_opt.engines.sat.questions import distinct_rows, impossible_and_open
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
        learnt = [list(map(int, step.split()[:-1])) for step in formula.solver.new_steps() if step[0] != "d"]
        steps = [
            [literals[literal] for literal in clause if literal in literals]
            for clause in learnt
            if not any(0 < literal <= len(net) for literal in clause)
        ]
    lengths, ends, multipliers = lemmas_of(formula)
    terms = iter(zip(multipliers.tolist(), items[ends].tolist(), strict=True))
    lemmas = [
        [
            Term(multiplier, (c, d), None if a == b else (a, b))
            for multiplier, (a, b, c, d) in islice(terms, length)
        ]
        for length in lengths.tolist()
    ]
    return ConflictProof(conflict, literals.get(formula.mirror), lemmas, [*filter(None, steps), []])


def _impossible_row(a: int, b: int, c: int, d: int) -> list[list[Term]]:
    if c == d:
        return [[Term(1, (c, c), (a, b)), Term(1, (c, c), (b, a))]]
    return [[Term(1, far, far)] for far in ((c, d), (d, c))]

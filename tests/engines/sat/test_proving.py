from collections import Counter
from itertools import combinations

import pytest
from oracles import awkward_instance

import lloc_opt
from lloc_opt.engines.sat.proving import prove_conflict
from lloc_opt.problem.orders import resolve_order
from lloc_opt.runtime.run import Run


def clause_of(lemma, comparisons):
    total = Counter()
    for multiplier, (c, d), near in lemma:
        assert multiplier > 0
        assert (frozenset(near), frozenset((c, d))) in comparisons if near else c != d
        a, b = near or (c, c)
        for item, sign in ((d, 1), (c, -1), (b, -1), (a, 1)):
            total[item] += sign * multiplier
    assert lemma
    assert not any(total.values())
    return {(d, c) for _, (c, d), _ in lemma if c != d}


def propagation_refutes(clauses, true):
    while True:
        size = len(true)
        for clause in clauses:
            possible = [(i, j) for i, j in clause if (j, i) not in true]
            if not possible:
                return True
            if len(possible) == 1:
                true.add(possible[0])
        if len(true) == size:
            return False


def assert_proved(instance, order=None):
    conflict = lloc_opt.check(instance, order=order).conflict
    if conflict is None:
        return 0
    order = resolve_order(instance, order)
    proof = prove_conflict(instance, conflict, order, Run())
    comparisons = {(frozenset(row[:2]), frozenset(row[2:])) for row in instance.rows[proof.rows].tolist()}
    clauses = [clause_of(lemma, comparisons) for lemma in proof.lemmas]
    if order is not None:
        assert proof.mirror is None
        clauses += [{pair} for pair in combinations(order.tolist(), 2)]
    elif proof.mirror:
        clauses.append({proof.mirror})
    for step in proof.steps:
        assert propagation_refutes(clauses, {(j, i) for i, j in step})
        clauses.append(set(step))
    assert proof.steps[-1] == []
    return len(proof.steps)


@pytest.mark.parametrize("width", [3, 4])
@pytest.mark.parametrize("order", [None, [3, 1, 4, 0, 5, 2]])
def test_awkward_conflicts_are_proved(width, order):
    instances = [lloc_opt.Instance.from_rows(*awkward_instance(seed, width=width)) for seed in range(40)]
    assert sum(assert_proved(instance, order) > 0 for instance in instances) > 10


def test_conflicts_that_need_a_search_are_proved():
    instances = [lloc_opt.generate("gauss", 10, 70, 0.15, seed, seed % 2 == 0)[0] for seed in range(8)]
    rows = lloc_opt.generate("flip", 50, 500, noise=0, seed=1)[0].rows.copy()
    rows[:3] = rows[:3, [2, 3, 0, 1]]
    instances.append(lloc_opt.Instance.from_indices(range(50), rows))
    assert max(map(assert_proved, instances)) > 5

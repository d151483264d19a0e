"""Offer each rule steps at random. Z3, or plain enumeration, confirms all that it accepts."""

import random
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, pairwise, permutations, product

import numpy as np
import pytest
import z3

from lloc_opt.certificate import cycles, ends, propagation, statements
from lloc_opt.certificate.margins import MarginTable
from lloc_opt.certificate.records import Rejected
from lloc_opt.certificate.statements import Inequality, statement_numbers
from lloc_opt.certificate.trees import as_clauses, joined

X = z3.Reals("a b c d e")


def is_possible(*conditions):
    solver = z3.Solver()
    solver.add(*conditions)
    return solver.check() == z3.sat


def closer(a, b, c, d):
    return z3.Abs(X[a] - X[b]) < z3.Abs(X[c] - X[d])


def holds(kind, a, b, c, d, x):
    is_between = min(x[c], x[d]) < x[a] < max(x[c], x[d])
    return [abs(x[a] - x[b]) < abs(x[c] - x[d]), x[c] < x[d], is_between, not is_between][kind]


def numbered(spelt, size):
    kinds, *items = np.array(spelt).T
    return statement_numbers(kinds, items, size)


def random_rows(rng, size, count):
    return np.array([sum(rng.sample(list(combinations(range(size), 2)), 2), ()) for _ in range(count)])


def test_the_cells_of_five_items_are_all_there():
    cells = statements.all_cells().tolist()
    rising = [x for x in cells if x == sorted(x)]
    assert sorted(cells) == sorted([x[k] for k in order] for x in rising for order in permutations(range(5)))
    pairs = list(combinations(range(5), 2))
    others = [z3.Distinct([X[j] - X[i] for i, j in pairs]), *(a < b for a, b in pairwise(X))]
    for x in rising:
        ranked = sorted(pairs, key=lambda pair: x[pair[1]] - x[pair[0]])
        assert len({x[j] - x[i] for i, j in pairs}) == 10
        others.append(z3.Or([X[b] - X[a] > X[d] - X[c] for (a, b), (c, d) in pairwise(ranked)]))
    assert not is_possible(*others)
    assert is_possible(*others[:-1])


def test_statements_with_one_number_say_one_thing():
    spelt = list(product(range(4), repeat=5))
    numbers = numbered(spelt, 4).tolist()
    for x in [*permutations([0, 1, 3, 7]), *permutations([0, 3, 4, 9])]:
        said = {(abs(n), holds(*each, x) == (n > 0)) for n, each in zip(numbers, spelt, strict=True) if n}
        assert len(said) == len(dict(said)) == 15 + 6 + 12


@pytest.mark.campaign
def test_an_inequality_is_accepted_up_to_its_true_side():
    rng, cells = random.Random(0), statements.all_cells().tolist()
    for _ in range(12):
        terms = []
        while len(terms) < 14:
            term = [rng.randrange(4), *rng.choices(range(5), k=4)]
            terms += [[rng.randint(1, 3), *term]] * bool(numbered([term], 5)[0])
        least = min(sum(factor for factor, *term in terms if holds(*term, x)) for x in cells)
        accepted = []
        for side in (least, least + 1):
            with suppress(Rejected):
                accepted.append(Inequality.confirmed({"terms": np.ravel(terms).tolist(), "side": side}).side)
        assert accepted == [least] * (least > 0)


@pytest.mark.campaign
def test_every_lemma_that_is_accepted_holds():
    rng, accepted = random.Random(0), 0
    spelt = list(product(range(4), repeat=5))
    meaning = dict(zip(numbered(spelt, 4).tolist(), spelt, strict=True))
    placements = [
        x for points in ([0, 1, 3, 7], [0, 3, 4, 9], [0, 2, 6, 9], [0, 4, 6, 9]) for x in permutations(points)
    ]
    for _ in range(60_000):
        forms = np.array([rng.choices(range(4), k=6) for _ in range(rng.randint(1, 3))])
        if np.bincount(forms[:, [0, 3, 1, 2]].ravel(), np.tile([1, 1, -1, -1], len(forms))).any():
            continue
        for form in forms:
            form[4:] = form[rng.choice([[2, 3], [2, 3], [0, 3], [2, 1], [3, 2], [0, 1], [4, 5]])]
        record = {"lemmas": forms.ravel().tolist(), "lengths": [len(forms)], "multipliers": [1] * len(forms)}
        with suppress(Rejected):
            clause = statements.lemmas(record, 4).literals.tolist()
            accepted += 1
            terms = [(meaning[n], True) if n in meaning else (meaning[-n], False) for n in clause]
            assert all(any(holds(*term, x) == sign for term, sign in terms) for x in placements), forms
    assert accepted > 50


@pytest.mark.campaign
def test_every_conflict_that_is_accepted_under_a_start_is_one():
    rng, accepted = random.Random(0), 0
    for _ in range(3000):
        rows, start = random_rows(rng, 5, rng.randint(1, 3)), rng.sample(range(5), rng.randint(1, 4))
        record = {
            "placed": len(start),
            "starts": start,
            "counts": [1],
            "lengths": [len(rows)],
            "amounts": [1],
        }
        record |= {"rows": list(range(len(rows))), "multipliers": rng.choices([1, 1, 1, 2], k=len(rows))}
        record |= rng.choice(
            [
                {},
                {},
                {},
                {"amounts": [0]},
                {"counts": [0], "lengths": [], "amounts": [], "rows": [], "multipliers": []},
            ]
        )
        with suppress(Rejected):
            if ends.closed_starts(record, 5, rows, np.ones(len(rows), np.int64), 1):
                accepted += 1
                middle = [item for item in range(5) if item not in start]
                known = [
                    X[a] < X[b] for m in middle for a, b in pairwise([*start[::2], m, *start[1::2][::-1]])
                ]
                assert not is_possible(*known, *(closer(*row) for row in rows)), (start, rows)
    assert accepted > 100


def test_the_starts_cover_each_order_or_its_mirror_image():
    found = [tuple(batch[0].tolist()) for batch in ends.open_orders({(1,), (0, 3, 2)}, 5)]
    expected = [
        o for o in permutations(range(5)) if o[0] < o[4] and o[0] != 1 and (o[0], o[4], o[1]) != (0, 3, 2)
    ]
    assert sorted(found) == expected


@pytest.mark.campaign
def test_every_cycle_that_is_accepted_is_a_conflict():
    rng = random.Random(0)
    for is_ordered in (False, True):
        sizes = np.array(rng.choices([1, 2, 3, 3, 4], k=1500 if is_ordered else 20_000))
        rows = random_rows(rng, 4, sizes.sum())
        is_accepted = cycles.are_conflicts(as_clauses(sizes, np.arange(len(rows)) + 1), rows, 4, is_ordered)
        known = [a < b for a, b in pairwise(X)] * is_ordered
        accepted = [
            own for own, is_one in zip(np.split(rows, sizes.cumsum()), is_accepted, strict=False) if is_one
        ]
        assert len(accepted) > 100
        for own in accepted[:400]:
            assert not is_possible(*known, *(closer(*row) for row in own)), own


@pytest.mark.campaign
def test_every_cut_that_is_accepted_under_a_margin_holds():
    rng, accepted = random.Random(0), 0
    line = [X[0] == 0, X[3] == 1, *(a <= b for a, b in pairwise(X))]
    for _ in range(1500):
        margin, forms = Fraction(1, rng.randint(1, 4)), [rng.choices(range(4), k=4) for _ in range(3)]
        literals = [rng.choice([-1, -1, 1]) * (k + 1) for k in range(rng.randint(1, 3))]
        record = {"lengths": [len(literals)], "literals": literals}
        with suppress(Rejected):
            table = MarginTable({"reaches": np.ravel(forms).tolist()}, 4, margin)
            table.clauses(record | {"multipliers": rng.choices([1, 1, 2], k=len(literals))})
            accepted += 1
            reached = [X[p] + X[q] - X[r] - X[s] >= z3.RealVal(str(margin)) for p, q, r, s in forms]
            assert not is_possible(*line, *(reached[abs(n) - 1] == (n < 0) for n in literals))
    assert accepted > 100


def test_propagation_accepts_only_what_follows_and_counters_exclude_no_point():
    rng, accepted = random.Random(0), 0
    counters = [[[1], [-2], [6, 7]], [[6, 7], [3], [8, 9]]]
    defined, counted = propagation.counters(counters, np.arange(9) >= 5)
    points = []
    for bits in product([False, True], repeat=5):
        count = bits[0] + (not bits[1])
        bits += (count >= 1, count >= 2, count + bits[2] >= 1, count + bits[2] >= 2)
        points.append({(k + 1) * (1 if bit else -1) for k, bit in enumerate(bits)})
        for rows in (defined, counted):
            assert (np.bincount(rows.row_of, np.isin(rows.literals, list(points[-1]))) >= rows.sides).all()

    def clause(most):
        return [rng.choice([-1, 1]) * rng.randint(1, 9) for _ in range(rng.randint(1, most))]

    for _ in range(400):
        given = [clause(4) for _ in range(6)]
        models = [point for point in points if all(point & set(each) for each in given)]
        rows = as_clauses(np.array(list(map(len, given))), np.concatenate(given))
        checker = propagation.Propagation(joined([rows, defined]), np.zeros(9, np.int64))
        for number in range(6):
            step = clause(3)
            with suppress(Rejected):
                checker.take({"lengths": [len(step)], "literals": step, "forget": [0] * (number % 2)})
                accepted += 1
                forced = {int(sign * (k + 1)) for k, sign in enumerate(checker.state) if sign}
                assert all(point & set(step) and forced <= point for point in models)
    assert accepted > 400

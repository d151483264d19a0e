"""Check that some comparisons cannot hold together.

If they could, they would in a placement without ties. The literal `(i, j)` says that item i lies left of item
j there; its negation is `(j, i)`.
"""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from lloc_opt.certificate.records import Record, Records, Rejected, indices, integers, lists, require
from lloc_opt.certificate.subject import Subject, pair_numbers
from lloc_opt.problem.arrays import Ints

Pair = tuple[int, int]


def check_conflict(
    subject: Subject, header: Record, value: int, order: Ints | None, records: Records
) -> None:
    num_items = len(subject.labels)
    rows = indices(header, "comparisons", num_items, width=4)
    conflict = _comparisons(rows, num_items)
    require(len(conflict) == value, f"the conflict has {len(conflict):,} comparisons, not the number claimed")
    given = _comparisons(subject.rows[subject.weights > 0], num_items)
    require(conflict <= given, "a comparison of the conflict is not in the data")
    clauses = _Clauses()
    if header.get("mirror") is not None:
        require(order is None, "in a given order, the mirror image is not allowed")
        clauses.add([_literal(header["mirror"], num_items)])
    ranks = None if order is None else np.argsort(order).tolist()
    for record in records:
        if "lemma" in record:
            clause = _lemma(lists(record, "lemma"), conflict, num_items)
        else:
            clause = [_literal(pair, num_items) for pair in lists(record, "step")]
            require(clauses.imply(clause), "unit propagation does not prove this step")
        clauses.add(clause)
        for i, j in clause if ranks else ():
            clauses.add([(i, j) if ranks and ranks[i] < ranks[j] else (j, i)])
    require(clauses.refuted, "the steps end before a contradiction")


def _comparisons(rows: Ints, num_items: int) -> set[Pair]:
    near, far = pair_numbers(rows, num_items)
    return set(zip(near.tolist(), far.tolist(), strict=True))


def _literal(pair: Any, num_items: int) -> Pair:
    require(len(set(integers(pair, "literal", 0, num_items - 1))) == len(pair) == 2, "a literal is two items")
    return pair[0], pair[1]


def _lemma(terms: list[Any], conflict: set[Pair], num_items: int) -> list[Pair]:
    """Each term is positive if c lies left of d. They add up to zero, so for some term it does not."""
    total: Counter[int] = Counter()
    for term in terms:
        require(
            len(integers(term, "term", 0)) in (3, 5) and term[0], "a term is a multiplier and 2 or 4 items"
        )
        multiplier, c, d, *near = term
        require(max(term[1:]) < num_items, "a term names an unknown item")
        a, b = near or (c, c)
        comparison = min(a, b) * num_items + max(a, b), min(c, d) * num_items + max(c, d)
        if not (comparison in conflict if near else c != d):
            raise Rejected("a term rests on no comparison of the conflict")
        for item, sign in ((d, 1), (c, -1), (b, -1), (a, 1)):
            total[item] += sign * multiplier
    require(terms and not any(total.values()), "the terms of this lemma do not add up to zero")
    return [(d, c) for _, c, d, *_ in terms if c != d]


class _Clauses:
    """Unit propagation. Each clause watches its first two literals, and is idle while neither is false."""

    def __init__(self) -> None:
        self._true: set[Pair] = set()
        self._watchers: dict[Pair, list[list[Pair]]] = defaultdict(list)
        self.refuted = False

    def add(self, clause: list[Pair]) -> None:
        possible = [literal for literal in dict.fromkeys(clause) if literal[::-1] not in self._true]
        if len(possible) > 1:
            for literal in possible[:2]:
                self._watchers[literal].append(possible)
        elif not possible or self._contradict(possible, []):
            self.refuted = True

    def imply(self, clause: list[Pair]) -> bool:
        assumed: list[Pair] = []
        implied = self.refuted or self._contradict([literal[::-1] for literal in clause], assumed)
        self._true.difference_update(assumed)
        return implied

    def _contradict(self, queue: list[Pair], trail: list[Pair]) -> bool:
        """Make the literals true, and those that follow, until one is false already. `trail` notes them."""
        true = self._true
        for literal in queue:
            false = literal[::-1]
            if false in true:
                return True
            if literal in true:
                continue
            true.add(literal)
            trail.append(literal)
            for clause in self._watchers.pop(false, []):
                if clause[0] == false:
                    clause[0], clause[1] = clause[1], false
                for place in range(2, len(clause)) if clause[0] not in true else ():
                    if clause[place][::-1] not in true:
                        clause[1], clause[place] = clause[place], false
                        break
                else:
                    queue.append(clause[0])
                self._watchers[clause[1]].append(clause)
        return False

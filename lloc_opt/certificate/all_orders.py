"""Trees whose variables are statements, so that one tree can cover every order of the items."""

import hashlib

import numpy as np

from lloc_opt.certificate.gaps import MAX_ITEMS
from lloc_opt.certificate.records import Record, Records, indices, integer, lists, numbers, require
from lloc_opt.certificate.statements import (
    CLOSER,
    LEFT,
    inequalities_in,
    instances,
    lemmas,
    statement_numbers,
)
from lloc_opt.certificate.trees import Rows, as_clauses, check_tree, joined, literals_in
from lloc_opt.problem.arrays import Ints


class Trees:
    """The first tree covers all placements. Each later one covers an open leaf, named by its statements."""

    def __init__(self, size: int, rows: Ints, weights: Ints, bound: int, is_ordered: bool) -> None:
        require(size <= MAX_ITEMS, f"a tree can be about {MAX_ITEMS:,} items at most")
        self._size, self._weights, self._bound, self._is_ordered = size, weights, bound, is_ordered
        self._answers = statement_numbers(CLOSER, rows.T, size)
        self._open: set[bytes] | None = None
        self.orders_apart: set[bytes] = set()  # Those that the trees leave to other proofs.

    @property
    def is_complete(self) -> bool:
        return self._open == set()

    def check(self, record: Record, records: Records) -> None:
        variables = _Variables(record)
        given = literals_in(record, "given", len(variables.meanings))
        state = np.zeros(len(variables.meanings), np.int64)
        state[abs(given) - 1] = np.sign(given)
        if self._open is None:
            self._require_harmless(variables.said_by(state))
            self._open = set()
        else:
            name = _name(variables.said_by(state))
            require(name in self._open, "the literals given are not those of an open leaf")
            self._open.remove(name)
        inequalities, still_open = inequalities_in(record), self._open

        def rows_of(source: Record) -> Rows:
            rows = joined(
                [
                    *instances(source, inequalities, self._size),
                    lemmas(source, self._size),
                    self._apart(source),
                ]
            )
            literals = variables.literals_for(rows.literals)
            require(literals.all(), "a row has a statement that is no variable")
            return rows._replace(literals=literals)

        counted = joined([])
        if "steps" in record:
            from lloc_opt.certificate.propagation import Propagation, counters

            clauses, counted = counters(lists(record, "counters"), variables.meanings == 0)
            propagation = Propagation(joined([rows_of(record), clauses]), state)
            for _ in range(integer(record, "steps")):
                step = next(records, None)
                require(step is not None, "the file ends among the steps")
                propagation.take(step or {})
            state = propagation.state
        # A row without a variable is taken to hold, which can only lower the bound.
        answers, costs = variables.literals_for(self._answers), np.zeros(len(state) + 1, np.int64)
        np.add.at(costs, abs(answers), -np.sign(answers) * self._weights)
        check_tree(
            records,
            lambda node: joined([rows_of(node), counted]),
            costs[1:],
            self._bound - int(self._weights[answers > 0].sum()),
            state,
            lambda leaf: still_open.add(_name(variables.said_by(leaf))),
        )

    def _apart(self, record: Record) -> Rows:
        """For each order, a clause that some two neighbours change places."""
        orders = indices(record, "apart", self._size, width=self._size)
        self.orders_apart.update(order.tobytes() for order in orders)
        c, d = orders[:, 1:].ravel(), orders[:, :-1].ravel()
        swaps = statement_numbers(LEFT, (c, c, c, d), self._size)
        return as_clauses(np.full(len(orders), self._size - 1), swaps)

    def _require_harmless(self, said: Ints) -> None:
        """One pair may be put in order, as mirror images violate the same. A known order settles all."""
        c, d = np.divmod(abs(said) // 3, self._size)
        are_pairs = ((c < d) & (abs(said) == statement_numbers(LEFT, (c, c, c, d), self._size))).all()
        is_allowed = (said > 0).all() if self._is_ordered else len(said) <= 1
        require(are_pairs and is_allowed, "the first tree does not cover all placements")


class _Variables:
    """Each has the number of a statement, or 0 if it is spare."""

    def __init__(self, record: Record) -> None:
        self.meanings = numbers(record, "variables", 1 - 2**62, 2**62 - 1)
        self._by_number = np.argsort(abs(self.meanings))
        self._numbers = np.append(abs(self.meanings)[self._by_number], 2**62)
        require(np.diff(self._numbers[self._numbers > 0]).all(), "a statement has two variables")
        self._literals = np.append((self._by_number + 1) * np.sign(self.meanings[self._by_number]), 0)

    def literals_for(self, statements: Ints) -> Ints:
        """It is 0 where there is none."""
        places = np.searchsorted(self._numbers, abs(statements))
        return self._literals[places] * np.sign(statements) * (self._numbers[places] == abs(statements))

    def said_by(self, state: Ints) -> Ints:
        require(self.meanings[state != 0].all(), "a spare variable is given, or set at an open leaf")
        return np.sort((state * self.meanings)[state != 0])


def _name(statements: Ints) -> bytes:
    return hashlib.sha256(statements.tobytes()).digest()

"""Check a bound on what every placement violates of the rows among some items, which are numbered from 0."""

from collections.abc import Callable, Iterator

import numpy as np

from lloc_opt.certificate.all_orders import Trees
from lloc_opt.certificate.cycles import check_cycles
from lloc_opt.certificate.gaps import GapTable
from lloc_opt.certificate.margins import MarginTable
from lloc_opt.certificate.records import Record, Records, Rejected, require
from lloc_opt.certificate.subject import Subject, net
from lloc_opt.certificate.trees import RowsOf, check_tree, shared_or_own
from lloc_opt.problem.arrays import Ints

MAX_LISTED_ITEMS = 62


class Section:
    """The bound leaves out what opposing rows cost in any case.

    Under a margin, a bound for the rows without it holds too: nudge the items apart, in any order that their
    ties allow, and every row that held by the margin still holds.
    """

    def __init__(self, subject: Subject, bound: int, is_ordered: bool) -> None:
        self._subject, self._size, self._is_ordered = subject, len(subject.labels), is_ordered
        self.bound = bound
        self._rows, self._weights, self._forced = net(subject)
        self._table: tuple[GapTable | MarginTable, RowsOf] | None = None
        self._closed_orders: set[bytes] = set()
        self._closed_starts: set[tuple[int, ...]] = set()
        self._trees: Trees | None = None

    def take_table(self, record: Record) -> None:
        table: GapTable | MarginTable
        if "reaches" not in record:
            table = GapTable(record, self._size)
        elif self._subject.margin:
            table = MarginTable(record, self._size, self._subject.margin)
        else:
            raise Rejected("the table is for a margin, and the claim has none")
        self._table = table, shared_or_own(record, table.clauses)

    def take_order(self, order: Ints, records: Records) -> None:
        """Read the tree for this order, which is over the variables of the latest table."""
        if self._table is None:
            raise Rejected("the orders have no table")
        (table, rows_of), ranks = self._table, np.argsort(order)
        require((order[ranks] == np.arange(self._size)).all(), "an order is not of one whole group")
        if isinstance(table, MarginTable):
            constant, costs = table.costs(ranks[self._subject.rows], self._subject.weights)
            constant -= self._forced
        else:
            constant, costs = table.costs(ranks[self._rows], self._weights)
        check_tree(records, rows_of, costs, self.bound - constant)
        self._closed_orders.add(order.tobytes())

    def take_starts(self, record: Record) -> None:
        from lloc_opt.certificate.ends import closed_starts  # The kernels take time to load.

        self._require_listable()
        self._closed_starts.update(closed_starts(record, self._size, self._rows, self._weights, self.bound))

    def take_statements(self, record: Record, records: Records) -> None:
        self._trees = self._trees or Trees(
            self._size, self._rows, self._weights, self.bound, self._is_ordered
        )
        self._trees.check(record, records)

    def take_cycles(self, records: Records) -> None:
        check_cycles(records, self._size, self._rows, self._weights, self.bound, self._is_ordered)

    def finish(self, cover: object, mirror: list[int], tell: Callable[[str], None]) -> None:
        """Every placement must be covered. An order and its mirror image reach the same values."""
        if cover == "statements":
            require(self._trees and self._trees.is_complete, "the trees leave some placements open")
            apart = self._trees.orders_apart if self._trees else set()
            require(apart <= self._closed_orders, "an order that the trees set apart has no proof")
        elif cover == "order":
            is_closed = np.arange(self._size).tobytes() in self._closed_orders
            require(self._is_ordered and is_closed, "no tree proves the bound for the given order")
        else:
            self._require_listable()
            for batch in self._open_orders(cover, mirror, tell):
                for order in batch:
                    if not {order.tobytes(), order[::-1].tobytes()} & self._closed_orders:
                        names = ", ".join(str(self._subject.labels[item]) for item in order)
                        raise Rejected(f"nothing rules out a better placement in the order {names}")

    def _open_orders(self, cover: object, mirror: list[int], tell: Callable[[str], None]) -> Iterator[Ints]:
        if cover == "ends":
            from lloc_opt.certificate import ends

            return ends.open_orders(self._closed_starts, self._size)
        from lloc_opt.certificate import orders

        require(cover == "merge", "the kind of cover is unknown")
        require(len(set(mirror)) == len(mirror) == 2, "two items must tell mirror images apart")
        a, b, c, d = self._rows.T
        anchor = np.where((a == c) | (a == d), a, b)
        is_triplet = (anchor == c) | (anchor == d)  # Rows of four different items are left to the trees.
        pay = np.zeros((self._size,) * 3, np.int64)
        pay[*np.stack([anchor, c + d - anchor, a + b - anchor])[:, is_triplet]] = self._weights[is_triplet]
        return orders.open_orders(pay, min(self.bound, int(pay.sum()) + 1), mirror[0], mirror[1], tell)

    def _require_listable(self) -> None:
        require(
            self._size <= MAX_LISTED_ITEMS, f"orders are listed for no more than {MAX_LISTED_ITEMS} items"
        )

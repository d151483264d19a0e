"""Check that a placement is optimal.

A comparison that holds goes on holding when the items move a little. So some best placement has no two equal
positions or distances, and the lower bound needs to cover only those.
"""

from dataclasses import dataclass, field

import numpy as np

from lloc_opt.certificate.gaps import GapTable
from lloc_opt.certificate.orders import MAX_FREE_ITEMS, open_orders
from lloc_opt.certificate.records import Record, Records, Rejected, exact, indices, integers, lists, require
from lloc_opt.certificate.subject import Subject, netted, pair_numbers, rows_of_pairs
from lloc_opt.certificate.trees import check_tree
from lloc_opt.problem.arrays import Bools, Ints


@dataclass
class _Group:
    """Items in rising number, their net rows, what the placement violates of those, and the orders closed."""

    items: list[int]
    rows: Ints
    weights: Ints
    bound: int
    closed: set[bytes] = field(default_factory=set)


def check_optimum(subject: Subject, header: Record, value: int, order: Ints | None, records: Records) -> None:
    num_items = len(subject.labels)
    positions = _positions(subject, header)
    require(order is None or (np.diff(positions[order]) > 0).all(), "the positions do not keep the order")
    violated = cost_of_answer(subject, header)
    require(violated == value, f"the positions violate {violated * subject.unit}, not the value claimed")
    rows, weights, forced = net(subject)
    paid = weights * _violated(rows, positions)
    require(forced + int(paid.sum()) == value, "the positions have a tie that it would pay to break")
    group_of = (
        np.zeros(num_items, np.int64) if order is not None or not paid.any() else _groups(num_items, rows)
    )
    groups = _paying_groups(group_of, rows, weights, paid)

    ranks = np.empty(num_items, np.int64)
    for record in records:
        orders = [indices(listing, "orders", num_items) for listing in lists(record, "orders")]
        require(orders and len(orders[0]), "the table has no orders")
        group = groups.get(int(group_of[orders[0][0]]))
        if group is None:
            raise Rejected("the table is for items that need no proof")
        require(all(sorted(o.tolist()) == group.items for o in orders), "an order is not of one whole group")
        table = GapTable(record, len(group.items))
        for items in orders:
            ranks[items] = np.arange(len(items))
            constant, costs = table.costs(ranks[group.rows], group.weights)
            check_tree(records, table.clauses, costs, group.bound - constant)
            group.closed.add(items.tobytes())

    for group in groups.values():
        if order is None:
            _check_all_orders(subject, group, positions)
        else:
            require(order.tobytes() in group.closed, "no tree proves the bound for the given order")


def _check_all_orders(subject: Subject, group: _Group, positions: np.ndarray) -> None:
    """An order and its mirror image reach the same values, so a tree for either closes both."""
    items = np.array(group.items, np.int64)
    require(len(items) <= MAX_FREE_ITEMS, f"a group has more than {MAX_FREE_ITEMS} items in free order")
    # Any two items tell mirror images apart. The two ends do it soonest.
    first, *_, second = np.argsort(positions[items]).tolist()
    pay = np.zeros((len(items),) * 3, np.int64)
    for (a, b, c, d), weight in zip(np.searchsorted(items, group.rows).tolist(), group.weights, strict=True):
        for anchor in {a, b} & {c, d}:  # Rows of four different items are left to the trees.
            pay[anchor, c + d - anchor, a + b - anchor] = weight
    for batch in open_orders(pay, group.bound, first, second):
        for order in items[batch]:
            if order.tobytes() not in group.closed and order[::-1].tobytes() not in group.closed:
                names = ", ".join(str(subject.labels[item]) for item in order)
                raise Rejected(f"nothing rules out a better placement in the order {names}")


def cost_of_answer(subject: Subject, header: Record) -> int:
    return int(subject.weights[_violated(subject.rows, _positions(subject, header))].sum())


def _positions(subject: Subject, header: Record) -> np.ndarray:
    listed = integers(header.get("positions"), "positions")
    require(len(listed) == len(subject.labels), "each item needs one position")
    return exact(listed, 2 * max(map(abs, listed)))


def _violated(rows: Ints, positions: np.ndarray) -> Bools:
    a, b, c, d = positions[rows.T]
    return np.asarray(abs(a - b) >= abs(c - d), bool)


def net(subject: Subject) -> tuple[Ints, Ints, int]:
    """Each question once, and the weight that a placement without ties violates besides."""
    num_items, rows = len(subject.labels), subject.rows
    near, far = pair_numbers(rows, num_items)
    never = (near == far) | (rows[:, 2] == rows[:, 3])
    asked = ~never & (rows[:, 0] != rows[:, 1])
    near, far, weights, lighter = netted(near[asked], far[asked], subject.weights[asked])
    return rows_of_pairs(near, far, num_items), weights, lighter + int(subject.weights[never].sum())


def _groups(num_items: int, rows: Ints) -> Ints:
    """For each item, one item that stands for all those which rows connect it with."""
    parent = list(range(num_items))

    def root(item: int) -> int:
        while parent[item] != item:
            parent[item] = parent[parent[item]]
            item = parent[item]
        return item

    for link in np.unique(rows[:, :1] * num_items + rows[:, 1:]).tolist():
        parent[root(link // num_items)] = root(link % num_items)
    return np.array([root(item) for item in range(num_items)], np.int64)


def _paying_groups(group_of: Ints, rows: Ints, weights: Ints, paid: Ints) -> dict[int, _Group]:
    """No two groups share a row, so their bounds add up. A bound of 0 needs no proof."""
    members: dict[int, tuple[list[int], list[int]]] = {
        group: ([], []) for group in group_of[rows[paid > 0, 0]].tolist()
    }
    for side, groups in enumerate([group_of, group_of[rows[:, 0]]]):
        for index, group in enumerate(groups.tolist()):
            if group in members:
                members[group][side].append(index)
    return {
        group: _Group(items, rows[own], weights[own], int(paid[own].sum()))
        for group, (items, own) in members.items()
    }

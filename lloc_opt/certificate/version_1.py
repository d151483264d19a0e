"""Version 1 has no sections. The checker finds the groups, and their bounds are what the positions pay."""

import numpy as np

from lloc_opt.certificate.records import Records, Rejected, indices, lists, require
from lloc_opt.certificate.section import Section
from lloc_opt.certificate.subject import RowsAmong, Subject, net, violated_by
from lloc_opt.problem.arrays import Ints


def check_groups(
    subject: Subject, positions: np.ndarray, value: int, order: Ints | None, records: Records
) -> None:
    num_items = len(subject.labels)
    rows, weights, forced = net(subject)
    paid = weights * violated_by(positions, rows)
    require(forced + int(paid.sum()) == value, "the positions have a tie that it would pay to break")
    # A known order makes all items one group. A bound of 0 needs no proof.
    group_of = [0] * num_items if order is not None or not paid.any() else _groups(num_items, rows)
    bounds = np.zeros(num_items, np.int64)
    np.add.at(bounds, np.array(group_of)[rows[:, 0]], paid)
    members: dict[int, list[int]] = {group: [] for group in np.flatnonzero(bounds).tolist()}
    for item in range(num_items) if order is None else order.tolist():
        members.get(group_of[item], []).append(item)
    among, sections, local = RowsAmong(subject._replace(rows=rows, weights=weights)), {}, np.arange(num_items)
    for group, items in members.items():
        sections[group] = Section(among(np.array(items)), int(bounds[group]), order is not None)
        local[items] = np.arange(len(items))

    for record in records:
        orders = [indices({"orders": listing}, "orders", num_items) for listing in lists(record, "orders")]
        require(orders and len(orders[0]), "the table has no orders")
        if (group := group_of[orders[0][0]]) not in sections:
            raise Rejected("the table is for items that need no proof")
        whole = sorted(members[group])
        require(all(sorted(each.tolist()) == whole for each in orders), "an order is not of one whole group")
        sections[group].take_table(record)
        for listed in orders:
            sections[group].take_order(local[listed], records)

    for group, section in sections.items():
        # Any two items tell mirror images apart. The two ends do it soonest.
        first, *_, second = np.argsort(positions[members[group]]).tolist()
        section.finish("merge" if order is None else "order", [first, second], records.tell)


def _groups(num_items: int, rows: Ints) -> list[int]:
    """For each item, one item that stands for all those which rows connect it with."""
    parent = list(range(num_items))

    def root(item: int) -> int:
        while parent[item] != item:
            parent[item] = parent[parent[item]]
            item = parent[item]
        return item

    for link in np.unique(rows[:, :1] * num_items + rows[:, 1:]).tolist():
        parent[root(link // num_items)] = root(link % num_items)
    return [root(item) for item in range(num_items)]

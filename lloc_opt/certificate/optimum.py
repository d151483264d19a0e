"""Check a lower bound on what any placement violates and, for an optimum, that the positions meet it.

A comparison that holds goes on holding when the items move a little. So some best placement has no two equal
positions or distances, and the lower bound needs to cover only those.
"""

import numpy as np

from lloc_opt.certificate.records import Record, Records, Rejected, exact, indices, integer, integers, require
from lloc_opt.certificate.section import Section
from lloc_opt.certificate.subject import RowsAmong, Subject, net, violated_by
from lloc_opt.certificate.version_1 import check_groups
from lloc_opt.problem.arrays import Ints


def check_optimum(subject: Subject, header: Record, value: int, order: Ints | None, records: Records) -> None:
    positions = _positions(subject, header)
    least_gap = 0 if subject.margin else 1
    require(
        order is None or (np.diff(positions[order]) >= least_gap).all(), "the positions do not keep the order"
    )
    if header["kind"] == "optimum":
        violated = cost_of_answer(subject, header)
        require(violated == value, f"the positions violate {violated * subject.unit}, not the value claimed")
    if header["version"] == 1:
        check_groups(subject, positions, value, order, records)
    else:
        require(
            0 <= value <= _bound(subject, order, records), "the bounds do not add up to the value claimed"
        )


def cost_of_answer(subject: Subject, header: Record) -> int:
    return int(subject.weights[violated_by(_positions(subject, header), subject.rows, subject.margin)].sum())


def _positions(subject: Subject, header: Record) -> np.ndarray:
    listed = integers(header.get("positions"), "positions")
    require(len(listed) == len(subject.labels), "each item needs one position")
    return exact(listed, 4 * max(map(abs, listed)))


def _bound(subject: Subject, order: Ints | None, records: Records) -> int:
    """No two sections share an item, and so none share a row. Their bounds add up.

    A margin is a share of the whole length, which is no less than the length of a section.
    """
    among, ranks = RowsAmong(subject), None if order is None else np.argsort(order)
    is_taken, bound = np.zeros(len(subject.labels), bool), net(subject)[2]
    record = next(records, None)
    while (opening := record) is not None:
        items = indices(opening, "items", len(is_taken))
        require(len(items) > 1, "a section must begin with its items")
        require(
            len(np.unique(items)) == len(items) and not is_taken[items].any(), "an item is in two sections"
        )
        require(
            ranks is None or (np.diff(ranks[items]) > 0).all(), "the items of a section must keep the order"
        )
        is_taken[items] = True
        section = Section(among(items), integer(opening, "bound"), ranks is not None)
        require(0 < section.bound < 2**62, "the bound of a section is out of range")
        if opening.get("cover") == "cycles":
            section.take_cycles(records)
            record = next(records, None)
        else:
            while (record := next(records, None)) is not None and "items" not in record:
                _take(section, len(items), record, records)
            section.finish(
                opening.get("cover"), indices(opening, "mirror", len(items)).tolist(), records.tell
            )
        bound += section.bound
    return bound


def _take(section: Section, size: int, record: Record, records: Records) -> None:
    if "variables" in record:
        section.take_statements(record, records)
    elif "starts" in record:
        section.take_starts(record)
    elif record.keys() & {"forms", "reaches", "orders"}:
        if record.keys() & {"forms", "reaches"}:
            section.take_table(record)
        for order in indices(record, "orders", size, width=size):
            section.take_order(order, records)
    else:
        raise Rejected("this record has no place here")

"""A list of planned trials states a known order by a column of ranks beside each column of items."""

from collections.abc import Hashable, Sequence

from lloc_opt.formats.amounts import counts_in
from lloc_opt.formats.labels import finder
from lloc_opt.formats.table import Rows, places_named
from lloc_opt.problem.design import Design

RANK = "_rank"


def order_in(rows: Rows, columns: Sequence[str], labels: Sequence[Hashable]) -> Design | None:
    table, find = rows.table, finder(labels)
    if not all(places_named(table.header, name + RANK) for name in columns):
        return None
    rows = table.rows([*columns, *(name + RANK for name in columns)]).select(rows.indices)
    pairs: set[tuple[int, int]] = set()
    with rows.located():
        for name in columns:
            ranks = counts_in(rows[name + RANK], table.separator)
            pairs.update(zip(ranks.tolist(), rows[name].mapped(find).tolist(), strict=True))
    if not len(pairs) == len(labels) == len({rank for rank, _ in pairs}):
        return Design(None, "the columns of ranks do not give each item one rank of its own; give --order")
    note = "The default is the order that the columns of ranks give."
    return Design(tuple(labels[item] for _, item in sorted(pairs)), note)

"""Rankings in the columns of a table: the items best first, or a rank for each item."""

import re
from dataclasses import replace

import numpy as np

from lloc_opt.arc_set.graph import Graph
from lloc_opt.formats.cells import code_key, is_numbers, listing, looks_missing, name_key
from lloc_opt.formats.headers import completed
from lloc_opt.formats.labels import missing_cells, shared_labels
from lloc_opt.formats.layout import Layout
from lloc_opt.formats.lists import tiers_in
from lloc_opt.formats.rankings import kemeny_graph
from lloc_opt.formats.table import Column, Rows, Table
from lloc_opt.formats.trials import without_repeated_headers
from lloc_opt.formats.weights import counts_in
from lloc_opt.problem.arrays import Floats
from lloc_opt.problem.rankings import as_ranks
from lloc_opt.runtime.errors import InputError

_VOTER = re.compile(r"(judge|voter|rater|ballot|participant|subject|respondent|user)?(id|name)?")
_VOTES = ("count", "counts", "votes", "voters", "freq", "frequency", "n", "weight")


def read_rank_table(table: Table, layout: Layout, holds_ranks: bool) -> Graph:
    given = layout.columns
    if layout.question or layout.weight or layout.against or layout.out_of:
        raise InputError("rankings take no answer or weight; --count says how many voters gave each")
    layout = replace(layout, columns=given or _item_columns(table, layout, holds_ranks))
    if layout.is_numbered and not table.has_header:
        completed(layout, table)  # Refuses a header.
    used = set(map(table.place_of, layout.named))
    for place, name in enumerate(table.header):
        if place not in used and name_key(name) in _VOTES and not (layout.count or layout.declined):
            raise table.error(f"column {name!r} may count voters; use --count {name}, or give --count none")
    names = list(layout.columns)
    rows = without_repeated_headers(table.rows(layout.named, layout.where), names)
    rows = rows.select(~np.all([rows[name].test(looks_missing) for name in names], axis=0))
    with rows.located():
        if holds_ranks:
            labels, ranks = list(map(table.spelt, names)), _ranks_in(rows, names, is_whole=not given)
            items = np.broadcast_to(np.arange(len(names)), ranks.shape)
        elif len(names) == 1:
            tiers = Column(list(map(tiers_in, rows[names[0]].values)), rows[names[0]].codes)
            labels, items, ranks = as_ranks(tiers.to_list())
        else:
            values, codes = shared_labels([rows[name] for name in names], layout.exact_labels)
            cells = np.where(missing_cells(values, codes), -1, codes).tolist()
            labels, items, ranks = as_ranks([[values[code]] for code in row if code >= 0] for row in cells)
        if not len(rows):
            raise InputError("there are no rankings")
        votes = counts_in(rows[layout.count], table.separator) if layout.count else None
        graph = kemeny_graph(labels, items, ranks, votes, layout.exact_labels or holds_ranks)
    unused = [name for place, name in enumerate(table.header) if name and place not in used]
    notes = [f"Not read as items: the columns {listing(unused)}."] * bool(unused and not given)
    return replace(graph, notes=(*notes, *graph.notes))


def _item_columns(table: Table, layout: Layout, holds_ranks: bool) -> list[str]:
    """All but those that name or count the voters."""
    taken = set(map(table.place_of, layout.named))
    names = []
    for place, name in enumerate(table.header):
        cells = [row[place] for row in table.first_rows if row[place:] and not looks_missing(row[place])]
        is_words = holds_ranks and cells and not any(is_numbers([cell]) for cell in cells)
        if not (place in taken or is_words or _VOTER.fullmatch(name_key(name)) or name_key(name) in _VOTES):
            names.append(name)
    if not names:
        raise table.error("there are no rankings")
    return names


def _ranks_in(rows: Rows, names: list[str], is_whole: bool) -> Floats:
    columns = []
    for name in names:
        column = rows[name]
        for value in column.values:
            if not looks_missing(value) and isinstance(code_key(value), str):
                raise InputError(
                    f"the rank {value!r} of {name!r} is not a number", column.first_row_with(value)
                )
        numbers = [np.nan if looks_missing(value) else float(code_key(value)) for value in column.values]
        columns.append(np.array(numbers)[column.codes])
    ranks = np.stack(columns, axis=1)
    if is_whole and len(rows):
        best = np.nanmin(ranks, axis=1, keepdims=True)
        # Tied items may share the mean of their ranks, or the last of them.
        is_odd = (best > (ranks == best).sum(axis=1, keepdims=True)) | (ranks > len(names))
        for row in np.flatnonzero(is_odd.any(axis=1))[:1].tolist():
            raise InputError(
                f"these are not ranks from 1 to {len(names)}; a row is one ranking, and a column one item. "
                "If some columns are no items, name those that are with --columns",
                row,
            )
    return ranks

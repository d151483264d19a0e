"""Rankings as the graph of Kemeny's problem: one to a line, or in the columns of a table."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from lloc_opt.arc_set.graph import Graph
from lloc_opt.arc_set.rankings import graph_of_ranks
from lloc_opt.formats.amounts import counts_in, ranks_in
from lloc_opt.formats.cells import cleaned, is_numbers, listing, looks_missing
from lloc_opt.formats.grids import Grid
from lloc_opt.formats.headers import completed
from lloc_opt.formats.labels import missing_cells, notes_on_labels, shared_labels
from lloc_opt.formats.layout import Layout
from lloc_opt.formats.lists import separator_in, tiers_in
from lloc_opt.formats.table import Column, Listed, Rows, Table
from lloc_opt.formats.text import located
from lloc_opt.formats.trials import without_repeated_headers
from lloc_opt.formats.unused import is_bookkeeping, is_count
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.rankings import as_ranks
from lloc_opt.runtime.errors import InputError

_NAMED = re.compile(r"(?:([^:]*):[\s,;]+|([0-9]+):)?(.*)", re.DOTALL)
_PREFLIB = re.compile(r"#\s*(NUMBER\sVOTERS|DATA\sTYPE:\s*(soc|soi|toc|toi)\b)")
_PREFLIB_NAME = re.compile(r"#\s*ALTERNATIVE\sNAME\s([0-9]+):\s*(.+)")
_PREFLIB_TOTAL = re.compile(r"#\s*NUMBER\s(VOTERS|UNIQUE ORDERS|ALTERNATIVES):\s*([0-9]{1,18})\b")
_COUNT = re.compile(r"[x*]?\s*[0-9]+\s*[x*]?")
_ADVICE = "name or number the columns that hold the items, best first, with --columns"


def read_ranking_lines(grid: Grid, is_declared: bool, exact: bool, known_as: Collection[str]) -> Graph:
    lines = {number: _unwrapped(line) for number, line in enumerate(map(cleaned, grid.lines()), 1) if line}
    comments = [line for line in lines.values() if line.startswith("#")]
    lines = {number: line for number, line in lines.items() if not line.startswith(("#", "```"))}
    is_preflib = any(map(_PREFLIB.match, comments))
    parts = [match.groups("") for match in map(_NAMED.match, lines.values()) if match]
    voters, texts = [cleaned(name or number) for name, number, _ in parts], [text for *_, text in parts]
    separator = "," if is_preflib else separator_in("\n".join(texts))
    tiers = {text: tiers_in(text, separator) for text in set(texts)}
    with located(grid.name, grid.unit, list(lines)):
        labels, items, ranks = as_ranks(map(tiers.__getitem__, texts))
        if not any(voters):
            _require_only_rankings(items, ranks)
        votes, notes = _votes(voters, is_preflib)
        if is_preflib:
            _require_stated_totals(comments, labels, votes)
        labels = _alternatives(comments, labels, known_as)
        graph = _graph(labels, items, ranks, votes, exact or is_preflib)
        is_partial = np.count_nonzero(~np.isnan(ranks), axis=1) < len(labels)
        for row in np.flatnonzero(is_partial & (not is_declared and not is_preflib))[:1].tolist():
            lacking = listing((labels[item] for item in np.setdiff1d(range(len(labels)), items[row])), 3)
            raise InputError(
                f"it lacks {lacking}; if these are partial rankings, give --layout rankings", row
            )
        return replace(graph, notes=(*notes, *graph.notes))


def read_rank_table(table: Table, given: Layout, holds_ranks: bool) -> Graph:
    """The columns hold the items, best first, or each column is an item and holds its ranks."""
    if given.question or given.weight or given.against or given.out_of:
        raise InputError("rankings take no answer or weight; --count says how many voters gave each")
    layout = replace(given, columns=given.columns or _item_columns(table, given, holds_ranks))
    if layout.is_numbered and not table.has_header:
        completed(layout, table)  # Refuses a header.
    unused = [table.header[place] for place in table.places_beside(layout.named)]
    for name in filter(is_count, unused):
        if not (layout.count or layout.declined):
            raise table.error(f"column {name!r} may count voters; use --count {name}, or give --count none")
    names = list(layout.columns)
    rows = without_repeated_headers(table.rows(layout.named, layout.where), names)
    rows = rows.select(~np.all([rows[name].test(looks_missing) for name in names], axis=0))
    with rows.located():
        if holds_ranks:
            labels, ranks = list(map(table.spelt, names)), ranks_in(rows, names, layout, not given.columns)
            items = np.broadcast_to(np.arange(len(names)), ranks.shape)
        else:
            labels, items, ranks = as_ranks(_tiers(rows, layout))
            if not given.columns:
                _require_only_rankings(items, ranks)
        votes = counts_in(rows[layout.count], table.separator) if layout.count else None
        graph = _graph(labels, items, ranks, votes, layout.exact_labels or holds_ranks)
    notes = [f"Not read as items: the columns {listing(unused)}."] * bool(unused and not given.columns)
    return replace(graph, notes=(*notes, *graph.notes))


def _graph(labels: list[Any], items: Ints, ranks: Floats, votes: Ints | None, exact: bool) -> Graph:
    if not len(items) or not labels:
        raise InputError("there are no rankings")
    known = set(labels)
    for label in [] if exact else labels:
        parts = list(map(cleaned, re.split("[,=]", str(label))))
        if label == "<" or (parts[1:] and known.issuperset(parts)):
            raise InputError(f"{label!r} may be a tie or a sign; write a > b = c, or give --exact-labels")
    counts = [item for item, label in enumerate(labels) if _COUNT.fullmatch(str(label))]
    for item in [] if exact or 2 * len(counts) > len(labels) else counts:
        rows, places = np.nonzero((items == item) & ~np.isnan(ranks))
        is_at_an_end = (places == 0).all() or (ranks[rows, places] == np.nanmax(ranks[rows], axis=1)).all()
        if is_at_an_end and len(rows) < len(items):
            advice = "write a count as in '10: a, b, c', or give --exact-labels if it is an item"
            raise InputError(f"{labels[item]!r} may count voters; {advice}", int(rows[0]))
    notes = notes_on_labels(labels, items, exact)
    if (np.count_nonzero(~np.isnan(ranks), axis=1) < len(labels)).any():
        notes.append("Some rankings leave items out. They say nothing about those items.")
    if (np.diff(np.sort(ranks)) == 0).any():
        notes.append("Some rankings have ties. A tie says nothing about the order of its items.")
    return replace(graph_of_ranks(labels, items, ranks, votes), notes=tuple(notes))


def _item_columns(table: Table, layout: Layout, holds_ranks: bool) -> list[str]:
    """All but those that describe or count the voters."""
    names = []
    for place in table.places_beside(layout.named):
        cells = [row[place] for row in table.first_rows if not looks_missing(row[place])]
        is_words = holds_ranks and cells and not any(is_numbers([cell]) for cell in cells)
        if not (is_words or is_bookkeeping(table.header[place]) or is_count(table.header[place])):
            names.append(table.header[place])
    if not names:
        raise table.error("no column looks like part of a ranking; name those that are with --columns")
    return names


def _tiers(rows: Rows, layout: Layout) -> list[list[list[Any]]]:
    columns = [rows[name] for name in layout.columns]
    if len(columns) == 1:
        return Column(list(map(tiers_in, columns[0].values)), columns[0].codes).to_list()
    values, codes = shared_labels(columns, layout.exact_labels)
    is_empty = missing_cells(values, codes, is_padded=True) | Column(values, codes).test(layout.skips)
    tiers = [list(chain(*tiers_in(value))) if isinstance(value, Listed) else [value] for value in values]
    return [[tiers[code] for code in row if code >= 0] for row in np.where(is_empty, -1, codes).tolist()]


def _unwrapped(line: str) -> str:
    """A spreadsheet quotes a whole line that stands in one cell."""
    return line[1:-1] if line[0] == line[-1] == '"' and line.count('"') == 2 else line


def _require_only_rankings(items: Ints, ranks: Floats) -> None:
    """A header, or a column of voters or counts, would bring items that occur nowhere else."""
    uses, lengths = np.bincount(items[~np.isnan(ranks)]), np.count_nonzero(~np.isnan(ranks), axis=1)
    if len(items) < 2 or not lengths.all():
        return
    if (uses[items[0]] == 1).all() and (lengths[0] > 2 or (uses[items[1:]] > 1).all()):
        cause = "no other row ranks these items, so it may be a title or a header"
        advice = f"give --layout ranks if each column is an item and holds its ranks, or else {_ADVICE}"
        raise InputError(f"{cause}; {advice}", 0)
    for side, cells in (("first", items[:, 0]), ("last", items[np.arange(len(items)), lengths - 1])):
        values, counts = np.unique(cells, return_counts=True)
        if lengths.max() > 2 and len(values) > 1 and (uses[values] == counts).all() and uses.max() > 1:
            raise InputError(f"the {side} cell of each row may be a voter or a count; {_ADVICE}")


def _votes(voters: list[str], is_preflib: bool) -> tuple[Ints | None, list[str]]:
    """PrefLib starts a line with its number of voters, where others number the voters one by one."""
    numbers = np.array([int(voter) if voter.isdecimal() and len(voter) < 15 else -1 for voter in voters])
    for row in np.flatnonzero((numbers < 0) & is_preflib)[:1].tolist():
        raise InputError("a PrefLib line starts with its number of voters and a colon", row)
    if is_preflib or (numbers < 0).all():
        return numbers if is_preflib else None, []
    is_named = np.array(list(map(bool, voters)))
    if not is_named.all() and (numbers[is_named] >= 0).all():
        note = "The numbers before the colons were read as counts, and a line with none as one voter."
        return np.where(is_named, numbers, 1), [note]
    is_numbered = (np.diff(numbers) == 1).all() and (numbers[0] < 2 or len(numbers) > 3)
    if not (is_numbered or (is_named.all() and (numbers < 0).any())):
        raise InputError(
            "the numbers before the colons may be names or counts; for counts add the line "
            "'# NUMBER VOTERS', and for names start them with a letter"
        )
    return None, ["The numbers before the colons were read as names of voters, not as counts."]


def _require_stated_totals(comments: list[str], labels: list[str], votes: Any) -> None:
    stated = {match[1]: int(match[2]) for match in map(_PREFLIB_TOTAL.match, comments) if match}
    for what, found in (("VOTERS", sum(votes.tolist())), ("UNIQUE ORDERS", len(votes))):
        if stated.get(what, found) != found:
            raise InputError(
                f"its header announces {stated[what]:,} {what.lower()}, but it has {found:,}; "
                "get the whole file, or correct the header"
            )
    size = stated.get("ALTERNATIVES", np.inf)
    if len(labels) > size or any(label.isdecimal() and float(label) > size for label in labels):
        raise InputError(f"it ranks more alternatives than the {size:,} that its header announces")


def _alternatives(comments: list[str], ranked: list[str], known_as: Collection[str]) -> list[str]:
    """All that a PrefLib header names, unless a certificate has them by number or has only those ranked."""
    names = {match[1]: match[2] for match in map(_PREFLIB_NAME.match, comments) if match}
    every = list(dict.fromkeys([*ranked, *names])) if names.keys() >= set(ranked) else ranked
    named = [names.get(label, label) for label in every]
    choices = [
        labels for labels in (named, every, named[: len(ranked)], ranked) if len(set(labels)) == len(labels)
    ]
    return next((labels for labels in choices if set(labels) == set(known_as)), choices[0])

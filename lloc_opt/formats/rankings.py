"""Rankings, as the graph of Kemeny's problem: one to a line."""

import re
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from lloc_opt.arc_set.graph import Graph
from lloc_opt.arc_set.rankings import graph_of_ranks
from lloc_opt.formats.cells import cleaned, is_numbers, listing, looks_numeric
from lloc_opt.formats.grids import Grid
from lloc_opt.formats.labels import notes_on_labels
from lloc_opt.formats.lists import separator_in, tiers_in
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.rankings import as_ranks
from lloc_opt.runtime.errors import InputError

_NAMED = re.compile(r"([^:]*):[\s,;]+(.*)|([0-9]+):(.*)")
_PREFLIB = re.compile(r"#\s*(NUMBER\sVOTERS|DATA\sTYPE:\s*(soc|soi|toc|toi)\b)")
_PREFLIB_NAME = re.compile(r"#\s*ALTERNATIVE\sNAME\s([0-9]+):\s*(.+)")
_TABLE_ADVICE = "name the columns that hold the items, best first, with --columns"


def looks_like_rankings(lines: list[str]) -> bool:
    """Whether these first lines of data are as `name: best ... worst` or `best > ... > worst`."""
    num_ranked = sum(bool(re.match(r"[^:{]*:\s|.* > ", line)) for line in lines)
    return 2 * num_ranked > len(lines)


def read_ranking_lines(grid: Grid, is_declared: bool, exact_labels: bool, known_as: Collection[str]) -> Graph:
    """In a PrefLib file the items get their names, unless they are `known_as` their numbers."""
    numbered = [
        (number, _unwrapped(line)) for number, line in enumerate(map(cleaned, grid.lines()), 1) if line
    ]
    comments = [line for _, line in numbered if line.startswith("#")]
    lines = {number: line for number, line in numbered if not line.startswith(("#", "```"))}
    is_preflib = any(map(_PREFLIB.match, comments))
    voters, texts = [], []
    for line in lines.values():
        match = _NAMED.match(line)
        voters.append(cleaned(match[1] or match[3] or "") if match else "")
        texts.append(match[2] or match[4] or "" if match else line)
    separator = "," if is_preflib else separator_in("\n".join(texts))
    tiers = {text: tiers_in(text, separator) for text in set(texts)}
    try:
        labels, items, ranks = as_ranks(map(tiers.__getitem__, texts))
        if not is_preflib:
            _require_only_rankings(labels, items, ranks, voters)
        names = {match[1]: match[2] for match in map(_PREFLIB_NAME.match, comments) if match}
        if set(known_as) != set(labels) and len({names.get(label, label) for label in labels}) == len(labels):
            labels = [names.get(label, label) for label in labels]
        votes = _votes(voters, is_preflib)
        return kemeny_graph(
            labels, items, ranks, votes, exact_labels or is_preflib, is_declared or is_preflib
        )
    except InputError as error:
        where = grid.name if error.row is None else f"{grid.name}, {grid.unit} {list(lines)[error.row]}"
        raise InputError(f"{where}: {error.cause}") from None


def kemeny_graph(
    labels: Sequence[Hashable],
    items: Ints,
    ranks: Floats,
    votes: Ints | None,
    exact: bool,
    may_be_partial: bool = True,
) -> Graph:
    lengths = np.count_nonzero(~np.isnan(ranks), axis=1)
    if not len(labels):
        raise InputError("there are no rankings")
    notes = notes_on_labels(labels, items, exact)
    graph = graph_of_ranks(labels, items, ranks, votes)
    for row in np.flatnonzero(lengths < len(labels))[:1].tolist():
        if not may_be_partial:
            left_out = listing((labels[item] for item in np.setdiff1d(range(len(labels)), items[row])), 3)
            raise InputError(
                f"it lacks {left_out}; if these are partial rankings, give --layout rankings", row
            )
        notes.append("Some rankings leave items out. They say nothing about those items.")
    if (np.diff(np.sort(ranks)) == 0).any():
        notes.append("Some rankings have ties. A tie says nothing about the order of its items.")
    return replace(graph, notes=tuple(notes))


def _unwrapped(line: str) -> str:
    """A spreadsheet quotes a whole line that stands in one cell."""
    return line[1:-1] if line[0] == line[-1] == '"' and line.count('"') == 2 else line


def _require_only_rankings(labels: list[Any], items: Ints, ranks: Floats, voters: list[str]) -> None:
    """A header, a title or a column of voters would bring items that only it ranks."""
    uses = np.bincount(items[~np.isnan(ranks)], minlength=len(labels))
    known = set(labels)
    for label in labels:
        if "," in label and known.issuperset(map(cleaned, label.split(","))):
            raise InputError(f"{label!r} may be a tie; put = between tied items")
    if len(items) < 2 or voters[0] or not len(labels):
        return
    if (uses[items[0]] == 1).all() and uses.max() > 1 - looks_numeric(labels[-1]):
        raise InputError(
            "no other row ranks these items, so it may be a title or a header; give --layout ranks if each "
            f"column is an item and holds its ranks, or else {_TABLE_ADVICE}",
            0,
        )
    firsts, starts = np.unique(items[:, 0], return_counts=True)
    are_counts = is_numbers([labels[item] for item in firsts]) and not is_numbers(labels)
    if (uses[firsts] == starts).all() and uses.max() > 1 and (starts.max() == 1 or are_counts):
        raise InputError(f"the first cell of each row may be a voter or a count; {_TABLE_ADVICE}")


def _votes(voters: list[str], is_preflib: bool) -> Ints | None:
    """PrefLib starts a line with its number of voters, where others number the voters one by one."""
    is_number = [voter.isdecimal() and len(voter) < 15 for voter in voters]
    if not all(is_number):
        if is_preflib:
            raise InputError(
                "a PrefLib line starts with its number of voters and a colon", is_number.index(False)
            )
        return None
    numbers = list(map(int, voters))
    if is_preflib:
        return np.array(numbers, np.int64)
    if all(later == earlier + 1 for earlier, later in pairwise(numbers)):
        return None
    raise InputError(
        "the numbers before the colons may be names or counts; for counts add the line '# NUMBER VOTERS', "
        "and for names start them with a letter"
    )

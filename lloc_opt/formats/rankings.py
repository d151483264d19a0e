"""Rankings, one to a line, as the graph of Kemeny's problem."""

import re
from dataclasses import replace
from itertools import pairwise

from lloc_opt.arc_set.graph import Graph
from lloc_opt.formats.cells import cleaned, listing
from lloc_opt.runtime.errors import InputError

_NAMED = re.compile(r"([^:]*):\s(.*)")
_PREFLIB_HEADER = "# NUMBER VOTERS"
_TIE = re.compile(r"[{}]|\s=\s")


def has_named_lines(text: str) -> bool:
    """Whether it starts as `name: best ... worst` does."""
    lines = list(_lines(text[:100_000]).values())[:20]
    return 2 * sum(bool(_NAMED.match(line)) and "{'" not in line for line in lines) > len(lines)


def read_rankings(text: str, name: str, allow_partial: bool) -> Graph:
    lines = _lines(text)
    numbers = list(lines)
    parts = [match.groups() if (match := _NAMED.match(line)) else ("", line) for line in lines.values()]
    # The first of these that occurs separates the items, so that an item's name may hold a later one.
    separator = next((mark for mark in ">;," if any(mark in items for _, items in parts)), None)
    rankings = [list(filter(None, map(cleaned, items.split(separator)))) for _, items in parts]
    everyone = set().union(*rankings)
    notes: tuple[str, ...] = ()
    try:
        for row, ranking in enumerate(rankings):
            if _TIE.search(parts[row][1]):
                raise InputError("a ranking cannot have ties; give its preferences as an edge list", row)
            if len(set(ranking)) < len(everyone):
                if not allow_partial:
                    left_out = listing(sorted(everyone - set(ranking)), 3)
                    raise InputError(f"it lacks {left_out}; for partial rankings give --layout rankings", row)
                notes = ("Some rankings leave items out. They say nothing about those items.",)
        graph = Graph.from_rankings(rankings, _votes([voter.strip() for voter, _ in parts], text))
    except InputError as error:
        where = name if error.row is None else f"{name}, line {numbers[error.row]}"
        raise InputError(f"{where}: {error.cause}") from None
    return replace(graph, notes=notes)


def _lines(text: str) -> dict[int, str]:
    numbered = enumerate(map(cleaned, text.splitlines()), 1)
    return {number: line for number, line in numbered if line and not line.startswith("#")}


def _votes(voters: list[str], text: str) -> list[int] | None:
    """PrefLib starts a line with its number of voters, where others number the voters one by one."""
    if not all(voter.isdecimal() and len(voter) < 15 for voter in voters):
        return None
    numbers = [int(voter) for voter in voters]
    if _PREFLIB_HEADER in text:
        return numbers
    if all(later == earlier + 1 for earlier, later in pairwise(numbers)):
        return None
    raise InputError(
        f"the numbers before the colons may be names or counts; for counts add the line '{_PREFLIB_HEADER}', "
        "and for names start them with a letter"
    )

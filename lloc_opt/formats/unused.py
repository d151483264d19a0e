"""Columns that no option uses. Ignoring an answer gives a wrong result, and using it would be a guess."""

import re
import shlex
from itertools import pairwise
from string import digits

from lloc_opt.formats.cells import code_key, is_numbers, listing, looks_missing, looks_numeric, name_key
from lloc_opt.formats.grids import Row
from lloc_opt.formats.layout import Layout
from lloc_opt.formats.lists import tiers_in
from lloc_opt.formats.table import Table, places_named

# Whole names, as `name_key` spells them.
_ANSWER = re.compile(
    r"(.*resp|key.*)keys?|keypress|resp(onse)?|answer|choice|chosen|selected|odd(oneout)?|winner|clicks"
)
_COUNT = re.compile(r"counts?|votes|freq(uency)?|n|wins|times")

# Words in a name.
_COUNTING = {"n", "w", "wt", "count", "counts", "votes", "win", "wins", "times", "repeats", "p", "prop"}
_DESIGN = {"observer", "obs", "subject", "subj", "participant", "worker", "session", "block", "condition"}
_CLOSER = {"near", "nearer", "closer", "winner", "chosen", "positive"}
_TAIL = {"winner", "source", "from", "tail", "src"}

_ANSWER_ADVICE = (
    "column {name!r} looks like the answer; read it with --answer {word} if it holds codes, or with "
    "{options} if it names items. If it is no answer, give --answer none"
)
_COUNT_ADVICE = (
    "column {name!r} may matter; use --count {word} if it counts answers, --out-of or --against for a count "
    "of all or of the opposite ones, or --weight {word}. If it is none of these, give --weight none"
)


def notes_on_unused(table: Table, layout: Layout) -> list[str]:
    """Refuses an unused column that looks like the answer or like a count."""
    used = {*map(table.place_of, layout.named), *places_named(table.header, layout.by or "")}
    unused = {place: name for place, name in enumerate(table.header) if name and place not in used}
    if not unused:
        return []
    items = list(map(table.place_of, layout.columns))
    rows = [row + [""] * (len(table.header) - len(row)) for row in table.first_rows]
    rows = [row for row in rows if not all(looks_missing(row[place]) for place in items)]
    first_side = _words(table.header[items[0 if layout.is_graph else 1 % len(items)]])
    says_answer = bool(first_side & (_TAIL if layout.is_graph else _CLOSER))
    is_results = "winner" in first_side
    is_open = not (layout.question or layout.against or layout.out_of or "answer" in layout.declined)
    stems = {name_key(name).rstrip(digits) for name in layout.answers if layout.has_many_choices} - {""}
    answers = [
        name for name in unused.values() if name_key(name).rstrip(digits) in stems and not layout.declined
    ]
    counts = []
    for place, name in unused.items():
        if table.has_header and _holds_counts(name, [row[place] for row in rows], layout, is_results):
            counts.append(name)
        if is_open and not is_results and not (name in counts and _words(name) & _COUNTING):
            is_named = _ANSWER.fullmatch(name_key(name))
            if is_named or (not says_answer and _holds_answers(table, rows, place, items)):
                answers.append(name)
    # With no header, several such columns are as likely the order on the screen.
    if not table.has_header and len(answers) != 1:
        return [f"There is no header, and {len(unused)} of the {len(table.header)} columns went unused."]
    for name in [*answers, *counts][:1]:
        options = "--winner" if layout.is_graph else "--winner, --odd, --central, --chosen or --ranked"
        advice = _ANSWER_ADVICE if answers else _COUNT_ADVICE
        raise table.error(advice.format(name=name, word=shlex.quote(name), options=options))
    names = listing(unused.values())
    if layout.is_graph and not (layout.weight or layout.count or layout.declined):
        return [f"Each row is an arc of weight 1. Unused columns: {names}."]
    if is_open and not (says_answer or layout.is_graph):
        return [f"With no answer column, the first is the closer. Unused columns: {names}."]
    return []


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def _holds_answers(table: Table, rows: list[Row], place: int, items: list[int]) -> bool:
    """Whether it names the items of its own row or their columns, or holds a few short codes."""
    rows = [row for row in rows if not looks_missing(row[place])]
    cells = [row[place] for row in rows]
    if not rows or (len(set(cells)) == 1 and looks_numeric(cells[0])):
        return False
    names = {code_key(table.header[item]) for item in items if table.has_header}
    num_own = 0
    for row in rows:
        own = names.union(*({code_key(row[item]), *_parts(row[item])} for item in items))
        num_own += code_key(row[place]) in own or own.issuperset(_parts(row[place]))
    if num_own >= 0.8 * len(rows):  # Some trials may have timed out.
        return True
    # Codes change from trial to trial, and a design's columns from block to block.
    is_few = len(set(cells)) <= 3 and all(
        re.fullmatch(r"-?\d(\.0)?|\D{1,12}|1-0|0-1", cell) for cell in cells
    )
    changes = sum(one != other for one, other in pairwise(cells))
    return is_few and changes >= len(cells) / 20 and not _words(table.header[place]) & _DESIGN


def _parts(cell: str) -> list[object]:
    return [code_key(item) for tier in tiers_in(cell[:1000]) for item in tier] or [cell]


def _holds_counts(name: str, cells: list[str], layout: Layout, is_results: bool) -> bool:
    if layout.against or layout.out_of or layout.declined & {"weight", "count"} or not is_numbers(cells):
        return False
    if len(cells) > 3 and cells[1:] in (list(map(str, range(k + 1, k + len(cells)))) for k in (0, 1)):
        return False  # It numbers the rows.
    if layout.is_graph and not (is_results or layout.question or layout.weight or layout.count):
        return True
    is_answered = (layout.question or is_results) and not layout.count
    return bool(_COUNT.fullmatch(name_key(name)) or (not is_answered and _words(name) & _COUNTING))

"""Columns that no option uses. Ignoring an answer gives a wrong result, and using it would be a guess."""

import re
import shlex
from itertools import pairwise

from lloc_opt.formats.cells import code_key, is_numbers, listing, looks_missing, looks_numeric, name_key
from lloc_opt.formats.grids import Row
from lloc_opt.formats.layout import Layout
from lloc_opt.formats.lists import tiers_in
from lloc_opt.formats.table import Table

# Each matches a name as `name_key` spells it.
_ANSWER = re.compile(
    r"(.*resp|key.*)keys?|keypress|button(pressed)?|resp(onse)?|answer|choice|chosen|selected|selection"
    r"|odd(oneout)?|winner|clicks|ranking"
)
_COUNT = re.compile(r"counts?|votes|freq(uency)?")
_PERHAPS_COUNT = re.compile(r"[nkw]|wt|total|times|repeats|wins?\d?")
_DESIGN = re.compile(
    r".*(obs|subj|particip|worker|rater|user|session|block|run|cond|group|sex|gender|round).*"
)
_TELLS_THE_ANSWER = re.compile(r".*(near|far|winner|loser|closer|chosen|source|target|from|tail|src).*")


def notes_on_unused(table: Table, layout: Layout) -> list[str]:
    """Refuses an unused column that looks like the answer or like a count."""
    used = set(map(table.place_of, layout.named))
    unused = [place for place, name in enumerate(table.header) if name and place not in used]
    if not unused:
        return []
    items = list(map(table.place_of, layout.columns))
    rows = [row + [""] * (len(table.header) - len(row)) for row in table.first_rows]
    rows = [row for row in rows if not all(looks_missing(row[place]) for place in items)]
    is_answered = bool(layout.question or layout.against or layout.out_of)
    is_plain = any(
        _TELLS_THE_ANSWER.fullmatch(name_key(name)) for name in layout.columns[not layout.is_graph :]
    )
    if not is_answered and "answer" not in layout.declined:
        suspects = [place for place in unused if _ANSWER.fullmatch(name_key(table.header[place]))]
        if not is_plain:
            suspects += [place for place in unused if _holds_answers(table, rows, place, items)]
        elif "loser" in "".join(map(name_key, layout.columns)):
            suspects = []  # Beside the winner, the answer only says the same again.
        # With no header, several such columns are as likely the order on the screen.
        if suspects and (table.has_header or len(suspects) == 1):
            raise table.error(_answer_advice(table.header[suspects[0]], layout))
    if table.has_header and not (layout.against or layout.out_of or layout.declined & {"weight", "count"}):
        for place in unused:
            name = table.header[place]
            if _holds_counts(name, [row[place] for row in rows], layout, is_answered):
                raise table.error(_count_advice(name, layout))
    if not table.has_header:
        return [f"There is no header, and {len(unused)} of the {len(table.header)} columns went unused."]
    names = listing(table.header[place] for place in unused)
    if layout.is_graph and not (layout.weight or layout.count or layout.declined):
        return [f"Each row is an arc of weight 1. Unused columns: {names}."]
    is_assumed = not (is_answered or is_plain or layout.is_graph or "answer" in layout.declined)
    return [f"With no answer column, the first was read as the closer. Unused columns: {names}."] * is_assumed


def _holds_answers(table: Table, rows: list[Row], place: int, items: list[int]) -> bool:
    rows = [row for row in rows if not looks_missing(row[place])]
    cells = [code_key(row[place]) for row in rows]
    if not rows or (len(set(cells)) == 1 and looks_numeric(rows[0][place])):
        return False
    names = [table.header[item] for item in items if table.has_header]
    num_own = 0
    for row, cell in zip(rows, cells, strict=True):
        own = {*map(code_key, names), *(key for item in items for key in _keys(row[item]))}
        own.update(code_key(row[item]) for item in items)
        num_own += cell in own or own.issuperset(_keys(row[place]))
    if num_own >= 0.8 * len(rows):  # Some trials may have timed out.
        return True
    # Codes change from trial to trial, and a design's columns from block to block.
    changes = sum(one != other for one, other in pairwise(cells))
    is_design = _DESIGN.fullmatch(name_key(table.header[place]))
    return len(set(cells)) <= min(3, len(cells) - 1) and changes >= max(2, len(cells) / 20) and not is_design


def _keys(cell: str) -> list[object]:
    return [code_key(item) for tier in tiers_in(cell[:1000]) for item in tier] or [cell]


def _holds_counts(name: str, cells: list[str], layout: Layout, is_answered: bool) -> bool:
    key = name_key(name)
    if not is_numbers(cells):
        return False
    if _COUNT.fullmatch(key):
        return True
    if layout.is_graph and not (is_answered or layout.weight or layout.count):
        return "winner" not in name_key(layout.columns[0]) or bool(_PERHAPS_COUNT.fullmatch(key))
    may_count = _PERHAPS_COUNT.fullmatch(key) or re.match(r"n[ _.(]", name, re.IGNORECASE)
    return bool(may_count) and (not is_answered or bool(layout.count))


def _answer_advice(name: str, layout: Layout) -> str:
    asked = "--winner" if layout.is_graph else "--winner, --odd, --central, --chosen or --ranked"
    return (
        f"column {name!r} looks like the answer; read it with --answer {shlex.quote(name)} if it holds "
        f"codes, or with {asked} if it names items. If it is no answer, give --answer none"
    )


def _count_advice(name: str, layout: Layout) -> str:
    word = shlex.quote(name)
    return (
        f"column {name!r} may matter; use --count {word} if it counts answers, --out-of or --against for "
        f"a count of all or of the opposite ones, or --weight {word}. If it is neither, give --weight none"
    )

"""Columns that no option uses. Ignoring an answer gives a wrong result, and using it would be a guess."""

import re
import shlex

from lloc_opt.formats.cells import is_numbers, listing, looks_missing, name_key
from lloc_opt.formats.grids import Row
from lloc_opt.formats.layout import Layout
from lloc_opt.formats.lists import tiers_in
from lloc_opt.formats.table import Table

# Whole names, as `name_key` spells them.
_ANSWER = "(.*resp|key.*)keys?|resp(onse)?|answer|choice|chosen|selected|odd(oneout)?|winner|correct|y"
_RESULT = "result|outcome|(is)?(draw|tie)"
_COUNT = "counts?|votes|voters|freq(uency)?|n|wins|times|total|w|wt|weight"

# Words in a name.
_COUNTING = r"^n\b|\b(counts?|votes|wins?)\b"
_SCORING = r"\b(scores?|goals|points|pts)\b"
_FIRST_SIDE = r"\b(near(er)?|closer|chosen|positive|winner|source|from|tail|src)\b"
_BOOKKEEPING = (
    r"\b(rt|time(stamp)?|date|year|duration|latency|started|stopped|confidence|age|sex|comments?|notes?)\b|"
    r"^( ?(obs(erver)?|subj(ect)?|participant|worker|judge|voter|rater|respondent|user|who|gender|ballot|id|"
    r"name|number|trial|session|block|run|condition|group|unnamed))+$"
)


def notes_on_unused(table: Table, layout: Layout, places: list[int]) -> list[str]:
    """Refuses a column that may hold answers or counts. Where nothing else gives the answer, any may."""
    header, items = table.header, list(map(table.place_of, layout.columns))
    rows = [row for row in table.first_rows if not all(looks_missing(row[place]) for place in items)]
    first, last = header[items[0 if layout.is_graph else 1 % len(items)]], header[items[-1]]
    is_stated = _says(first, _FIRST_SIDE) and not _says(last, _FIRST_SIDE)
    is_open = not (layout.question or is_stated)
    if layout.is_graph and any(cell.lower() == "undirected" for row in rows[:1] for cell in row):
        raise table.error("these edges are undirected; a feedback arc set needs arcs with a direction")
    suspects = [] if "answer" in layout.declined else [k for k in places if not is_bookkeeping(header[k])]
    if all(sorted(row[k] for k in suspects) == sorted(row[k] for k in items) for row in rows):
        suspects = []  # They give the order on the screen.
    if not (layout.against or layout.out_of):
        answers = _like_answers(table, layout, rows, suspects, is_open)
        counts = [k for k in places if _is_like_count(header[k], [row[k] for row in rows], layout, is_stated)]
        if counts and not answers:
            raise table.error(_count_advice([header[k] for k in counts], layout))
        if answers := answers + (_changing(table, rows, suspects) if is_open else []):
            raise table.error(_answer_advice([header[k] for k in dict.fromkeys(answers)], layout))
    if not table.has_header:
        return [f"There is no header, and {len(places)} of the {len(header)} columns went unused."]
    note = (
        "Each row is an arc of weight 1"
        if layout.is_graph
        else "With no answer column, the first is the closer"
    )
    is_assumed = (not layout.weight if layout.is_graph else is_open) and not (layout.declined or layout.count)
    return [f"{note}. Unused columns: {listing(header[place] for place in places)}."] * is_assumed


def is_bookkeeping(name: str) -> bool:
    """Whether the name says who answered, when or how fast."""
    return _says(name, _BOOKKEEPING)


def is_count(name: str) -> bool:
    return re.fullmatch(_COUNT, name_key(name)) is not None


def _like_answers(
    table: Table, layout: Layout, rows: list[Row], places: list[int], is_open: bool
) -> list[int]:
    """The columns that are named like an answer, or that name one of the choices in each row."""
    used, keys = (
        list(map(table.place_of, [*layout.columns, *layout.answers])),
        list(map(name_key, table.header)),
    )
    own = [place for place in places if _names_a_choice(rows, place, used[not layout.question :])]
    if layout.has_answer_column:  # Then only a further choice may be left out.
        stems = {keys[place].rstrip("0123456789") for place in used} - {""}
        further = [place for place in own if all(row[place] != row[used[-1]] for row in rows if row[place])]
        further += [place for place in places if keys[place].rstrip("0123456789") in stems]
        return further if layout.has_many_choices else []
    if list(layout.columns) == ["head", "winner", "loser"]:  # salmon says the same in several columns.
        return []
    names = _RESULT if layout.is_graph and not is_open else _ANSWER
    # Several columns of the row's own items are their order on the screen.
    return [place for place in places if re.fullmatch(names, keys[place])] + own * (len(own) == 1)


def _names_a_choice(rows: list[Row], place: int, choices: list[int]) -> bool:
    rows = [row for row in rows if not looks_missing(row[place])]
    cells = list({row[place] for row in rows})
    return (
        len(cells) > is_numbers(cells)
        and all(  # One number may match by chance.
            any(row[place] == row[k] or [row[place]] in tiers_in(row[k][:1000]) for k in choices)
            for row in rows
        )
    )


def _changing(table: Table, rows: list[Row], places: list[int]) -> list[int]:
    """The columns that could hold an answer at all, those with the fewest values first."""
    places = [place for place in places if not _numbers_rows([row[place] for row in rows])]
    columns = zip(table.read(places)[0] if places else [], places, strict=True)
    sizes = [(len(column.values), place) for column, place in columns if not column.test(looks_missing).all()]
    return [place for size, place in sorted(sizes) if size > 1 or len(rows) < 3]


def _is_like_count(name: str, cells: Row, layout: Layout, is_stated: bool) -> bool:
    if (
        layout.weight
        or layout.declined & {"weight", "count"}
        or not is_numbers(cells)
        or _numbers_rows(cells)
    ):
        return False
    if layout.has_answer_column or _says(" ".join(layout.columns), "winner"):
        return is_count(name) and not any(re.search(r"\.0*[1-9]", cell) for cell in cells)
    if is_count(name) or (layout.is_graph and is_stated and not layout.count):
        return True
    return not is_bookkeeping(name) and (_says(name, _COUNTING) or bool(layout.count and not is_stated))


def _answer_advice(names: list[str], layout: Layout) -> str:
    options = "--winner" if layout.is_graph else "--winner, --odd, --central, --chosen or --ranked"
    reading = (
        f"read it with --answer {shlex.quote(names[0])} if it holds codes, with {options} if it names items, "
        "or with --count if it says how often the first side was chosen"
    )
    if layout.is_graph and len(names) > 1:
        scores = f"give --scores A,B, where column A has the score of {layout.columns[0]!r}"
        reading = f"if the higher of two scores wins, {scores}; or else {reading}"
    if layout.has_many_choices:
        reading = f"add it to --columns if it was shown, or to --{layout.question} if it was picked next"
    return f"column {names[0]!r} looks like the answer; {reading}. {_way_out(names, 'answer')}"


def _count_advice(names: list[str], layout: Layout) -> str:
    word, answer = shlex.quote(names[0]), "the row's answer" if layout.question else "the first side"
    reading = f"use --count {word} if it says how often {answer} was chosen, or --weight {word} for a weight"
    if _says(names[0], _SCORING):
        reading = "a score is no count: if the higher of two wins, give --scores A,B"
    elif layout.count and layout.question in (None, "answer", "winner"):
        reading = f"use --against {word} if it counts the opposite answer, or --out-of {word} for the total"
    elif layout.count:
        reading = "if it counts another answer, give that answer a row of its own"
    return f"column {names[0]!r} may matter; {reading}. {_way_out(names, 'weight')}"


def _way_out(names: list[str], option: str) -> str:
    return f"If the result should ignore {listing(names, 40)}, give --{option} none"


def _numbers_rows(cells: Row) -> bool:
    return len(cells) > 3 and cells in (list(map(str, range(k, k + len(cells)))) for k in (0, 1))


def _says(name: str, pattern: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return re.search(pattern, " ".join(words).lower()) is not None

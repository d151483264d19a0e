"""From the columns of a table to an instance: keep the answered rows, and put the closer side first."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lloc_opt.formats.cells import as_text, cleaned, code_key, listing, looks_missing
from lloc_opt.formats.labels import missing_cells, notes_on_labels, shared_labels
from lloc_opt.formats.layout import CODES_ADVICE, Layout
from lloc_opt.formats.table import Column, Table
from lloc_opt.formats.weights import weights_in
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.instance import Instance
from lloc_opt.runtime.errors import InputError

_MLDS_NOTE = "This is an MLDS file: its design presumes the stimulus order, so natural order is the default."


def comparisons_in(
    table: Table,
    layout: Layout,
    where: Mapping[str, Collection[Any]],
    no_answer: Collection[Any],
    exact_labels: bool,
) -> tuple[Instance, Ints, Ints]:
    """The instance, and for each of its rows the index and the line of that row in the table."""
    named = [*layout.columns, layout.winner, layout.answer, layout.weight, *where]
    places = {name: table.place_of(name) for name in named if name is not None}
    if len({places[name] for name in layout.columns}) < 3:
        raise table.error("--columns names one column twice")
    read, lines = table.read(list(places.values()))
    columns = dict(zip(places, read, strict=True))

    repeated = _repeated_headers(table, {places[name]: columns[name] for name in layout.columns}, lines)
    kept = np.flatnonzero(_wanted(table, columns, where, len(lines)) & ~repeated)
    item_columns = [*layout.columns, layout.winner] if layout.winner else layout.columns
    labels, codes = shared_labels([columns[name].select(kept) for name in item_columns])
    rows = codes[:, : len(layout.columns)]
    is_trial = _trials(table, layout, missing_cells(labels, rows), lines[kept])
    kept, codes, rows = kept[is_trial], codes[is_trial], rows[is_trial]

    first, second = np.ones(len(kept), bool), np.zeros(len(kept), bool)
    if layout.winner or layout.answer:
        answers = Column(labels, codes[:, 3]) if layout.winner else columns[str(layout.answer)].select(kept)
        first, second = _sides(table, layout, answers, rows, no_answer, lines[kept])
    swapped = rows[:, [0, 2, 1] if rows.shape[1] == 3 else [2, 3, 0, 1]]
    answered = first | second
    kept, rows = kept[answered], np.where(first[:, None], rows, swapped)[answered]
    if not len(kept):
        raise table.error("there are no comparisons" + ": no trial has an answer" * bool(len(answered)))

    try:
        instance = renumbered(rows, labels)
        if layout.weight:
            instance = instance.reweighted(weights_in(columns[layout.weight].select(kept), table.separator))
    except InputError as error:
        raise table.error(error.cause, None if error.row is None else lines[kept[error.row]]) from None
    _require_none_passed_over(table, [places[name] for name in layout.columns], instance)
    skipped = {"Rows with no items": (~is_trial).sum(), "Unanswered trials": (~answered).sum()}
    notes = [_MLDS_NOTE] * layout.presumes_order
    notes += [f"{kind} were skipped: {number:,}." for kind, number in skipped.items() if number]
    notes += notes_on_labels(table, list(instance.labels), instance.rows, lines[kept], exact_labels)
    return replace(instance, notes=tuple(notes), presumes_order=layout.presumes_order), kept, lines[kept]


def renumbered(rows: Ints, labels: Any) -> Instance:
    """The instance of just the items in these rows, numbered as they first appear."""
    instance = Instance.from_rows(rows)
    return replace(instance, labels=tuple(labels[item] for item in instance.labels))


def _wanted(
    table: Table, columns: dict[str, Column], where: Mapping[str, Collection[Any]], size: int
) -> Bools:
    wanted = np.ones(size, bool)
    for name, values in where.items():
        present = list(map(as_text, columns[name].values))
        texts = {cleaned(as_text(value)) for value in values}
        if absent := texts.difference(present):
            raise table.error(f"column {name!r} never holds {listing(absent)}, only {listing(present)}")
        wanted &= Column(present, columns[name].codes).test(texts.__contains__)
    return wanted


def _repeated_headers(table: Table, items: dict[int, Column], lines: Ints) -> Bools:
    """Files joined end to end repeat their header. Names that serve as labels elsewhere are labels."""
    names = {table.header[place] for place in items}
    is_name = np.stack([column.test(names.__contains__) for column in items.values()])
    repeated = np.asarray(is_name.all(axis=0))
    only_numbered = all(map(str.isdecimal, names))
    if not repeated.any() or repeated.all() or is_name[:, ~repeated].any() or only_numbered:
        return np.zeros(len(lines), bool)
    for row in np.flatnonzero(repeated).tolist():
        if any(column[row] != table.header[place] for place, column in items.items()):
            raise table.error("the header comes again, with its columns in another order", lines[row])
    return repeated


def _trials(table: Table, layout: Layout, missing: Bools, lines: Ints) -> Bools:
    """The rows that name items. The others are instructions and the like."""
    is_trial = np.asarray(~missing.all(axis=1))
    if (broken := is_trial & missing.any(axis=1)).any():
        row = broken.argmax()
        name = table.header[table.place_of(layout.columns[missing[row].argmax()])]
        raise table.error(f"the item in column {name!r} is missing", lines[row])
    return is_trial


def _sides(
    table: Table, layout: Layout, answers: Column, rows: Ints, no_answer: Collection[Any], lines: Ints
) -> tuple[Bools, Bools]:
    """The rows whose answer says that the first side is the closer, and those that say the second."""
    skipped = set(map(code_key, no_answer))
    unanswered = answers.test(lambda value: looks_missing(value) or code_key(value) in skipped)
    name = table.header[table.place_of(layout.winner or str(layout.answer))]
    if layout.winner:
        first, second = answers.codes == rows[:, 1], answers.codes == rows[:, 2]
        advice = f"names neither of the two items; if it is a code, use --answer and {CODES_ADVICE}"
    elif layout.first_closer is None or layout.second_closer is None:
        codes = listing(dict.fromkeys(answers.select(~unanswered).values))
        raise table.error(
            f"column {name!r} holds {codes}; {CODES_ADVICE}, or use --winner if it names the closer item"
        )
    else:
        first = answers.test(lambda value: code_key(value) == code_key(layout.first_closer))
        second = answers.test(lambda value: code_key(value) == code_key(layout.second_closer))
        advice = f"is neither {layout.first_closer} nor {layout.second_closer}; {CODES_ADVICE}"
    if (unknown := ~(first | second | unanswered)).any():
        row = int(unknown.argmax())
        cause = f"the answer {answers[row]!r} in column {name!r} {advice}, or skip it with --no-answer CODE"
        raise table.error(cause, lines[row])
    return first, second


def _require_none_passed_over(table: Table, places: list[int], instance: Instance) -> None:
    """What was taken for a title or a comment must not be a comparison."""
    labels = set(instance.labels)
    for line, row in table.passed_over.items():
        cells = [cleaned(row[place]) for place in places if place < len(row)]
        if len(cells) == len(places) and labels.issuperset(cells) and not set(cells) <= set(table.header):
            raise table.error("this comparison stands above the header, or starts like a comment", line)

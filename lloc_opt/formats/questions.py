"""What the answer to each kind of question says, as comparisons with the closer side first."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np

from lloc_opt.formats.amounts import ranks_in
from lloc_opt.formats.cells import code_key, listing, looks_numeric, name_key
from lloc_opt.formats.labels import finder
from lloc_opt.formats.layout import CODES_ADVICE, OPPOSITE, Layout
from lloc_opt.formats.lists import spread
from lloc_opt.formats.table import Column
from lloc_opt.formats.trials import Trials
from lloc_opt.problem.arrays import Bools, Floats, Ints
from lloc_opt.problem.limits import MAX_ROWS
from lloc_opt.problem.rankings import ordered_pairs
from lloc_opt.runtime.errors import InputError

# With the named item first and the two others after it: the places of the two triplets.
_OF_THREE = {"odd": [[1, 2, 0], [2, 1, 0]], "central": [[1, 0, 2], [2, 0, 1]]}
_NAMED_FIRST = np.array([[0, 1, 2], [1, 0, 2], [2, 0, 1]])
_SKIP_ADVICE = "or skip it with --no-answer CODE"


def comparisons_of(trials: Trials, layout: Layout) -> tuple[Ints, Ints]:
    """The comparisons, and for each the trial that it comes from."""
    items = trials.items
    if layout.question == "answer":
        first, second = _coded_sides(trials, layout)
        answered = np.flatnonzero(first | second)
        return np.where(first[:, None], items, items[:, OPPOSITE[items.shape[1]]])[answered], answered
    if layout.question in _OF_THREE:
        ranks = _ranks(trials, layout, 0)
        answered, named = np.nonzero(ranks == 0)
        in_order = items[answered[:, None], _NAMED_FIRST[named]]
        return in_order[:, _OF_THREE[layout.question]].reshape(-1, 3), answered.repeat(2)
    start = int(not layout.is_graph)
    ranks = _ranks(trials, layout, start)
    for total in accumulate(np.count_nonzero(rank[:, None] < ranks) for rank in ranks.T):
        if total > MAX_ROWS:
            raise InputError(f"the answers make more comparisons than the limit of {MAX_ROWS:,}")
    parts, origins = [], []
    for rows, better, worse in ordered_pairs(ranks):
        sides = [items[rows, start + better], items[rows, start + worse]]
        parts.append(np.column_stack([items[rows, :start], *sides]))
        origins.append(rows)
    order = np.argsort(origin := np.concatenate(origins), kind="stable")
    return np.concatenate(parts)[order], origin[order]


def _coded_sides(trials: Trials, layout: Layout) -> tuple[Bools, Bools]:
    """The trials whose answer says that the first side is the closer, and those that say the second."""
    answers, name = trials.rows[layout.answers[0]], trials.rows.table.spelt(layout.answers[0])
    unanswered = answers.test(layout.is_no_answer)
    if layout.first_closer is None or layout.second_closer is None:
        codes = listing(dict.fromkeys(answers.select(~unanswered).values))
        raise InputError(
            f"column {name!r} holds {codes}; {CODES_ADVICE}. If it names an item, use --winner for the "
            "closer one, --odd for the odd one out or --central for the most central"
        )
    first = answers.test(lambda value: code_key(value) == code_key(layout.first_closer))
    second = answers.test(lambda value: code_key(value) == code_key(layout.second_closer))
    for row in np.flatnonzero(~(first | second | unanswered))[:1].tolist():
        cause = f"is neither {layout.first_closer} nor {layout.second_closer}; {CODES_ADVICE}, {_SKIP_ADVICE}"
        raise InputError(f"the answer {answers[row]!r} in column {name!r} {cause}", row)
    return first, second


def _ranks(trials: Trials, layout: Layout, start: int) -> Floats:
    """For the items from place `start` on: 0 if chosen, or the tier if ranked, and infinity for the rest."""
    shown = trials.items[:, start:]
    ranks, tier = np.where(shown < 0, np.nan, np.inf), np.zeros(len(shown), np.int64)
    if layout.question == "ranks":
        given = ranks_in(trials.rows, layout.answers, layout, are_all=True)
        return np.where(np.isnan(given) | (shown < 0), ranks, given)
    labels, find = set(trials.labels), finder(trials.labels)

    def is_one_answer(value: Any) -> bool:
        is_decimal = trials.rows.table.separator == ";" and find(value) >= 0
        return is_decimal or value in labels or value in trials.sources or layout.is_no_answer(value)

    for name in layout.answers:
        column = trials.rows[name]
        parts = spread(column, is_one_answer) if layout.has_many_choices else [(column, tier)]
        for part, within in parts:
            places = _places(trials, layout, part, name, start, ranks)
            rows = np.flatnonzero(places >= 0)
            ranks[rows, places[rows]] = (tier + within)[rows] if layout.question == "ranked" else 0
        tier += len(parts)
    is_late = (ranks == np.inf).any(axis=1) & (ranks < np.inf).any(axis=1) & (ranks != 0).all(axis=1)
    for row in np.flatnonzero(is_late)[:1].tolist():
        raise InputError("the first choice is missing, though a later one is given", row)
    return ranks


def _places(trials: Trials, layout: Layout, answers: Column, name: str, start: int, ranks: Floats) -> Ints:
    """Where each answer stands among the items that are not named yet, or -1 if there is no answer.

    The whole column holds items, names of their columns, or with `index_from` their numbers.
    """
    table, sources = trials.rows.table, trials.sources[start:]
    places = np.broadcast_to(np.arange(len(sources)), ranks.shape)
    readings: list[tuple[Ints, Callable[[Any], int]]] = [(trials.items[:, start:], finder(trials.labels))]
    if layout.index_from is not None:
        numbers: dict[Any, int] = {place + layout.index_from: place for place in range(len(sources))}
        readings = [(places, lambda value: numbers.get(code_key(value), -1))]
    elif table.has_header and len(set(sources)) == len(sources) and not all(map(str.isdecimal, sources)):
        names = {name_key(source): place for place, source in enumerate(sources)}
        readings.append((places, lambda value: names.get(name_key(str(value)), -1)))
    unanswered, failures = answers.test(layout.is_no_answer), []
    for keys, key_of in readings:
        matches = (keys == answers.mapped(key_of)[:, None]) & (ranks == np.inf)
        found = matches.any(axis=1)
        if (found | unanswered).all():
            return np.where(found, matches.argmax(axis=1), -1)
        failures.append(np.flatnonzero(~(found | unanswered)))
    row = int(min(failures, key=len)[0])
    advice = "an answer is an item, or the name of its column"
    if layout.index_from is not None:
        advice = f"they are numbered from {layout.index_from}"
    elif layout.question == "winner":
        advice = f"if it is a code, use --answer and {CODES_ADVICE}"
    elif looks_numeric(str(answers[row])):
        advice = "if it is the position of a choice, give --index-from 0 or --index-from 1"
        if layout.question == "ranked":
            advice = f"if it is the rank of a choice, use --ranks, with a column for each; {advice}"
    cause = f"the answer {answers[row]!r} in column {table.spelt(name)!r} names none of the row's choices"
    raise InputError(
        f"{cause}{', or names one twice' * layout.has_many_choices}; {advice}, {_SKIP_ADVICE}", row
    )

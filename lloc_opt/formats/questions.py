"""What the answer to each kind of question says, as comparisons with the closer side first."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lloc_opt.formats.amounts import numbers_in, ranks_in
from lloc_opt.formats.cells import code_key, listing, looks_numeric, name_key
from lloc_opt.formats.labels import finder
from lloc_opt.formats.layout import CODES_ADVICE, OPPOSITE, Layout
from lloc_opt.formats.lists import spread
from lloc_opt.formats.table import Column
from lloc_opt.formats.trials import Trials
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.limits import MAX_ROWS, require_at_most
from lloc_opt.problem.rankings import ordered_pairs
from lloc_opt.runtime.errors import InputError

# With the named item first and the two others after it: the places of the two triplets.
_OF_THREE = {"odd": [[1, 2, 0], [2, 1, 0]], "central": [[1, 0, 2], [2, 0, 1]]}
_NAMED_FIRST = np.array([[0, 1, 2], [1, 0, 2], [2, 0, 1]])
_SAME_ADVICE = "if it means 'the same' or 'not sure', give --same CODE; or else "
_SKIP_ADVICE = "or skip it with --no-answer CODE"


def comparisons_of(trials: Trials, layout: Layout) -> tuple[Ints, Ints]:
    """The comparisons, and for each the trial that it comes from."""
    items, name, question = trials.items, layout.answers[0], layout.question
    if layout.has_many_choices:
        return _triplets(items, _ranks(trials, layout))
    start = int(question == "winner" and not layout.is_graph)
    if question == "scores":
        first, second = (numbers_in(trials.rows, column, layout, "score") for column in layout.answers)
        places = np.select([first > second, first < second], [0, 1], -1)
    elif question == "answer":
        places = _coded_sides(trials, layout)
    else:
        places = _places(trials, layout, trials.rows[name], name, start)
    places = np.where(trials.rows[name].test(layout.is_same), 0, places)
    answered = np.flatnonzero(places >= 0)
    if question in _OF_THREE:
        named_first = items[answered[:, None], _NAMED_FIRST[places[answered]]]
        return named_first[:, _OF_THREE[question]].reshape(-1, 3), answered.repeat(2)
    return np.where(places[:, None], items[:, OPPOSITE[items.shape[1]]], items)[answered], answered


def _triplets(items: Ints, ranks: Floats) -> tuple[Ints, Ints]:
    total = sum(np.count_nonzero(rank[:, None] < ranks) for rank in ranks.T)
    require_at_most(int(total), MAX_ROWS, "comparisons")
    parts = [
        np.column_stack([rows, items[rows, 0], items[rows, 1 + better], items[rows, 1 + worse]])
        for rows, better, worse in ordered_pairs(ranks)
    ]
    found = np.concatenate(parts)
    found = found[np.argsort(found[:, 0], kind="stable")]
    return found[:, 1:], found[:, 0]


def _coded_sides(trials: Trials, layout: Layout) -> Ints:
    """0 where the answer says that the first side is the closer, 1 for the second, and -1 for no answer."""
    answers, name = trials.rows[layout.answers[0]], trials.rows.table.spelt(layout.answers[0])
    unanswered = answers.test(layout.is_no_answer) | answers.test(layout.is_same)
    if layout.first_closer is None or layout.second_closer is None:
        codes = listing(dict.fromkeys(answers.select(~unanswered).values))
        raise InputError(
            f"column {name!r} holds {codes}; {CODES_ADVICE}. If it names an item, use --winner for the "
            "closer one, --odd for the odd one out or --central for the most central"
        )
    side_of = {code_key(layout.first_closer): 0, code_key(layout.second_closer): 1}
    sides = answers.mapped(lambda value: side_of.get(code_key(value), -1))
    for row in np.flatnonzero((sides < 0) & ~unanswered)[:1].tolist():
        advice = f"{_SAME_ADVICE * layout.can_be_same}{CODES_ADVICE}, {_SKIP_ADVICE}"
        cause = f"is neither {layout.first_closer} nor {layout.second_closer}; {advice}"
        raise InputError(f"the answer {answers[row]!r} in column {name!r} {cause}", row)
    return sides


def _ranks(trials: Trials, layout: Layout) -> Floats:
    """For each choice: 0 if it was chosen, or its tier if it was ranked, and otherwise infinity."""
    ranks, tier = np.where(trials.items[:, 1:] < 0, np.nan, np.inf), 0
    if layout.question == "ranks":
        given = ranks_in(trials.rows, layout.answers, layout, are_all=True)
        return np.where(np.isnan(given + ranks), ranks, given)
    labels, find = set(trials.labels), finder(trials.labels)

    def is_one_answer(value: Any) -> bool:
        is_decimal = trials.rows.table.separator == ";" and find(value) >= 0
        return is_decimal or value in labels or value in trials.sources or layout.is_no_answer(value)

    for name in layout.answers:
        for part, within in (parts := spread(trials.rows[name], is_one_answer)):
            places = _places(trials, layout, part, name, 1, ranks == np.inf)
            rows = np.flatnonzero(places >= 0)
            ranks[rows, places[rows]] = (tier + within)[rows] if layout.question == "ranked" else 0
        tier += len(parts)
    if layout.question == "ranked":
        given = np.stack([~trials.rows[name].test(layout.is_no_answer) for name in layout.answers], axis=1)
        has_gap = (given[:, 1:] > given[:, :-1]).any(axis=1) & (ranks == np.inf).any(axis=1)
        for row in np.flatnonzero(has_gap)[:1].tolist():
            raise InputError("an earlier choice is missing, though a later one is given", row)
    return ranks


def _places(
    trials: Trials, layout: Layout, answers: Column, name: str, start: int, is_free: Any = True
) -> Ints:
    """Where each answer stands among the free items from place `start` on, or -1 if there is no answer.

    The whole column holds items, names of their columns, or with `index_from` their numbers.
    """
    table, sources = trials.rows.table, trials.sources[start:]
    places = np.arange(len(sources))
    readings: list[tuple[Ints, Callable[[Any], int]]] = [(trials.items[:, start:], finder(trials.labels))]
    if layout.index_from is not None:
        numbers: dict[Any, int] = {place + layout.index_from: place for place in range(len(sources))}
        readings = [(places, lambda value: numbers.get(code_key(value), -1))]
    elif table.has_header and len(set(sources)) == len(sources) and not all(map(str.isdecimal, sources)):
        names = {name_key(source): place for place, source in enumerate(sources)}
        readings.append((places, lambda value: names.get(name_key(str(value)), -1)))
    unanswered, failures = answers.test(layout.is_no_answer) | answers.test(layout.is_same), []
    for keys, key_of in readings:
        matches = (keys == answers.mapped(key_of)[:, None]) & is_free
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
    again = ", or names one twice" * layout.has_many_choices
    raise InputError(f"{cause}{again}; {_SAME_ADVICE * layout.can_be_same}{advice}, {_SKIP_ADVICE}", row)

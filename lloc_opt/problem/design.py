"""The order of the stimuli that the rows of an MLDS design state, whichever way each row runs.

A triad states that its anchor lies between the other two. A quadruple states that its two pairs do not
overlap, and that both run the same way; some designs keep only one of these two conventions.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

import numpy as np

from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.pairs import pair_keys
from lloc_opt.problem.sorting import natural_order, numeric_labels

MAX_ITEMS = 500
_MAX_GUESSES = 2000
_MOST_SHOWN = 60

# Pairs of places in a row that all run one way.
_APART, _PARALLEL = [(0, 3), (0, 2), (1, 2), (1, 3)], [(0, 1), (2, 3)] * 2
_NUMBER = re.compile(r"([+-]?[0-9]+(?:\.[0-9]+)?)")


class Design(NamedTuple):
    """The labels from left to right and a note that shows them, or else None and the reason."""

    order: tuple[Hashable, ...] | None
    note: str


def design_of(labels: Sequence[Hashable], rows: Ints, swapped: Bools | None = None) -> Design:
    """The labels settle what the rows leave open only if they are numbers, or differ only in a number."""
    near, far = pair_keys(rows[:, ::2], rows[:, 1::2], len(labels)).T
    is_question = (near != far) & (rows[:, ::2] != rows[:, 1::2]).all(axis=1)
    rows, numbers = rows[is_question], _numbers_in(labels)
    guess = natural_order(numbers or labels)
    is_triads = bool((rows[:, 0] == rows[:, 2]).all())
    for conventions in [[_APART]] if is_triads else [[_APART, _PARALLEL], [_APART], [_PARALLEL]]:
        links = np.concatenate([_links(rows, places) for places in conventions])
        if numbers and _agrees(links, guess):
            return _stated(labels, guess)
        if len(labels) > MAX_ITEMS:
            return _unstated(f"it is worked out for at most {MAX_ITEMS} stimuli", numbers)
        orders = _two_orders(links, len(labels))
        if orders is None:
            return _unstated("they are too sparse to work it out", numbers)
        if len(orders) > 1:
            first, second = _swapped_pair(*orders)
            cause = f"they leave open how {labels[first]!r} and {labels[second]!r} lie among the others"
            return _unstated(cause, numbers)
        if orders:
            shown = rows[:, [1, 3]] if is_triads else rows[:, :2]
            if is_triads and swapped is not None:
                shown = np.where(swapped[is_question, None], shown[:, ::-1], shown)
            return _stated(labels, _facing(orders[0], guess, None if numbers else shown))
    needed = "S2 between S1 and S3" if is_triads else "the two pairs apart, or running one way,"
    return _unstated(f"no order has {needed} in every row", numbers)


def _stated(labels: Sequence[Hashable], order: Ints) -> Design:
    listed = tuple(labels[item] for item in order.tolist())
    shown = ", ".join(map(str, listed[:_MOST_SHOWN])) + ", ..." * (len(listed) > _MOST_SHOWN)
    contrast = "" if (order == natural_order(labels)).all() else ", which is not that of the labels"
    return Design(listed, f"This is an MLDS file. The default is the order of its design{contrast}: {shown}.")


def _unstated(cause: str, numbers: list[Decimal] | None) -> Design:
    natural = ", or --order natural if the numbers in the labels give it" * bool(numbers)
    return Design(
        None,
        f"the rows of this MLDS file state no single order of the stimuli: {cause}. Give the order as "
        f"--order A,B,C{natural}, or give --order free",
    )


def _numbers_in(labels: Sequence[Hashable]) -> list[Decimal] | None:
    """The labels as numbers, or the one number in which they differ, as in gloss_0.25.png."""
    if numbers := numeric_labels(labels):
        return numbers
    parts = [_NUMBER.split(str(label)) for label in labels]
    varying = [(k, cells) for k, cells in enumerate(zip(*parts, strict=False)) if len(set(cells)) > 1]
    if len(set(map(len, parts))) > 1 or len(varying) != 1 or varying[0][0] % 2 == 0:
        return None
    texts = varying[0][1]
    has_hyphen = all(text.startswith("-") for text in texts)  # As in img-1, img-2.
    numbers = [Decimal(text[has_hyphen:]) for text in texts]
    return numbers if len(set(numbers)) == len(labels) else None


def _links(rows: Ints, places: list[tuple[int, int]]) -> Ints:
    """`links[row, k]` is a pair of items. Where it would be one item twice, it repeats another."""
    links = rows[:, places]
    is_proper = links[..., 0] != links[..., 1]
    proper = links[np.arange(len(links)), is_proper.argmax(axis=1)]
    return np.where(is_proper[..., None], links, proper[:, None])


def _agrees(links: Ints, order: Ints) -> bool:
    ranks = order.argsort()[links]
    rises = ranks[..., 0] < ranks[..., 1]
    return bool((rises == rises[:, :1]).all())


def _two_orders(links: Ints, size: int) -> list[Ints] | None:
    """Up to two of the orders that agree with the links, mirror images aside. None if it takes too long."""
    links = np.unique(links, axis=0)
    start, guesses = np.zeros((size, size), bool), iter(range(_MAX_GUESSES, -1, -1))
    start[tuple(links[0, 0]) if len(links) else (0, size - 1)] = size > 1

    def orders() -> Iterator[Ints]:
        waiting = [(start, links)]
        while waiting and next(guesses) > 0:
            before, open_links = _implied(*waiting.pop())
            if before.diagonal().any():
                continue
            if not len(open_links):  # Then any order that extends this one will do.
                order = before.sum(axis=0).argsort(kind="stable")
                yield order
                for place in np.flatnonzero(~before[order[:-1], order[1:]])[:1].tolist():
                    yield np.concatenate([order[:place], order[[place + 1, place]], order[place + 2 :]])
                continue
            for pair in (open_links[0, 0, ::-1], open_links[0, 0]):
                waiting.append((guessed := before.copy(), open_links))
                guessed[tuple(pair)] = True

    found = list(islice(orders(), 2))
    return found if len(found) > 1 or next(guesses, None) is not None else None


def _implied(before: Bools, links: Ints) -> tuple[Bools, Ints]:
    """All that follows from `before[i, j]`, and the links whose direction does not."""
    known = 0
    while known < (known := int(before.sum())) and not before.diagonal().any():
        paths = before.astype(np.float32)
        before |= paths @ paths > 0
        for flip in (1, -1):
            tails, heads = links[..., ::flip].transpose(2, 0, 1)
            is_known = before[tails, heads].any(axis=1)
            before[tails[is_known], heads[is_known]] = True
            links = links[~is_known]
    return before, links


def _swapped_pair(order: Ints, other: Ints) -> tuple[int, int]:
    other = other if np.corrcoef(order.argsort(), other.argsort())[0, 1] >= 0 else other[::-1]
    place = int((order != other).argmax())
    return int(order[place]), int(other[place])


def _facing(order: Ints, guess: Ints, shown: Ints | None) -> Ints:
    """The mirror image in which all rows rise as they were `shown`, or else that nearer to the guess."""
    ranks = order.argsort()
    if shown is not None and not ((order == guess).all() or (order == guess[::-1]).all()):
        rises = ranks[shown[:, 0]] < ranks[shown[:, 1]]
        if rises.all() or not rises.any():
            return order if rises.all() else order[::-1]
    return order if (ranks - ranks.mean()) @ guess.argsort() >= 0 else order[::-1]

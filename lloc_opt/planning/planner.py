"""`Planner`: the next questions of a running experiment."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

import numpy as np

from lloc_opt.analysis.model.likelihood import Model
from lloc_opt.api.inputs import as_instance
from lloc_opt.formats.cells import listing
from lloc_opt.formats.labels import finder
from lloc_opt.formats.reading import Answers
from lloc_opt.planning.choosing import most_telling
from lloc_opt.planning.questions import KINDS, Questions
from lloc_opt.planning.tracking import Tracker
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.design import Design
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.limits import require_at_most
from lloc_opt.problem.orders import Order, resolve_order
from lloc_opt.problem.pairs import question_keys
from lloc_opt.runtime.errors import InputError

MAX_ITEMS, MAX_QUESTIONS = 1000, 100_000

# Until there are this many answers for each item, in a known and in a free order, questions are random.
_OPENING = {True: 1, False: 4}
# Later one in this many is. Those are mostly easy or far, and show lapses and folds, which hard ones cannot.
_ONE_RANDOM_IN = 16
_QUESTIONS_PER_POOL, _MOST_POOLS = 200, 10


class Planner:
    """Chooses each question for what its answer is expected to tell about the scale.

    `order` is "free", "natural", or the items from left to right. In free order, `before` has chains of items
    whose order is known. `kind` is "triplets", "triads" (the anchor is the middle item) or "quadruples".

    >>> planner = Planner(["a", "b", "c", "d"], order="natural")
    >>> [(anchor, first, second)] = planner.questions(1)
    >>> planner.add([(anchor, second, first)])  # The second was judged the nearer.
    >>> len(planner)
    1
    """

    def __init__(
        self,
        items: Iterable[Hashable],
        order: Order = None,
        seed: int = 0,
        *,
        kind: str = "triplets",
        before: Iterable[Sequence[Hashable]] = (),
    ) -> None:
        self.items, self.is_ordered = _in_order(tuple(items), order, kind)
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"the seed must be a whole number, 0 or more, not {seed!r}")
        self.kind, self._seed, self._find = kind, int(seed), finder(self.items)
        self._questions, self._num_asked = Questions(kind, len(self.items), self.is_ordered), 0
        self._before = self._indices([pair for chain in before for pair in pairwise(chain)]).reshape(-1, 2)
        if self.is_ordered and len(self._before):
            raise InputError("give either the whole order, or chains for before")
        # For each question that was given out, which way round it last was.
        self._shown: dict[int, bool] = {}
        self._rows, self._counts = np.empty((0, 4), np.int64), np.empty(0, np.int64)
        self._swapped, self._same, self._has_sides = np.empty(0, bool), np.empty(0, bool), True
        self._model = self._modelled()
        self._tracker = Tracker(self._model, self._start())

    def __len__(self) -> int:
        """The answers so far."""
        return int(self._counts.sum())

    @property
    def answers(self) -> Instance:
        """All that were added, for `probit` or `report`."""
        instance = Instance.from_indices(self.items, self._rows)
        sides, same = self._swapped if self._has_sides else None, self._same if self._same.any() else None
        design = Design(self.items, "") if self.is_ordered else None
        return replace(instance, swapped=sides, same=same, design=design).repeated(self._counts)

    def questions(
        self, count: int = 1, among: Iterable[Sequence[Hashable]] | None = None
    ) -> list[tuple[Hashable, ...]]:
        """Rows `(anchor, first, second)`, or of two pairs, in random order and with their sides balanced.

        With `among`, they are taken from those rows only.
        """
        allowed = None if among is None else self._rows_of(Instance.from_rows(among))
        rows = self.next_rows(count, allowed=allowed)[
            :, [0, 1, 2, 3] if self.kind == "quadruples" else [0, 1, 3]
        ]
        return [tuple(map(self.items.__getitem__, row)) for row in rows.tolist()]

    def next_rows(self, count: int, block_size: int = MAX_QUESTIONS, allowed: Ints | None = None) -> Ints:
        """The same as indices into `items`, with the anchor in both pairs. Sides balance in each block."""
        if not isinstance(count, int | np.integer) or count < 0:
            raise InputError(f"the number of questions must be a whole number, 0 or more, not {count!r}")
        require_at_most(count, MAX_QUESTIONS, "questions at a time")
        num_answers, size = len(self), len(self.items)
        first = self._num_asked = max(self._num_asked, num_answers)
        rng, numbers = np.random.default_rng([self._seed, first]), first + np.arange(count)
        self._num_asked += count
        is_opening = num_answers < _OPENING[self.is_ordered] * size
        num_chosen = 0 if is_opening else int(np.count_nonzero(numbers % _ONE_RANDOM_IN))
        source = self._questions if allowed is None else self._questions.only(allowed)
        parts = [source.dealt(count - num_chosen, rng)]
        if num_chosen:
            pools = [source.pool(rng) for _ in range(min(1 + num_chosen // _QUESTIONS_PER_POOL, _MOST_POOLS))]
            parts.append(most_telling(self._model, self._tracker.fit, np.concatenate(pools), num_chosen))
        rows = rng.permutation(np.concatenate(parts))
        is_turned = (
            np.lexsort((rng.random(count), np.arange(count) // block_size)) + rng.integers(2)
        ) % 2 == 1
        rows = np.where(is_turned[:, None], rows[:, [2, 3, 0, 1]], rows)
        self._shown.update(zip(*(part.tolist() for part in question_keys(rows, size)), strict=True))
        return rows

    def add(self, answers: Any) -> None:
        """Rows `(anchor, near, far)`, or anything else that `solve` or `report` takes, such as a path."""
        if isinstance(answers, list | tuple) and not answers:
            return
        instance = as_instance(answers.instance if isinstance(answers, Answers) else answers)
        rows, swapped = self._rows_of(instance), instance.swapped
        if swapped is None:
            keys, is_forward = question_keys(rows, len(self.items))
            shown = list(map(self._shown.get, keys.tolist()))
            swapped, self._has_sides = (
                is_forward != np.array(shown, bool),
                self._has_sides and None not in shown,
            )
        counts = np.ones(len(rows), np.int64) if instance.counts is None else instance.counts
        same = np.zeros(len(rows), bool) if instance.same is None else instance.same
        self._rows, self._counts = np.concatenate([self._rows, rows]), np.append(self._counts, counts)
        self._swapped, self._same = np.append(self._swapped, swapped), np.append(self._same, same)
        self._model = self._modelled()
        self._tracker.update(self._model, rows)

    def _modelled(self) -> Model:
        sides = self._swapped if self._has_sides else None
        model = Model.of(
            len(self.items), self._rows, self._counts.astype(float), self.is_ordered, sides, self._same
        )
        return replace(model, before=self._before)

    def _start(self) -> Floats:
        size = len(self.items)
        if self.is_ordered:
            return np.arange(size) / size
        sorter = TopologicalSorter(dict.fromkeys(np.random.default_rng(self._seed).permutation(size), ()))
        for earlier, later in self._before:
            sorter.add(later, earlier)
        try:
            return np.argsort(list(sorter.static_order())) / size
        except CycleError as error:
            raise InputError(f"before has a cycle: {listing(self.items[k] for k in error.args[1])}") from None

    def _rows_of(self, instance: Instance) -> Ints:
        return np.asarray(self._indices([instance.labels])[0][instance.rows])

    def _indices(self, rows: Sequence[Sequence[Hashable]]) -> Ints:
        indices = np.array([list(map(self._find, row)) for row in rows], np.int64)
        for row, place in np.argwhere(indices < 0)[:1].tolist():
            raise InputError(f"{rows[row][place]!r} is not among the planner's items")
        return indices


def _in_order(items: tuple[Hashable, ...], order: Order, kind: str) -> tuple[tuple[Hashable, ...], bool]:
    if kind not in KINDS:
        raise InputError(f"unknown kind of question {kind!r}; choose from {', '.join(KINDS)}")
    if len(set(items)) < max(len(items), least := 3 + (kind == "quadruples")):
        raise InputError(f"{kind} need at least {least} items, each named once")
    require_at_most(len(items), MAX_ITEMS, "items to plan for")
    ranked = resolve_order(Instance(items, np.empty((0, 4), np.int64), np.empty(0, np.int64)), order)
    if ranked is None and kind == "triads":
        raise InputError("triads have the middle item for their anchor, so they need a known order")
    return items if ranked is None else tuple(items[item] for item in ranked), ranked is not None

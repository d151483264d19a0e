"""The data and its placement, in the form that every analysis starts from."""

import os
import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np

from lloc_opt.api.inputs import as_instance
from lloc_opt.api.solving import solve_in
from lloc_opt.formats.reading import Answers, read_answers
from lloc_opt.formats.table import is_frame
from lloc_opt.problem.arrays import Floats, Ints, Positions, as_positions
from lloc_opt.problem.evaluate import violated_weight
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.limits import MAX_TOTAL_WEIGHT
from lloc_opt.problem.net import Net
from lloc_opt.problem.orders import Order
from lloc_opt.problem.result import Result
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run

# The name of a column, "none", or a value for each row. None looks for a column with a usual name.
Observer = str | Sequence[Hashable] | None

_OBSERVER_COLUMN = re.compile(
    r"((obs|observer|participant|subj|subject|worker|rater)[ ._-]?(u?id)?|puid)", re.I
)

# With k observers, no interval from their subsets covers more often than 1 - 2 / 2**k.
FEWEST_OBSERVERS = 6


@dataclass(frozen=True, eq=False)
class Solved:
    """The items are numbered from left to right. Where known, each row has an observer and a line."""

    instance: Instance
    result: Result
    observers: Ints | None = None
    lines: Ints | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, data: Any, weights: Iterable[Any] | None, order: Order, observer: Observer, run: Run) -> Self:
        if isinstance(data, str | os.PathLike):
            data = read_answers(data)
        instance = as_instance(data.instance if isinstance(data, Answers) else data, weights)
        observers, notes = _numbered(_observer_names(data, observer), instance)
        lines = data.lines if isinstance(data, Answers) else None
        result = solve_in(run, instance, "auto", order)
        rank = {label: place for place, label in enumerate(result.positions)}
        ranks = np.array([rank[label] for label in instance.labels])
        instance = replace(instance, labels=tuple(rank), rows=ranks[instance.rows])
        return cls(_in_whole_answers(instance), result, observers, lines, notes)

    @property
    def ordered(self) -> bool:
        return self.result.order == "fixed"

    @cached_property
    def net(self) -> Net:
        instance = self.instance
        return Net.from_rows(instance.num_items, instance.rows, instance.weights, self.ordered)

    @cached_property
    def positions(self) -> Floats:
        return np.array(list(self.result.positions.values()))

    @cached_property
    def exact_positions(self) -> Positions:
        return as_positions(list(self.result.exact_positions.values()))

    @cached_property
    def net_violated(self) -> int:
        return violated_weight(self.net.rows, self.net.weights, self.exact_positions)

    def pairs_by_label(self, pairs: Floats) -> dict[Hashable, tuple[float, float]]:
        return dict(zip(self.instance.labels, map(tuple, pairs.tolist()), strict=True))


def _in_whole_answers(instance: Instance) -> Instance:
    """Whole weights with their common divisor put back, so that they count answers."""
    if instance.unit.denominator > 1 or instance.total_weight > MAX_TOTAL_WEIGHT:
        return instance
    return replace(instance, weights=instance.weights * instance.unit.numerator, unit=Fraction(1))


def _observer_names(data: Any, observer: Observer) -> Sequence[Hashable] | None:
    if observer is not None and not isinstance(observer, str):
        if not isinstance(observer, Iterable):
            raise InputError(f"observer must be a column's name or a value for each row, not {observer!r}")
        return list(observer)
    header = data.header if isinstance(data, Answers) else list(data.columns) if is_frame(data) else []
    usual = (name for name in map(str, header) if _OBSERVER_COLUMN.fullmatch(name))
    column = next(usual, "none") if observer is None else observer
    if column == "none":
        return None
    if not header:
        raise InputError(f"these data have no column {column!r}; pass the observer of each row instead")
    return (data if isinstance(data, Answers) else read_answers(data)).column(column)


def _numbered(names: Sequence[Hashable] | None, instance: Instance) -> tuple[Ints | None, tuple[str, ...]]:
    if names is None:
        return None, ()
    if len(names) != len(instance):
        raise InputError(f"there are {len(instance):,} comparisons but {len(names):,} entries of observer")
    numbers = {name: number for number, name in enumerate(dict.fromkeys(map(str, names)))}
    if len(numbers) >= FEWEST_OBSERVERS:
        return np.array([numbers[str(name)] for name in names]), ()
    note = (
        f"{len(numbers)} observers are too few to resample (it takes {FEWEST_OBSERVERS}), so answers were: "
        "the intervals describe these observers, not others like them."
    )
    return None, (note,) * (len(numbers) > 1)

"""Turn what the user says about the order of the items into indices."""

import re
from collections.abc import Hashable, Iterable, Sequence
from decimal import Decimal, InvalidOperation
from fractions import Fraction

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.instance import Instance
from lloc_opt.runtime.errors import InputError

Order = str | Iterable[Hashable] | None


def resolve_order(instance: Instance, order: Order) -> Ints | None:
    """The items from left to right, or None where the order is free."""
    if order is None:
        order = "natural" if instance.presumes_order else "free"
    if isinstance(order, str) or not isinstance(order, Iterable):
        if order not in ("free", "natural"):
            raise InputError(f"order must be 'free', 'natural' or a list of all items, not {order!r}")
        return natural_order(instance.labels) if order == "natural" else None
    listed = list(order)
    rank = {label: place for place, label in enumerate(listed)}
    if len(rank) < len(listed):
        repeated = next(label for place, label in enumerate(listed) if rank[label] != place)
        raise InputError(f"the order names item {repeated!r} twice")
    for label in instance.labels:
        if label not in rank:
            raise InputError(f"the order leaves out item {label!r}")
    return np.argsort([rank[label] for label in instance.labels])


def natural_order(labels: Sequence[Hashable]) -> Ints:
    """By value where every label is a number; otherwise as text, with runs of digits by value."""
    numbers = numeric_labels(labels)
    keys = [(numbers[item] if numbers else _text_key(label), str(label)) for item, label in enumerate(labels)]
    return np.array(sorted(range(len(labels)), key=keys.__getitem__), np.int64)


def numeric_labels(labels: Sequence[Hashable]) -> list[Decimal] | None:
    """The labels as numbers, or None unless all of them are finite numbers."""
    try:
        numbers = [Decimal(str(float(label) if isinstance(label, Fraction) else label)) for label in labels]
    except InvalidOperation:
        return None
    return numbers if all(number.is_finite() for number in numbers) else None


def _text_key(label: Hashable) -> list[str | Decimal]:
    parts = re.split(r"([0-9]+)", str(label))
    return [Decimal(part) if place % 2 else part.casefold() for place, part in enumerate(parts)]

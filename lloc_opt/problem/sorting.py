"""The natural order of labels."""

import re
from collections.abc import Hashable, Sequence
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any, cast

import numpy as np

from lloc_opt.problem.arrays import Ints


def natural_order(labels: Sequence[Hashable]) -> Ints:
    """By value where every label is a number; otherwise as text, with runs of digits by value."""
    if all(type(label) is int for label in labels):  # Decimals would take a part of a small solve.
        return np.array(sorted(range(len(labels)), key=cast(Any, labels.__getitem__)), np.int64)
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

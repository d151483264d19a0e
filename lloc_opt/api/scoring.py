"""`score`."""

from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from typing import Any

from lloc_opt.api.inputs import as_instance
from lloc_opt.problem.evaluate import integer_positions, violated_rows
from lloc_opt.problem.margins import exact_margin
from lloc_opt.problem.weights import Weight


def score(
    data: Any,
    positions: Mapping[Hashable, Any],
    weights: Iterable[Any] | None = None,
    margin: float | Fraction | None = None,
) -> Weight:
    """The weight of the comparisons that these positions violate, counted exactly.

    With a `margin`, a comparison has to hold by that share of the distance between the two end items.

    >>> score([("a", "b", "c"), ("b", "a", "c")], {"a": 0.1, "b": 0.2, "c": 0.3})
    1
    >>> score([("a", "b", "c")], {"a": 0, "b": 7, "c": 10}, margin=0.31)
    1
    """
    share, instance = exact_margin(margin), as_instance(data, weights)
    return instance.weigh(violated_rows(instance.rows, integer_positions(instance, positions), share))


def ties(data: Any, positions: Mapping[Hashable, Any], weights: Iterable[Any] | None = None) -> Weight:
    """The part of `score` in which the two distances are equal, as many are on an evenly spaced scale.

    >>> ties([("a", "c", "b"), ("b", "a", "c")], {"a": 0.1, "b": 0.2, "c": 0.3})
    1
    """
    instance = as_instance(data, weights)
    a, b, c, d = integer_positions(instance, positions)[instance.rows].T
    return instance.weigh((abs(a - b) == abs(c - d)).astype(bool))

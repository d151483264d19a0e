"""Turn what the user says about the order of the items into indices."""

from collections.abc import Hashable, Iterable

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.sorting import natural_order
from lloc_opt.runtime.errors import InputError

Order = str | Iterable[Hashable] | None


def resolve_order(instance: Instance, order: Order) -> Ints | None:
    """The items from left to right, or None where the order is free."""
    if order is None:
        if instance.design is None:
            return None
        if (order := instance.design.order) is None:
            raise InputError(instance.design.note)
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

"""The question with a margin: a comparison counts only if it holds by that much on [0, 1]."""

from fractions import Fraction
from numbers import Real

import numpy as np

from lloc_opt.problem.arrays import Bools, Ints, Positions
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net, degenerate_rows
from lloc_opt.problem.weights import sums_by
from lloc_opt.runtime.errors import InputError

# Stands in for "strictly less" where the user asks for no margin.
DEFAULT_MARGIN = 1e-4


def require_margin(margin: object) -> None:
    if margin is not None and not (
        isinstance(margin, Real) and margin is not True and 0 < float(margin) <= 1
    ):
        raise InputError(f"the margin must be a number above 0 and at most 1, not {margin!r}")


def rows_to_model(instance: Instance, order: Ints | None, margin: float | None) -> Net:
    """The net rows or, under a margin, all distinct rows that can hold.

    Netting takes for granted that one of two opposing rows holds, and that so does a row whose near pair is
    one item twice. Under a margin neither is true, so these rows break that promise of `Net`.
    """
    if margin is None:
        net = Net.from_rows(instance.num_items, instance.rows, instance.weights)
    else:
        never = degenerate_rows(instance.rows)[1]
        kept = ~never & (instance.weights > 0)
        rows = np.sort(instance.rows[kept].reshape(-1, 2), axis=1)
        pairs, pair = np.unique(rows @ [instance.num_items, 1], return_inverse=True)
        _, first, group = np.unique(pair.reshape(-1, 2) @ [len(pairs), 1], True, True)
        weights = sums_by(group, instance.weights[kept], len(first))
        net = Net(instance.num_items, instance.rows[kept][first], weights, int(instance.weights @ never))
    return net if order is None else net.in_order(order)


def holds_by(margin: float, rows: Ints, positions: Positions) -> Bools:
    """Which rows hold by the margin, exactly, once the integer positions are stretched to [0, 1]."""
    span = int(positions.max()) - int(positions.min())
    least = max(1, -(-Fraction(str(margin)) * span // 1))
    ends = positions[rows]
    return np.asarray(abs(ends[:, 2] - ends[:, 3]) - abs(ends[:, 0] - ends[:, 1]) >= least, bool)

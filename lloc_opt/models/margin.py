"""The question with a margin: a comparison counts only if it holds by that much on [0, 1]."""

from fractions import Fraction

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.margins import exact_margin
from lloc_opt.problem.net import Net, degenerate_rows
from lloc_opt.problem.weights import sums_by

# Stands in for "strictly less" where the user asks for no margin.
DEFAULT_MARGIN = 1e-4


def rows_to_model(instance: Instance, order: Ints | None, margin: float | Fraction | None) -> Net:
    """The net rows or, under a margin, all distinct rows that can hold, in units of `as_given.unit`.

    Netting takes for granted that one of two opposing rows holds, and that so does a row whose near pair is
    one item twice. Under a margin neither is true.
    """
    amounts = instance.as_given.amounts
    if margin is None:
        net = Net.from_rows(instance.num_items, instance.rows, amounts)
    else:
        never = degenerate_rows(instance.rows)[1]
        kept = ~never & (amounts > 0)
        rows = np.sort(instance.rows[kept].reshape(-1, 2), axis=1)
        pairs, pair = np.unique(rows @ [instance.num_items, 1], return_inverse=True)
        _, first, group = np.unique(pair.reshape(-1, 2) @ [len(pairs), 1], True, True)
        weights = sums_by(group, amounts[kept], len(first))
        forced = int(amounts[never].sum())
        net = Net(
            instance.num_items, instance.rows[kept][first], weights, forced, margin=exact_margin(margin)
        )
    return net if order is None else net.in_order(order)


def without_margin(net: Net) -> Net:
    """The same rows netted. Its `forced` is the weight that this cancels."""
    return Net.from_rows(net.num_items, net.rows, net.weights, net.ordered)

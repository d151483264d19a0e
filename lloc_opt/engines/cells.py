"""Visit the cells of the arrangement one by one (Fan et al., Theorem 3.1)."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from lloc_opt.engines.base import Engine
from lloc_opt.geometry.farkas import Ray, find_point
from lloc_opt.geometry.forms import chain, form_values, forms_in_order, negated
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import break_ties
from lloc_opt.runtime.run import Run

MAX_ITEMS = 6


class Cells(Engine):
    """Exact, for up to six items. It uses no relaxation, which makes it an oracle for the other engines."""

    name = "cells"

    def refusal(self, net: Net) -> str | None:
        return f"it takes at most {MAX_ITEMS} items" if net.num_items > MAX_ITEMS else None

    def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
        net = best.net
        items = tuple(range(net.num_items))
        for order in [items] if net.ordered else permutations(items):
            if order[0] <= order[-1]:
                ranks = np.argsort(order)
                cell = chain(np.array(order))
                _split(best, cell, break_ties(ranks), forms_in_order(net.rows, ranks), 0, run)
                yield
        best.raise_bound(best.cutoff)


def _split(best: Incumbent, cell: Ints, point: Positions, forms: Ints, violated: int, run: Run) -> None:
    """Visit both sides of each remaining row's hyperplane, from a point of `cell` that lies on none."""
    weights = best.net.weights[len(best.net) - len(forms) :]
    holds = form_values(forms, point) > 0
    kept = np.where(holds[:, None], forms, negated(forms))
    paid = violated + np.concatenate([[0], np.cumsum(weights * ~holds)])
    if paid[-1] < best.cutoff:
        best.offer(point)
    # The other cells, grouped by the first hyperplane that separates them from the point.
    for row in range(len(forms)):
        across = int(paid[row] + weights[row] * holds[row])
        if across < best.cutoff:
            other = np.concatenate([cell, kept[:row], negated(kept[row : row + 1])])
            found = find_point(other, best.net.num_items, run)
            if not isinstance(found, Ray):
                _split(best, other, break_ties(found), forms[row + 1 :], across, run)

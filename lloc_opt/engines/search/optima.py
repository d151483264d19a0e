"""List every order, and every cell within an order, that reaches a proved optimum."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

import numpy as np

from lloc_opt.cutting.lp import LP
from lloc_opt.cutting.rows import Rows
from lloc_opt.engines.search.gaps import GapProblem
from lloc_opt.engines.search.limits import listing_refusal
from lloc_opt.engines.search.order_source import OutOfMemory
from lloc_opt.engines.search.sources import order_source
from lloc_opt.geometry.forms import chain, form_values, negated
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.problem.evaluate import violated_weight
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run


class OutOfReach(Exception):
    """The problem is too large to list."""


class _Enough(Exception):
    pass


def optimal_orders(net: Net, optimum: int, run: Run) -> Iterator[Ints]:
    """The order of the indices, which must be optimal, then the others. Each has item 0 left of the last."""
    identity = np.arange(net.num_items)
    yield identity
    for order in () if net.ordered else _candidate_orders(net, optimum, run):
        run.check()
        oriented = order if order.argmin() < order.argmax() else order[::-1]
        if (oriented != identity).any() and optimal_cells(net, oriented, optimum, 1, run):
            yield oriented


def optimal_cells(net: Net, order: Ints, optimum: int, most: int, run: Run) -> list[Ints]:
    """Up to `most` cells, as forms over ranks. Together, all of them hold every optimum in this order."""
    if not len(net):
        return [chain(np.arange(net.num_items))]
    if listing_refusal(net.in_order(order)):
        raise OutOfReach
    problem = _EveryOptimum(_up_to(net, optimum), order, most, run)
    with suppress(_Enough):
        problem.tree.solve(problem)
    return list(problem.cells.values())


def _up_to(net: Net, optimum: int) -> Incumbent:
    """An incumbent under whose cut-off the optima lie too."""
    best = Incumbent(net, tolerance=-1)
    best.limit = optimum + 1
    return best


def _candidate_orders(net: Net, optimum: int, run: Run) -> Iterator[Ints]:
    """One of each mirror pair of orders whose bound is at most the optimum."""
    if not len(net):
        yield from (np.array(order) for order in permutations(range(net.num_items)) if order[0] < order[-1])
        return
    if listing_refusal(net):
        raise OutOfReach
    source = order_source(_up_to(net, optimum), run)
    try:
        while source.threshold <= optimum:
            run.check()
            yield from (order for _, order in source.advance())
    except OutOfMemory:
        raise OutOfReach from None


class _EveryOptimum(GapProblem):
    """Cuts off each optimal cell that it meets, in place of lowering the cut-off.

    Any other optimum has the cheaper sign on some variable where this one has the dearer.
    """

    def __init__(self, best: Incumbent, order: Ints, most: int, run: Run) -> None:
        super().__init__(best, order, run)
        costs, self._most = self._costs, most
        self._may_shift = False  # The rows that cut off a cell are no Farkas cuts.
        self._cheaper_forms = np.where((costs < 0)[:, None], self._forms, negated(self._forms))[costs != 0]
        self._cheaper_literals = (-np.sign(costs) * np.arange(1, len(costs) + 1))[costs != 0]
        self._exclusions: list[Ints] = []
        self.cells: dict[bytes, Ints] = {}

    def accept(self, positions: Positions) -> None:
        net = self.best.net
        if violated_weight(net.rows, net.weights, positions) < self.best.cutoff:
            held = form_values(self._cheaper_forms, positions[self._order]) > 0
            gaps = chain(np.arange(len(positions)))
            self.cells[held.tobytes()] = np.concatenate([gaps, self._cheaper_forms[held]])
            if held.all() or len(self.cells) >= self._most:
                raise _Enough
            self._exclusions.append(self._cheaper_literals[~held])

    def separate(self, lp: LP) -> Rows:
        cuts = super().separate(lp)
        if not self._exclusions:
            return cuts
        another = Rows.of_lists([self._exclusions.pop()])
        return cuts + another.select(another.slack(lp.values) < -0.1)

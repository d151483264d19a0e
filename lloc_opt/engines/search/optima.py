"""List every order, and every cell within an order, that reaches a proved optimum."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

import numpy as np

from lloc_opt.cutting.clauses import Clauses
from lloc_opt.engines.search.engine import Search
from lloc_opt.engines.search.gap_variables import GapVariables
from lloc_opt.engines.search.gaps import GapProblem
from lloc_opt.engines.search.listing import Listing
from lloc_opt.engines.search.order_bound import TooManySets
from lloc_opt.engines.search.quadruples.frontier import Frontier
from lloc_opt.engines.search.quadruples.search import quadruples_refusal
from lloc_opt.geometry.forms import chain, form_values, negated
from lloc_opt.problem.arrays import Floats, Ints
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
    for order in () if net.ordered else _candidate_orders(net, optimum + 1, run):
        run.check()
        oriented = order if order.argmin() < order.argmax() else order[::-1]
        if (oriented != identity).any() and optimal_cells(net, oriented, optimum, 1, run):
            yield oriented


def optimal_cells(net: Net, order: Ints, optimum: int, most: int, run: Run) -> list[Ints]:
    """Up to `most` cells, as forms over ranks. Together, all of them hold every optimum in this order."""
    if not len(net):
        return [chain(np.arange(net.num_items))]
    if Search().refusal(net.in_order(order)):
        raise OutOfReach
    problem = _EveryOptimum(net, order, optimum, most, run)
    with suppress(_Enough):
        problem.search.solve()
    return list(problem.cells.values())


def _candidate_orders(net: Net, cutoff: int, run: Run) -> Iterator[Ints]:
    """One of each mirror pair of orders whose bound is under the cut-off."""
    if not len(net):
        yield from (np.array(order) for order in permutations(range(net.num_items)) if order[0] < order[-1])
    elif net.is_triplets and not Search().refusal(net):
        target = Incumbent(net)
        target.violated = cutoff
        listing = Listing(target, run)
        try:
            while listing.threshold < cutoff:
                yield from (order for batch in listing.next_round() for _, order in batch)
        except TooManySets:
            raise OutOfReach from None
    elif not net.is_triplets and not quadruples_refusal(net):
        frontier = Frontier(net)
        while frontier:
            run.check()
            if (batch := frontier.pop()).num_unplaced > 1:
                frontier.expand(batch, cutoff)
            else:
                yield from batch.orders.astype(np.int64)
    else:
        raise OutOfReach


class _EveryOptimum(GapProblem):
    """Keeps the cut-off just above the optimum, and cuts off each optimal cell that it meets.

    Any other optimum has the cheaper sign on some variable where this one has the dearer.
    """

    def __init__(self, net: Net, order: Ints, optimum: int, most: int, run: Run) -> None:
        super().__init__(net, order, optimum + 1, run)
        ranks = np.argsort(order)
        variables = GapVariables.asked_by(net, ranks)
        costs = variables.costs(net, ranks)[1]
        cheaper_forms = np.where((costs < 0)[:, None], variables.forms, negated(variables.forms))
        self._cheaper_forms = cheaper_forms[costs != 0]
        self._cheaper_literals = (-np.sign(costs) * np.arange(1, len(costs) + 1))[costs != 0]
        self._items, self._optimum, self._most = order, optimum, most
        self.cells: dict[bytes, Ints] = {}

    def separate(self, values: Floats) -> Clauses:
        cuts = super().separate(values)
        if self.positions is None:
            return cuts
        held = form_values(self._cheaper_forms, self.positions[self._items]) > 0
        self.positions, self.violated = None, self._optimum + 1
        self.cells[held.tobytes()] = np.concatenate(
            [chain(np.arange(len(self._items))), self._cheaper_forms[held]]
        )
        if held.all() or len(self.cells) >= self._most:
            raise _Enough
        another = Clauses.of_equal_length(self._cheaper_literals[None, ~held])
        return cuts + another if another.coverage(values)[0] < 0.9 else cuts

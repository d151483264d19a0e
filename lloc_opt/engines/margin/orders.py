"""Prove the optimum under a margin, order by order.

Nudging a placement apart keeps every row that holds by the margin, and gives it an order without ties. So no
placement in that order, ties included, violates less than the order's bound without a margin.
"""

from collections.abc import Callable
from functools import partial

from lloc_opt.engines.margin.gaps import MarginGaps, shared_under_margin
from lloc_opt.engines.search.one_order import OneOrder
from lloc_opt.engines.search.order_by_order import OrderByOrder
from lloc_opt.engines.search.order_source import OrderSource, Survivors
from lloc_opt.engines.search.sources import order_source
from lloc_opt.models.margin import without_margin
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.run import Run


class OrdersWithMargin(OrderByOrder):
    def source(self) -> OrderSource:
        return _ListingWithoutMargin(self.best, self.run)

    def problems(self) -> Callable[[Ints], OneOrder]:
        return partial(
            MarginGaps, self.best, run=self.run, shared=shared_under_margin(self.best.net, self.run)
        )


class _ListingWithoutMargin:
    """The listing works on the netted rows, whose costs leave out the weight of the votes that cancel."""

    aim = estimate = 0

    def __init__(self, best: Incumbent, run: Run) -> None:
        self._best, self._plain = best, Incumbent(without_margin(best.net), best.proof)
        self._follow_incumbent()
        self._source = order_source(self._plain, run)

    @property
    def threshold(self) -> int:
        return self._plain.net.forced + self._source.threshold

    @property
    def work(self) -> int:
        return self._source.work

    def advance(self) -> Survivors:
        self._follow_incumbent()
        return [(self._plain.net.forced + bound, order) for bound, order in self._source.advance()]

    def _follow_incumbent(self) -> None:
        plain = self._plain
        plain.positions = self._best.positions
        plain.violated = plain.limit = self._best.cutoff - plain.net.forced

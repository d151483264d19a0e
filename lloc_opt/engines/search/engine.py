"""The `search` engine."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lloc_opt.engines.anneal.annealing import AnnealingBesideListing
from lloc_opt.engines.base import Engine
from lloc_opt.engines.plan import selection
from lloc_opt.engines.scheduler import take_turns
from lloc_opt.engines.search.all_orders.method import TreeOverAllOrders
from lloc_opt.engines.search.limits import listing_refusal
from lloc_opt.engines.search.order_by_order import OrderByOrder
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run


@dataclass(frozen=True)
class Search(Engine):
    """Exact. Its work grows with the items and the noise, and hardly with the number of comparisons.

    With `warm_start` off it uses no heuristic, which is slower and tests the bounds harder.
    """

    warm_start: bool = True

    name = "search"

    def __post_init__(self) -> None:
        if not isinstance(self.warm_start, bool | np.bool_):
            raise InputError("warm_start takes no placement: it is True or False, for the heuristic")

    def refusal(self, net: Net) -> str | None:
        return None if TreeOverAllOrders.takes(net) else listing_refusal(net)

    def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
        heuristic = [AnnealingBesideListing] if self.warm_start else []
        methods = selection(best, run, [*heuristic, OrderByOrder, TreeOverAllOrders])
        for method in methods:
            if isinstance(method, OrderByOrder):
                method.guesses = self.warm_start
        return take_turns(methods, best, run)

"""The `search` engine."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lloc_opt.engines.anneal.engine import Annealing
from lloc_opt.engines.base import Engine
from lloc_opt.engines.methods import Method, take_turns
from lloc_opt.engines.search.all_orders.method import TreeOverAllOrders
from lloc_opt.engines.search.order_by_order import OrderByOrder
from lloc_opt.engines.search.sources import is_glanced_at, is_probed, listing_refusal
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run

_FIRST_EFFORT_FOR_QUADRUPLES = 3
_EFFORT_OF_A_GLANCE = 0.2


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
        heuristic = [annealing_beside_search(best, run)] if self.warm_start else []
        return take_turns([*heuristic, *exact_methods(best, run, self.warm_start)], best, run)


def annealing_beside_search(best: Incumbent, run: Run) -> Annealing:
    annealing = Annealing(best, run, first_effort(best.net))
    annealing.entry_work = int(is_probed(best.net))  # After one step of the listing.
    return annealing


def first_effort(net: Net) -> float:
    if is_glanced_at(net):
        return _EFFORT_OF_A_GLANCE
    return 1 if net.ordered or net.is_triplets else _FIRST_EFFORT_FOR_QUADRUPLES


def exact_methods(best: Incumbent, run: Run, guesses: bool = True) -> list[Method]:
    methods: list[Method] = [] if listing_refusal(best.net) else [OrderByOrder(best, run, guesses)]
    return [*methods, TreeOverAllOrders(best, run)] if TreeOverAllOrders.takes(best.net) else methods

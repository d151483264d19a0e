"""The rows of a problem, indexed for moves."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lloc_opt.engines.anneal.line import new_line
from lloc_opt.engines.anneal.stopping import is_running
from lloc_opt.engines.anneal.sweeps import Chain, RowIndex, index_rows, measure_slack, sweep
from lloc_opt.problem.arrays import Floats
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

# Work is counted in rows visited.
_WORK_BETWEEN_CHECKS = 10_000_000
_WORK_OF_A_MOVE = 50


class Sample(NamedTuple):
    """Float positions, and the weight that they violate as far as floats can tell."""

    cost: int
    x: Floats


class Landscape:
    """`box` holds the least and the greatest position of each item. Threads may share a landscape."""

    def __init__(self, net: Net, box: Floats | None = None) -> None:
        self.net = net
        size = (3 if net.is_triplets else 4) * len(net)
        self._index = RowIndex(
            rows=net.rows,
            weights=net.weights,
            ordered=net.ordered,
            box=np.repeat([[-0.1], [1.1]], net.num_items, axis=1) if box is None else box,
            starts=np.zeros(2 * net.num_items + 2, np.int64),
            entries=np.empty((size, 3), np.int32),
            gains=np.empty(size, np.int64),
        )
        index_rows(self._index)
        self.sweep_work = size + 2 * len(net) + _WORK_OF_A_MOVE * net.num_items

    def sample(self, x: Floats) -> Sample:
        return Sample(int(self.net.weights @ (self._slack(x) <= 0)), x)

    def around(self, x: Floats, radius: float) -> "Landscape":
        """Only the rows that can change while no item strays further than `radius` from `x`.

        Differences of cost are the same there, and on dense data sweeps are many times cheaper.
        """
        net, live = self.net, abs(self._slack(x)) <= 4 * radius
        part = Net(net.num_items, net.rows[live], net.weights[live], ordered=net.ordered)
        return Landscape(part, np.array([x - radius, x + radius]))

    def cool(self, start: Sample, temperatures: Floats, seed: int, floor: int, run: Run) -> Floats:
        """The best placement met in a sweep at each temperature, or until cost `floor` or the run's end."""
        x, line = start.x.copy(), new_line(2 * len(self.net) + 2)
        chain = Chain(x=x, best=x.copy(), speed=np.empty(len(x)), random_state=np.array([seed]), floor=floor)
        cost = least = start.cost
        at_once = max(1, _WORK_BETWEEN_CHECKS // self.sweep_work)
        pieces = self.sweep_work // _WORK_BETWEEN_CHECKS + 1
        for first in range(0, len(temperatures), at_once):
            for low, high in pairwise(len(x) * piece // pieces for piece in range(pieces + 1)):
                if least <= floor or not is_running(run):
                    return chain.best
                batch = temperatures[first : first + at_once]
                cost, least = sweep(self._index, chain, line, batch, low, high, cost, least)
        return chain.best

    def _slack(self, x: Floats) -> Floats:
        slack = np.empty(len(self.net))
        measure_slack(self.net.rows, x, slack)
        return slack

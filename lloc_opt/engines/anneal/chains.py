"""The annealing schedules: from nothing, and from a placement that is already good."""

import math

import numpy as np

from lloc_opt.engines.anneal.landscape import Landscape, Sample
from lloc_opt.engines.anneal.stopping import is_running
from lloc_opt.problem.arrays import Floats, Positions
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import to_unit_interval
from lloc_opt.runtime.run import Run

_SMOOTH_FROM_ITEMS = 64
_DENSE_ROWS_PER_ITEM = 300
_WIDEST_RADIUS = 0.04


class Chains:
    """Each chain depends on its seed alone, and ends early at cost `floor` or with the run."""

    def __init__(self, net: Net, floor: int, run: Run) -> None:
        self.landscape = Landscape(net)
        self._net, self._floor, self._run = net, floor, run
        self._rows_per_item = len(net) / net.num_items
        weights = np.sort(net.weights[:: len(net) // 1000 + 1])
        # Cold holds most rows and frozen all, warm frees a typical one, and hot melts the order itself.
        self._cold = 0.1 * float(weights[len(weights) // 4])
        self._frozen = 0.1 * float(net.weights.min())
        self._warm = 0.7 * int(weights.sum()) / len(weights)
        self._hot = self._warm * max(2.0, 0.7 * math.sqrt(self._rows_per_item))

    def given(self, positions: Positions, rng: np.random.Generator) -> Sample:
        """These positions, with ties broken and any known order enforced."""
        x = to_unit_interval(positions) + np.sort(rng.random(len(positions))) * 1e-11
        return self._sample(x)

    def fresh(self, sweeps: int, seed: int, smooth: bool) -> Sample:
        net, rng = self._net, np.random.default_rng(seed)
        if smooth and net.num_items >= _SMOOTH_FROM_ITEMS:
            from lloc_opt.engines.anneal.smooth import smooth_start

            x, top = smooth_start(net, 20 + sweeps, rng, self._run), self._warm
        else:
            x, top = rng.random(net.num_items), self._hot
        return self._cool(self.landscape, self._sample(x), top, sweeps, seed)

    def reheated(self, sweeps: int, seed: int, parent: Sample, heat: float, reach: float) -> Sample:
        """No worse than `parent`. `heat` and `reach`, from 0 to 1, say how far from it to stray."""
        if not is_running(self._run):
            return parent
        top = 2 * self._cold * (self._warm / (2 * self._cold)) ** heat
        low, high = parent.x.min(), parent.x.max()
        start, landscape = Sample(parent.cost, (parent.x - low) / (high - low)), self.landscape
        if self._rows_per_item >= _DENSE_ROWS_PER_ITEM and reach < 0.75:
            narrowest = 2 / self._rows_per_item
            landscape = landscape.around(start.x, narrowest * (_WIDEST_RADIUS / narrowest) ** reach)
            sweeps = sweeps * min(self.landscape.sweep_work // landscape.sweep_work, 20)
        child = self._cool(landscape, start, top, sweeps, seed)
        return child if child.cost <= parent.cost else parent

    def _cool(self, landscape: Landscape, start: Sample, top: float, sweeps: int, seed: int) -> Sample:
        temperatures = top * (self._cold / top) ** (np.arange(1, sweeps + 1) / sweeps)
        temperatures[-1 - sweeps // 16 :] = self._frozen
        # Counting afresh keeps rounding errors in the running cost from deciding which chain survives.
        return self._sample(landscape.cool(start, temperatures, seed, self._floor, self._run))

    def _sample(self, x: Floats) -> Sample:
        return self.landscape.sample(np.sort(x) if self._net.ordered else x)

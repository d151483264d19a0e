"""What a point of the LP over all orders says about positions: Farkas cuts, and placements near it."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from lloc_opt.cutting.rows import Rows, truth_of
from lloc_opt.engines.search.all_orders.variables import Variables
from lloc_opt.geometry.farkas import point_or_rays
from lloc_opt.geometry.forms import left_of
from lloc_opt.geometry.short_rays import WORK_PER_STEP, new_finder, work_of
from lloc_opt.geometry.sign_cuts import sign_cuts
from lloc_opt.problem.arrays import Floats, Ints, Positions
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

_MOST_SLACK, _MEAN_SLACK = 0.45, 0.22
_SWAPS_WHEN_SETTLED = 0.3
_WORK_PER_ROW = 60
_RAYS_AT_ONCE = 8


class Held(NamedTuple):
    """Forms that are positive wherever their `reasons` hold, and how far those fall short of true."""

    forms: Ints
    reasons: Ints
    slack: Floats


class Geometry:
    """Work space for one thread."""

    def __init__(self, net: Net, variables: Variables, run: Run, seed: int) -> None:
        self._net, self._variables, self._run = net, variables, run
        self._pairs = np.array(list(combinations(range(net.num_items), 2))).T
        self._finder = new_finder(net.num_items, len(net) + self._pairs.shape[1], ordered=False, seed=seed)
        self._finder.mean_slack[0], self._own_work = _MEAN_SLACK, 0

    @property
    def work(self) -> int:
        return self._own_work + work_of(self._finder)

    def order(self, values: Floats) -> Ints:
        return np.argsort(truth_of(values)[self._variables.left].sum(axis=0), kind="stable")

    def settled_order(self, values: Floats) -> Ints | None:
        order = self.order(values)
        swaps = truth_of(values)[self._variables.left[order[1:], order[:-1]]].sum()
        return order if swaps < _SWAPS_WHEN_SETTLED else None

    def held(self, values: Floats) -> Held:
        """The likelier order of each pair, and the likelier answer to each question whose anchor is inside.

        Where a is left of b, "a is nearer to u" says that `x[a] + x[b] - 2 x[u]` is positive, wherever u is.
        """
        truth, left, nearer = truth_of(values), self._variables.left, self._variables.nearer
        first, second = np.where(truth[left[*self._pairs]] >= 0.5, self._pairs, self._pairs[::-1])
        anchor, a, b = self._net.triplets.T
        a, b = np.where(truth[left[a, b]] >= 0.5, [a, b], [b, a])
        is_inside = truth[self._variables.between[anchor, a, b]] > 0.02
        anchor, a, b = anchor[is_inside], a[is_inside], b[is_inside]
        is_a = truth[nearer[anchor, a, b]] >= 0.5
        forms = np.where(is_a, [a, b, anchor, anchor], [anchor, anchor, a, b]).T
        answers = np.stack([np.where(is_a, 1, -1) * nearer[anchor, a, b], left[a, b]], axis=1)
        reasons = np.concatenate([np.stack([left[first, second], 0 * first], axis=1), answers])
        self._own_work += _WORK_PER_ROW * len(self._net)
        return Held(
            np.concatenate([left_of(first, second), forms]), reasons, (1 - truth[reasons]).sum(axis=1)
        )

    def cuts(self, held: Held, most: int, work: int) -> Rows:
        kept = np.flatnonzero(held.slack < _MOST_SLACK)
        self._finder.forms[: len(kept)] = held.forms[kept]
        self._finder.slack[: len(kept)] = held.slack[kept]
        return sign_cuts(self._finder, held.reasons[kept], most, work // WORK_PER_STEP)[0]

    def placement(self, held: Held, attempts: int) -> tuple[Positions | None, Rows]:
        """Give up the least certain form of each ray until the rest can hold. Also returns the rays' cuts."""
        literals = held.reasons[:, 0]
        is_wanted = (literals < 0) | (self._variables.costs[abs(literals) - 1] == 0)
        kept = np.flatnonzero((held.slack < _MOST_SLACK) & is_wanted)
        clauses: list[Ints] = []
        for _ in range(attempts):
            self._own_work += 200 * len(kept) * self._net.num_items
            answer = point_or_rays(
                held.forms[kept], self._net.num_items, self._run, _RAYS_AT_ONCE, short=True
            )
            if not isinstance(answer, list):
                return answer, Rows.of_lists(clauses)
            rays = [kept[ray.rows] for ray in answer]
            clauses += [np.setdiff1d(-held.reasons[ray], 0) for ray in rays]
            kept = np.setdiff1d(kept, [ray[(held.slack[ray] + 1e-9 * ray).argmax()] for ray in rays])
        return None, Rows.of_lists(clauses)

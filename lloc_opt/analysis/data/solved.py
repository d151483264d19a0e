"""The data and its placement, in the form that every analysis starts from."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lloc_opt.analysis.data.observed import Observed
from lloc_opt.analysis.data.trials import Trials
from lloc_opt.api.solving import solve_in
from lloc_opt.problem.arrays import Floats, Positions, as_positions
from lloc_opt.problem.evaluate import violated_weight
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net
from lloc_opt.problem.orders import Order
from lloc_opt.problem.result import Result
from lloc_opt.runtime.run import Run

Spans = dict[Hashable, tuple[float, float]]

# A solve that is not proved uses all the time that it gets, and long before that its placement is settled.
BRIEF_SOLVE_SECONDS = 2.0
SHARE_FOR_THE_SOLVE = 0.3


@dataclass(frozen=True, eq=False)
class Solved:
    """`instance` has the rows of `observed`, with the items numbered from left to right."""

    observed: Observed
    result: Result

    @classmethod
    def of(cls, observed: Observed, order: Order, run: Run, most_seconds: float = np.inf) -> Self:
        """Solve in a share of the time, which leaves the rest for the analysis."""
        phase = run.share(min(SHARE_FOR_THE_SOLVE * run.remaining, most_seconds))
        return cls(observed, solve_in(phase, observed.instance, "auto", order))

    @cached_property
    def instance(self) -> Instance:
        given = self.observed.instance
        rank = {label: place for place, label in enumerate(self.result.positions)}
        ranks = np.array([rank[label] for label in given.labels])
        return replace(given, labels=tuple(rank), rows=ranks[given.rows])

    @property
    def trials(self) -> Trials:
        return self.observed.trials

    @property
    def ordered(self) -> bool:
        return self.result.order == "fixed"

    @property
    def order(self) -> Order:
        return list(self.result.positions) if self.ordered else "free"

    @cached_property
    def net(self) -> Net:
        instance = self.instance
        return Net.from_rows(instance.num_items, instance.rows, instance.weights, self.ordered)

    @cached_property
    def positions(self) -> Floats:
        return np.array(list(self.result.positions.values()))

    @cached_property
    def exact_positions(self) -> Positions:
        return as_positions(list(self.result.exact_positions.values()))

    @cached_property
    def net_violated(self) -> int:
        return violated_weight(self.net.rows, self.net.weights, self.exact_positions)

    def rising(self, values: Mapping[Hashable, float]) -> Self:
        """Mirrored, if the order is free and the placement runs against these values of the items."""
        floats, exact = self.result.positions, self.result.exact_positions
        if self.ordered or not values:
            return self
        if (self.positions - self.positions.mean()) @ [values[label] for label in floats] >= 0:
            return self
        length = max(exact.values())
        result = replace(
            self.result,
            positions={label: (length - exact[label]) / (length or 1) for label in reversed(floats)},
            exact_positions={label: length - exact[label] for label in reversed(exact)},
        )
        return replace(self, result=result)

    def pairs_by_label(self, pairs: Floats) -> Spans:
        return dict(zip(self.instance.labels, map(tuple, pairs.tolist()), strict=True))

"""The loop in which heuristics, bounds and exact searches share a run and an incumbent.

Work is counted in steps of about a nanosecond, never in seconds, so that the answer does not depend on the
machine or on the threads.
"""

import math
import weakref
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

# Progress is measured as the gain of a method's bound since it had done this many times less work.
_WINDOW = 1.6

# The part of its next gain that a method is taken to have earned already.
_JUMP_UNDER_WAY = 0.3

# How many times its work so far a method may need for a proof, to be in sight of one or to show promise.
_GROWTH_IN_SIGHT, _GROWTH_WITH_PROMISE = 25, 1000
_ERROR_OF_FORECASTS = 10

# How many times another method's gap is too much to make up.
_FAR_BEHIND = 15

# Shares of the leader's work, for a method that may yet overtake it and for the others.
_LARGE_SHARE, _SMALL_SHARE = 1 / 3, 1 / 16
_SHARE_WHEN_OVERTAKING = 2
# For one that is still far behind after this much work.
_LEAST_SHARE, _LONG_TRIAL = 1 / 50, 1_000_000_000


class Method(ABC):
    """A way to improve the incumbent or its bound, a step at a time. Making one must cost next to nothing.

    `bound` is the method's own, and may be a fraction. `growth` is how many times its work so far it is
    forecast to need for a proof. It gets its first turn once the leader's work has reached `start`,
    and its progress is not held against it before it has done `trial_work`.
    Where the bound rises in jumps, `aim` is what it expects of the jump under way.
    """

    engine = "search"
    proves = True  # Off for a heuristic.
    trial_work = 0.0

    def __init__(self, best: Incumbent, run: Run) -> None:
        self.best, self.run = best, run
        self.start = self.work = self.bound = self.aim = 0.0
        self.starts: Callable[[Incumbent], float] = lambda _: 0
        self.finished, self.growth = False, math.inf
        self._steps: Iterator[None] | None = None
        self._works, self._bounds = [0.0], [0.0]

    @abstractmethod
    def steps(self) -> Iterator[None]:
        """Add to `work` and yield after each step. Return when there is no more to gain."""

    def advance(self) -> None:
        # Through a weak reference, so that what the steps hold is freed as soon as the method is dropped.
        self._steps = self._steps or type(self).steps(weakref.proxy(self))
        self.finished = next(self._steps, True) is True
        if self.work > 1.05 * self._works[-1]:
            self._works.append(self.work)
            self._bounds.append(max(self.bound, self._bounds[-1]))
            self.growth = self._forecast()

    def _forecast(self) -> float:
        """Bounds tend to rise with the logarithm of the work."""
        # A bound may rise in jumps, so the window reaches back to before the latest one.
        earlier = (
            min(bisect_right(self._works, self.work / _WINDOW), bisect_left(self._bounds, self.bound)) - 1
        )
        if earlier < 1:
            return math.inf
        gain, gap = self.bound - self._bounds[earlier], max(0, self.best.cutoff - 1 - self.bound)
        windows = max(0, gap / gain - _JUMP_UNDER_WAY)
        return math.exp(min(math.log(self.work / self._works[earlier]) * windows, 100))

    @property
    def has_begun(self) -> bool:
        return self._steps is not None

    @property
    def is_in_sight(self) -> bool:
        return self.growth <= _GROWTH_IN_SIGHT

    def is_far_behind(self, other: "Method") -> bool:
        """Forecasts flatter a bound that still has most of its way to go."""
        return self.best.cutoff - self.bound > _FAR_BEHIND * max(1, self.best.cutoff - other.bound)

    @property
    def is_spent(self) -> bool:
        """Whether more turns are worth having only while another method still runs."""
        return False

    def due(self, leader: "Method") -> float:
        """The leader's work at which this method gets its next turn."""
        if self is leader:
            return self.work
        if self.aim > leader.bound:
            return self.start + self.work / _SHARE_WHEN_OVERTAKING
        rival = _ERROR_OF_FORECASTS * leader.growth * leader.work
        has_promise = self.growth <= _GROWTH_WITH_PROMISE and self.growth * self.work <= rival
        has_promise &= not self.is_far_behind(leader)
        # If the time runs out, the best bound is all that the run has to show.
        is_needed = self.bound > leader.bound or self.work < self.trial_work
        if has_promise or is_needed:
            return self.start + self.work / _LARGE_SHARE
        is_hopeless = self.work > _LONG_TRIAL and self.is_far_behind(leader)
        return self.start + self.work / (_LEAST_SHARE if is_hopeless else _SMALL_SHARE)


class Row(NamedTuple):
    method: type[Method]
    applies: Callable[[Net], bool]
    starts: Callable[[Incumbent], float]


def methods_of(rows: Iterable[Row], best: Incumbent, run: Run) -> list[Method]:
    methods = []
    for row in rows:
        if row.applies(best.net):
            methods.append(method := row.method(best, run))
            method.starts = row.starts
    return methods


def take_turns(methods: list[Method], best: Incumbent, run: Run) -> Iterator[None]:
    """Until the incumbent is proved, or no method has more to gain."""
    active, violated = methods, None
    try:
        while not best.proved and not all(method.is_spent for method in reversed(active)):
            if violated != best.violated:
                violated = best.violated
                _set_starts(active, best)
            run.check()
            (method := _next_due(active)).advance()
            if method.finished:
                active, violated = [other for other in active if other is not method], None
            yield
    finally:
        if best.engine:
            best.engine = max(methods, key=lambda method: (method.has_begun, method.bound)).engine


def _set_starts(methods: list[Method], best: Incumbent) -> None:
    starts = [method.starts(best) for method in methods]
    earliest = min((start for start, method in zip(starts, methods, strict=True) if method.proves), default=0)
    for start, method in zip(starts, methods, strict=True):
        method.start = start - earliest if method.proves else start


def _next_due(methods: list[Method]) -> Method:
    """The leader is the method nearest to a proof, or else the one with the best bound."""
    leader = highest = max(methods, key=lambda method: (method.bound, method.work, -method.start))
    if in_sight := [method for method in methods if method.is_in_sight and not method.is_far_behind(highest)]:
        leader = min(in_sight, key=lambda method: method.growth * method.work)
    started = [method for method in methods if method.start <= leader.work or method is leader]
    return min(started, key=lambda method: method.due(leader))

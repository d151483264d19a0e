"""The widest margin by which consistent rows can all hold."""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from lloc_opt.engines.search.limits import listing_refusal
from lloc_opt.engines.search.order_source import OutOfMemory
from lloc_opt.engines.search.sources import order_source
from lloc_opt.geometry.centre import MAX_ITEMS, MAX_ROWS
from lloc_opt.geometry.widening import widened
from lloc_opt.models.margin import without_margin
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.problem.groups import split
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.margins import margin_of
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run, Stopped


def widest_margin(
    instance: Instance, positions: Positions, order: Ints | None, run: Run
) -> tuple[Fraction | None, bool]:
    """A margin that some placement has, and whether none has more. The positions satisfy every row."""
    rows = instance.rows[instance.weights > 0]
    if not 0 < len(rows) <= MAX_ROWS:
        return margin_of(rows, positions), False
    net = Net(instance.num_items, rows, np.ones(len(rows), np.int64))
    if order is not None:
        net, positions = net.in_order(order), positions[order]
    groups = [_Group(part, positions[items]) for items, part in split(net) if len(part)]
    with suppress(Stopped, OutOfMemory):
        for group in groups:
            group.widen(group.positions, run)
        # Each group has the whole line, so those that are wider than one at its widest do not matter.
        ceiling = Fraction(2)
        for group in sorted(groups, key=lambda group: group.margin):
            if group.margin < ceiling:
                group.try_every_order(run)
                ceiling = min(ceiling, group.margin)
    narrowest = min(groups, key=lambda group: (group.margin, not group.is_widest))
    return narrowest.margin, narrowest.is_widest


class _Group:
    def __init__(self, net: Net, positions: Positions) -> None:
        self._net, self.positions, self.is_widest = net, positions, False
        self._is_in_reach = net.num_items <= MAX_ITEMS
        self.margin = self._margin_of(positions)

    def widen(self, positions: Positions, run: Run) -> None:
        """Take the widest margin in the order of these positions, if that is wider."""
        while self._is_in_reach:
            # A widest margin is a fraction over a determinant, which is under 3 to the number of items.
            least_gain = Fraction(1, 3**self._net.num_items * self.margin.denominator)
            if (wider := widened(self._net.rows, positions, run, self.margin + least_gain)) is None:
                return
            self.margin = self._margin_of(wider)

    def try_every_order(self, run: Run) -> None:
        if self._net.ordered:
            self.is_widest = self._is_in_reach
            return
        plain = Incumbent(without_margin(self._net))
        if listing_refusal(plain.net):
            return
        plain.positions, plain.violated, plain.limit = self.positions, 1, 1
        source = order_source(plain, run)
        while source.threshold < 1:
            run.check()
            for _, order in source.advance():
                self.widen(np.argsort(order), run)
        self.is_widest = True

    def _margin_of(self, positions: Positions) -> Fraction:
        margin = margin_of(self._net.rows, positions)
        assert margin
        return margin

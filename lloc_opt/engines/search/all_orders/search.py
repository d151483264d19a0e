"""The tree over all orders, with its nodes dealt to separators that work side by side."""

from collections.abc import Iterator

import numpy as np

from lloc_opt.cutting.pool import Pool
from lloc_opt.cutting.proximal_lp import ProximalLP
from lloc_opt.cutting.recorder import Recorder
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.cutting.tree import Tree
from lloc_opt.engines.search.all_orders.branching import OrderFirst
from lloc_opt.engines.search.all_orders.reasons import Reasons
from lloc_opt.engines.search.all_orders.separator import SWEEPS, Separator, Tables
from lloc_opt.engines.search.limits import MAX_ORDERED_ROWS
from lloc_opt.engines.search.order_source import Survivors
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.run import Run

_POOLED_CUTS = 150_000

# Longer steps raise the bound sooner, but shake the point so that more rows have to be found.
# That costs more than it gains where the time runs out at the root.
_STEP, _SHORT_STEP, _VARIABLES_FOR_SHORT_STEPS = 2.0, 1.3, 70_000

# The number of separators follows the size of the tree, so that the answer does not depend on the threads.
_NODES_PER_SEPARATOR = 12
_MAX_SEPARATORS = 32


class AllOrders:
    """It covers the placements in which the literals `given` hold. `warm` is the state of an LP near them."""

    aim = 0

    def __init__(
        self,
        best: Incumbent,
        run: Run,
        tables: Tables,
        max_separators: int = _MAX_SEPARATORS,
        given: Ints | None = None,
        warm: dict[str, np.ndarray] | None = None,
    ) -> None:
        self._best, self._run, self._tables, variables = best, run, tables, tables.variables
        self._policy, self._first_separator = OrderFirst(variables, starts_warm=bool(warm)), int(bool(warm))
        self._separators: list[Separator] = []
        self.orders_apart: dict[bytes, Ints] = {}
        self._other_orders = Pool(NO_ROWS)
        self._covers_all = given is None
        if given is None or not len(given):
            # One of two mirror images is enough, and the two ends tell them apart most firmly.
            given = np.array([int(variables.left[best.positions.argmin(), best.positions.argmax()])])
        step_size = _STEP if len(variables.costs) < _VARIABLES_FOR_SHORT_STEPS else _SHORT_STEP
        self._given, lp = given, ProximalLP(variables.costs, SWEEPS, step_size=step_size)
        if warm:
            lp.resume(warm)
        else:
            lp.start_at(variables.centre())
        self._max_separators = min(max_separators, max(2, self._policy.memory // (4 * lp.size)))
        self._reasons = Reasons(variables, best.proof.spool) if best.proof else None
        recorder = Recorder(self._reasons.spool, self._reasons) if self._reasons else None
        self.tree = Tree(lp.with_true(given), self._policy, run, recorder)

    @property
    def work(self) -> int:
        return self.tree.work + sum(separator.work for separator in self._separators)

    @property
    def threshold(self) -> int:
        """For the orders that have not been set apart."""
        return self.tree.bound

    @property
    def estimate(self) -> float:
        return self.tree.estimate

    def table(self) -> bytes:
        assert self._reasons
        return self._reasons.table(self._given, self.tree.proof)

    def lines(self, bound: int) -> Iterator[bytes]:
        assert self._reasons
        yield self.table()
        yield from self.tree.proof.lines(self._reasons.spool, bound)

    def advance(self) -> Survivors:
        """Returns orders that the tree has settled on, and covers no longer."""
        # Close to the end, what is missing is more often the best placement than the bound.
        self._policy.dives = self._best.cutoff - self.tree.bound <= self._policy.least_gap
        separators = self._separators
        while len(separators) < min(
            2 + 2 * (self.tree.num_nodes // (2 * _NODES_PER_SEPARATOR)), self._max_separators
        ):
            number = self._first_separator + len(separators)
            separators.append(Separator(self._best, self._tables, self._other_orders, self._run, number))
        for separator in separators:
            separator.settled_order, separator.is_at_root = (
                None,
                not (self.tree.num_nodes or self._first_separator),
            )
        with self._best.lent_to([separator.best for separator in separators]):
            self.tree.advance(separators)
        if len(useful := sum((separator.hand_over_cuts() for separator in separators), NO_ROWS)):
            self._tables.pool.refresh(useful, _POOLED_CUTS)
        if self._covers_all and not self.orders_apart:
            self._best.raise_bound(self.tree.bound)  # Uncapped, so that an unsound cut is an error.
        may_set_apart = self.tree.num_open and len(self._best.net) <= MAX_ORDERED_ROWS
        settled = [separator.settled_order for separator in separators if may_set_apart]
        return [(0, order) for order in settled if order is not None and self.set_apart(order)]

    def set_apart(self, order: Ints) -> bool:
        """Returns whether that is new."""
        if is_new := order.tobytes() not in self.orders_apart:
            self.orders_apart[order.tobytes()] = order
            swaps = Rows.of_lists([self._tables.variables.left[order[1:], order[:-1]].astype(np.int64)])
            self._other_orders.add(swaps)
            if not self.tree.num_nodes:
                self._policy.notice_order_apart()
            if self._reasons:
                self._reasons.set_apart(order, swaps)
        return is_new

"""How far each item can move within a cell whose two end items are pinned at 0 and 1."""

from typing import NamedTuple

import numpy as np

from lloc_opt.backends.highs import LinearProgram
from lloc_opt.geometry.forms import form_values
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Run

# HiGHS's tolerances are absolute, and a cell of 200 items is only about 1e-5 wide: the LP works stretched.
_SPAN = 2.0**13
_TOLERANCE = 1e-6
_MAX_ROWS_PER_ITEM, _KEPT_ROWS_PER_ITEM = 8, 5
_TERM_SIGNS = np.array([1, 1, -1, -1])


class Extreme(NamedTuple):
    """No point of the cell takes the item past `bound`. `point` reaches it, within about 1e-9."""

    bound: float
    point: Floats


class PinnedCell:
    """The placements in [0, 1] with `ends` at 0 and 1, every form at least 0, and every equation's form 0.

    A form enters the one warm LP only once a vertex violates it, so most of them never do.
    """

    def __init__(
        self, forms: Ints, num_items: int, ends: tuple[int, int], run: Run, equations: Ints | None = None
    ) -> None:
        self._run = run
        self._forms = np.asfortranarray(forms if equations is None else np.concatenate([forms, equations]))
        self._is_equation = np.arange(len(self._forms)) >= len(forms)
        self._lower, self._upper = np.zeros(num_items, np.int64), np.ones(num_items, np.int64)
        self._upper[ends[0]], self._lower[ends[1]] = 0, 1
        lower, upper = _SPAN * np.array([self._lower, self._upper], float)
        self._lp = LinearProgram(lower, upper, simplex_scale_strategy=0)
        # Lets HiGHS choose the primal simplex after a change of costs, which halves the pivots.
        self._lp.set_options(simplex_strategy=0, dual_feasibility_tolerance=1e-10)
        self._in_lp = np.empty(0, np.int64)

    def ranges(self) -> Floats:
        """One row `(least, greatest)` per item."""
        items = range(len(self._lower))
        return np.array([[self.extreme(item, side).bound for item in items] for side in (-1, 1)]).T

    def extreme(self, item: int, side: int) -> Extreme:
        """Push the item to the left (`side` -1) or to the right (1)."""
        costs = np.zeros(len(self._lower), np.int64)
        costs[item] = -side
        point, duals, values = self._minimise(costs.astype(float))
        bound = min(1.0, max(0.0, -side * self._safe_minimum(costs, duals)))
        self._drop_loose_rows(values)
        return Extreme(bound, point / _SPAN)

    def corner(self, costs: Floats) -> Floats:
        """The vertex at which these costs are least, as floats find it."""
        return np.round(self._minimise(costs)[0] / _SPAN, 9)

    def _minimise(self, costs: Floats) -> tuple[Floats, Floats, Floats]:
        """The best vertex, the duals of the forms in the LP, and the values of all forms."""
        self._lp.set_costs(costs)
        while True:
            point, duals = self._solve()
            values = form_values(self._forms, point)
            shortfall = np.where(self._is_equation, abs(values), -values)
            shortfall[self._in_lp] = 0
            violated = np.flatnonzero(shortfall > _TOLERANCE)
            if not len(violated):
                return point, duals, values
            self._add(violated[np.argsort(-shortfall[violated])[: len(point)]])

    def _solve(self) -> tuple[Floats, Floats]:
        if self._lp.solve(self._run) != "optimal":
            self._lp.forget_basis()
            if (outcome := self._lp.solve(self._run)) != "optimal":
                raise SolverError(f"the LP for an item's range ended as {outcome}")
        return self._lp.values_and_duals()

    def _add(self, chosen: Ints) -> None:
        num_items = len(self._lower)
        # An item can be several terms of one form, and HiGHS takes each column once.
        keys = np.arange(len(chosen))[:, None] * num_items + self._forms[chosen]
        entries, entry_of_term = np.unique(keys.ravel(), return_inverse=True)
        values = np.bincount(entry_of_term, np.tile(_TERM_SIGNS, len(chosen)))
        entries, values = entries[values != 0], values[values != 0]
        starts = np.searchsorted(entries // num_items, np.arange(len(chosen) + 1))
        upper = np.where(self._is_equation[chosen], 0.0, np.inf)
        self._lp.add_rows(starts, entries % num_items, values, np.zeros(len(chosen)), upper)
        self._in_lp = np.concatenate([self._in_lp, chosen])

    def _drop_loose_rows(self, values: Floats) -> None:
        """Each pivot costs time in every row. One that is needed again comes back as it came first."""
        if len(self._in_lp) > _MAX_ROWS_PER_ITEM * len(self._lower):
            loose = np.sort(np.argsort(values[self._in_lp])[_KEPT_ROWS_PER_ITEM * len(self._lower) :])
            self._lp.delete_rows(loose)
            self._in_lp = np.delete(self._in_lp, loose)

    def _safe_minimum(self, costs: Ints, duals: Floats) -> float:
        """A bound in integers. The columns are boxed, so it is valid whatever error the duals carry."""
        duals = np.where(self._is_equation[self._in_lp], duals, np.maximum(duals, 0))
        scale = max(1, int(2.0**59 / (1 + abs(duals).sum())))
        multipliers = np.rint(duals * scale).astype(np.int64)
        reduced = costs * scale
        np.subtract.at(reduced, self._forms[self._in_lp], multipliers[:, None] * _TERM_SIGNS)
        return int(reduced @ np.where(reduced > 0, self._lower, self._upper)) / scale

"""How far each item can move without violating more, and whether the optimal order is unique."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from lloc_opt.analysis.data.observed import Observed
from lloc_opt.analysis.data.solved import Solved, Spans
from lloc_opt.engines.search.optima import OutOfReach, optimal_cells, optimal_orders
from lloc_opt.geometry.centre import cell_of
from lloc_opt.geometry.ranges import PinnedCell
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.display import Columns, Tabular
from lloc_opt.problem.orders import Order
from lloc_opt.problem.result import Result, describe_stop
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run, Stopped

MAX_ORDERS = 100
MAX_CELLS = 2000
MAX_ITEMS = 500

_SHARE_FOR_ORDERS = 0.6


@dataclass(frozen=True)
class Optima(Tabular):
    """The least and greatest position of each item, with a placement's own end items at 0 and 1.

    `in_cell` is over the placements in the order of `result` that satisfy the same rows; `overall` is over
    all optimal placements. Either is None where it could not be had. Unless `all_placements` is set,
    `overall` covers only those found. `orders` are optimal orders without mirror images, `result`'s first.
    """

    result: Result
    in_cell: Spans | None = field(repr=False)
    overall: Spans | None = field(repr=False)
    orders: list[tuple[Hashable, ...]] = field(repr=False)
    all_orders: bool
    all_placements: bool
    notes: tuple[str, ...]

    @property
    def order_is_unique(self) -> bool | None:
        """None where that is not known."""
        return False if len(self.orders) > 1 else self.all_orders or None

    def __str__(self) -> str:
        if self.result.order == "fixed":
            return "The order was given, not fitted."
        if self.order_is_unique is None:
            return "It is not known whether another order violates as little."
        if self.order_is_unique:
            return "No other order violates as little, apart from its mirror image."
        count = f"{len(self.orders):,}" if self.all_orders else f"At least {len(self.orders):,}"
        return f"{count} orders violate equally little, without their mirror images."

    def _columns(self) -> Columns:
        """Ranges that are unknown or incomplete are NaN."""
        positions = self.result.positions
        columns: Columns = {"item": list(positions), "position": list(positions.values())}
        for name, spans in {"cell": self.in_cell, "optima": self.all_placements and self.overall}.items():
            ends = spans.values() if spans else [(np.nan, np.nan)] * len(positions)
            columns[f"{name}_low"], columns[f"{name}_high"] = zip(*ends, strict=True)
        return columns


def ranges(
    data: Any,
    weights: Iterable[Any] | None = None,
    *,
    order: Order = None,
    max_orders: int = MAX_ORDERS,
    time_limit: float | None = 60,
    seed: int = 0,
) -> Optima:
    """Solve, then find each item's range and the other optimal orders.

    >>> found = ranges([("a", "b", "c"), ("b", "a", "c"), ("c", "b", "a")])
    >>> found.order_is_unique, round(found.overall["b"][1], 6)
    (True, 0.5)
    """
    if not isinstance(max_orders, int | np.integer) or max_orders < 1:
        raise InputError(f"max_orders must be a whole number, 1 or more, not {max_orders!r}")
    with Run(time_limit, seed, threads=None) as run:
        return find_ranges(Solved.of(Observed.of(data, weights, "none"), order, run), max_orders, run)


def spans_in_cell(solved: Solved, run: Run) -> Spans | None:
    """None if there are too many items, or if time runs out."""
    if solved.instance.num_items <= MAX_ITEMS:
        with suppress(Stopped):
            run.check()
            return solved.pairs_by_label(_spans(*cell_of(solved.net.rows, solved.exact_positions), run))
    return None


def find_ranges(solved: Solved, max_orders: int, run: Run) -> Optima:
    result, labels = solved.result, solved.instance.labels
    if len(labels) > MAX_ITEMS:
        return Optima(result, None, None, [], False, False, (f"Ranges take at most {MAX_ITEMS} items.",))
    if (in_cell := spans_in_cell(solved, run)) is None:
        return Optima(result, None, None, [], False, False, (f"No ranges: {describe_stop(run.stopped_by)}.",))
    if result.status != "optimal":
        note = "The optimum is not proved, so optimal orders and ranges over all optima are not listed."
        return Optima(result, in_cell, None, [], False, False, (note,))
    optimum, spans = solved.net_violated, np.array(list(in_cell.values()))
    orders, orders_cut = _orders(solved, optimum, max_orders, run.share(_SHARE_FOR_ORDERS * run.remaining))
    cells_cut = _widen(spans, solved, orders, optimum, run)
    notes = [f"The list of optimal orders is incomplete: {orders_cut}."] * bool(orders_cut)
    if cut := orders_cut or cells_cut:
        notes.append(f"The ranges over all optimal placements may be wider than shown: {cut}.")
    if solved.instance.exact:
        notes.append(
            "The other optimal placements are those for the weights rounded to 12 digits of their sum."
        )
    named = [tuple(labels[item] for item in order) for order in orders]
    return Optima(result, in_cell, solved.pairs_by_label(spans), named, not orders_cut, not cut, tuple(notes))


def _orders(solved: Solved, optimum: int, most: int, run: Run) -> tuple[list[Ints], str | None]:
    """Optimal orders, and why they are not all, if so."""
    orders: list[Ints] = []
    with suppress(Stopped, OutOfReach):
        for order in islice(optimal_orders(solved.net, optimum, run), most + 1):
            orders.append(order)
        return orders[:most], f"there are more than {most:,} optimal orders" if len(orders) > most else None
    return orders, _why_cut(run)


def _widen(spans: Floats, solved: Solved, orders: list[Ints], optimum: int, run: Run) -> str | None:
    """Take in every optimal cell of these orders, or say why not."""
    left = MAX_CELLS
    with suppress(Stopped, OutOfReach):
        for order in orders:
            cells = optimal_cells(solved.net, order, optimum, left + 1, run)
            for forms in cells[:left]:
                least, greatest = _spans(order, forms, run).T
                spans[:, 0], spans[:, 1] = np.minimum(spans[:, 0], least), np.maximum(spans[:, 1], greatest)
            if (left := left - len(cells)) < 0:
                return f"there are more than {MAX_CELLS:,} optimal cells"
        return None
    return _why_cut(run)


def _spans(order: Ints, forms: Ints, run: Run) -> Floats:
    if len(order) == 1:
        return np.zeros((1, 2))
    return PinnedCell(forms, len(order), (0, len(order) - 1), run).ranges()[np.argsort(order)]


def _why_cut(run: Run) -> str:
    return describe_stop(run.stopped_by) if run.stopped_by else "the problem is too large to list them all"

"""Turn an engine's positions into the placement that the user sees."""

from collections.abc import Hashable
from contextlib import suppress

import numpy as np

from lloc_opt.geometry.centre import MAX_ITEMS, central_point
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.groups import side_by_side
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.margins import overlaid
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import break_ties, has_ties, to_unit_interval
from lloc_opt.problem.sorting import natural_order
from lloc_opt.runtime.run import Run, Stopped


def final_positions(
    instance: Instance, groups: list[tuple[Ints, Incumbent]], order: Ints | None, run: Run
) -> Positions:
    """By item, without ties. Of two mirror images, the one with the lower label at its left end."""
    grace = run.with_grace()  # An answer that was cut short is worth centring too, the largest group first.
    placements = [(items, centred(best.net, best.positions, grace)) for items, best in reversed(groups)]
    positions = side_by_side(placements[::-1])
    ranks = np.arange(instance.num_items) if order is None else np.argsort(order)
    # Rows that netting cancelled count too: a tie would violate both of their sides.
    if has_ties(instance.rows, positions[ranks]):
        positions = break_ties(positions)
    return _by_item(instance, positions, order)


def widest_positions(
    instance: Instance, groups: list[tuple[Ints, Incumbent]], order: Ints | None, run: Run
) -> Positions:
    """The same under a margin, where items may coincide, and each group has the whole line."""
    grace = run.with_grace()
    placements = [(items, _widest(best.net, best.positions, grace)) for items, best in reversed(groups)]
    return _by_item(instance, overlaid(placements), order)


def _widest(net: Net, positions: Positions, run: Run) -> Positions:
    from lloc_opt.geometry.widening import widened

    assert net.margin
    held, wider = net.rows[~violated_rows(net.rows, positions, net.margin)], None
    if len(held) and net.num_items <= MAX_ITEMS:
        with suppress(Stopped):
            wider = widened(held, positions, run, net.margin)
    return positions if wider is None else wider


def _by_item(instance: Instance, positions: Positions, order: Ints | None) -> Positions:
    if order is not None:
        return positions[np.argsort(order)]
    ends = [instance.labels[positions.argmin()], instance.labels[positions.argmax()]]
    return positions.max() - positions if natural_order(ends)[0] else positions


def centred(net: Net, positions: Positions, run: Run) -> Positions:
    """The most central placement of one group that satisfies every net row that this one does."""
    centre = central_point(net.rows, positions) if run.remaining else None
    return positions if centre is None else centre


def by_label(instance: Instance, positions: Positions) -> tuple[dict[Hashable, float], dict[Hashable, int]]:
    """Float and exact positions, from left to right."""
    order = np.argsort(positions, kind="stable")
    labels = [instance.labels[item] for item in order.tolist()]
    exact = positions[order] - positions.min()
    floats = to_unit_interval(exact)
    return dict(zip(labels, floats.tolist(), strict=True)), dict(zip(labels, exact.tolist(), strict=True))

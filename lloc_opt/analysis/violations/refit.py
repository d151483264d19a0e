"""Fit many variations of one data set: the same questions under other votes."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from lloc_opt.analysis.data.solved import Solved
from lloc_opt.engines.anneal.engine import anneal, polish
from lloc_opt.engines.search.engine import Search
from lloc_opt.geometry.centre import cell_of, central_point
from lloc_opt.geometry.ranges import PinnedCell
from lloc_opt.problem.arrays import Floats, Ints, Positions
from lloc_opt.problem.groups import split
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import to_integers, to_unit_interval
from lloc_opt.runtime.run import Run
from lloc_opt.runtime.tasks import map_in_time

Outcome = TypeVar("Outcome")

# Up to these numbers of items a proof takes milliseconds.
_PROVED_IN_ORDER, _PROVED_TRIPLETS, _PROVED_QUADRUPLES = 16, 12, 7
# Answers that are hardly better than chance are quick to prove only for very few items.
_NOISY_SHARE, _PROVED_IF_NOISY = 0.3, 8
_ROWS_WORTH_THREADS = 1000


class Refit(NamedTuple):
    """The best placement of the largest group of items that the rows connect. `items` are their numbers."""

    positions: Floats
    items: Ints
    best: Incumbent

    def corners(self, rng: np.random.Generator, run: Run) -> Floats:
        """Two opposite corners, in a random direction, of the placements that satisfy the same rows."""
        corners = np.full((2, len(self.positions)), np.nan)
        if len(self.items) > 1:
            order, forms = cell_of(self.best.net.rows, self.best.positions)
            cell, costs = PinnedCell(forms, len(order), (0, len(order) - 1), run), rng.normal(size=len(order))
            corners[:, self.items[order]] = cell.corner(costs), cell.corner(-costs)
        return corners


def is_quick_to_prove(solved: Solved) -> bool:
    net = solved.net
    most = _PROVED_IN_ORDER if net.ordered else _PROVED_TRIPLETS if net.is_triplets else _PROVED_QUADRUPLES
    if solved.net_violated > _NOISY_SHARE * net.weights.sum():
        most = min(most, _PROVED_IF_NOISY)
    return net.num_items <= most


def refit(
    solved: Solved, counts: Ints, rng: np.random.Generator, run: Run, starts: Floats | None = None
) -> Refit:
    """The central best placement under these counts. It knows nothing of the first fit but a fixed order.

    Its positions are NaN for the items that it does not place. `starts` are other refits. Polishing the best
    of them is quicker than annealing from nothing.
    """
    weights = solved.trials.importance * counts
    size, kept = solved.instance.num_items, weights > 0
    # Numbering the items at random keeps the engines from settling ties in favour of the first fit.
    item_of = np.arange(size) if solved.ordered else rng.permutation(size)
    net = Net.from_rows(size, item_of.argsort()[solved.instance.rows[kept]], weights[kept], solved.ordered)
    group, net = max(split(net), key=lambda part: len(part[0]))
    items = item_of[group]
    start = None if starts is None else _best_of(starts[:, items], net, rng)
    best = least_violation(net, is_quick_to_prove(solved), rng, run, start)
    centre = central_point(net.rows, best.positions)
    positions = np.full(size, np.nan)
    positions[items] = to_unit_interval(best.positions if centre is None else centre)
    return Refit(positions, items, best)


def least_violation(
    net: Net, prove: bool, rng: np.random.Generator, run: Run, start: Positions | None = None
) -> Incumbent:
    best, run = Incumbent(net), run.share()
    run.seed = int(rng.integers(2**31))
    if not prove:
        anneal(best, run)
    elif not best.proved:
        if start is not None:
            polish(best, start, run)
        Search(warm_start=start is None).solve(best, run)
    return best


def _best_of(starts: Floats, net: Net, rng: np.random.Generator) -> Positions:
    a, b, c, d = starts.T[net.rows.T]
    violated = net.weights @ (abs(a - b) >= abs(c - d))
    return to_integers(starts[np.argmin(violated + rng.random(len(starts)))])


def repeated(
    task: Callable[[int, np.random.Generator, Run], Outcome],
    numbers: range,
    solved: Solved,
    run: Run,
    on_done: Callable[[int], object] | None = None,
) -> list[Outcome]:
    """The outcomes of the tasks that end in time. Each has a generator of its own, whatever the threads."""

    def seeded(number: int, one: Run) -> Outcome:
        return task(number, np.random.default_rng([run.seed, number]), one)

    # Small fits spend their time in Python, where threads only hinder each other.
    return list(map_in_time(seeded, numbers, run, len(solved.net) > _ROWS_WORTH_THREADS, on_done).values())

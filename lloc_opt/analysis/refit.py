"""Fit many variations of one data set: the same questions under other votes."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple, TypeVar

import numpy as np

from lloc_opt.analysis.solved import Solved
from lloc_opt.engines.anneal.engine import anneal, polish
from lloc_opt.engines.search.engine import Search
from lloc_opt.geometry.centre import central_point
from lloc_opt.problem.arrays import Floats, Ints, Positions
from lloc_opt.problem.groups import split
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import to_integers, to_unit_interval
from lloc_opt.runtime.run import Run, Stopped

Outcome = TypeVar("Outcome")

# Up to these numbers of items a proof takes milliseconds.
_PROVED_IN_ORDER, _PROVED_TRIPLETS, _PROVED_QUADRUPLES = 16, 12, 7
# Answers that are hardly better than chance are quick to prove only for very few items.
_NOISY_SHARE, _PROVED_IF_NOISY = 0.3, 8
_ROWS_WORTH_THREADS = 1000


class Refit(NamedTuple):
    """`positions` are NaN for the items that the rows leave unconnected with the largest group."""

    positions: Floats
    proved: bool


def is_quick_to_prove(solved: Solved) -> bool:
    net = solved.net
    most = _PROVED_IN_ORDER if net.ordered else _PROVED_TRIPLETS if net.is_triplets else _PROVED_QUADRUPLES
    if solved.net_violated > _NOISY_SHARE * net.weights.sum():
        most = min(most, _PROVED_IF_NOISY)
    return net.num_items <= most


def answer_counts(solved: Solved) -> tuple[Ints, Ints]:
    """How many answers each row stands for, and the weight of one. Whole weights count as repeated rows."""
    weights, ones = solved.instance.weights, np.ones_like(solved.instance.weights)
    return (weights, ones) if solved.instance.unit == 1 else (ones, weights)


def refit(
    solved: Solved, weights: Ints, rng: np.random.Generator, run: Run, starts: Floats | None = None
) -> Refit:
    """The central best placement under these weights. It knows nothing of the first fit but a fixed order.

    `starts` are other refits. Polishing the best of them is quicker than annealing from nothing.
    """
    size, kept = solved.instance.num_items, weights > 0
    # Numbering the items at random keeps the engines from settling ties in favour of the first fit.
    item_of = np.arange(size) if solved.ordered else rng.permutation(size)
    net = Net.from_rows(size, item_of.argsort()[solved.instance.rows[kept]], weights[kept], solved.ordered)
    group, net = max(split(net), key=lambda part: len(part[0]))
    items, best = item_of[group], Incumbent(net)
    run = run.share()
    run.seed = int(rng.integers(2**31))
    if not is_quick_to_prove(solved):
        anneal(best, run)
    elif not best.proved:
        if starts is not None:
            polish(best, _best_of(starts[:, items], net, rng), run)
        Search(warm_start=starts is None).solve(best, run)
    centre = central_point(net.rows, best.positions)
    positions = np.full(size, np.nan)
    positions[items] = to_unit_interval(best.positions if centre is None else centre)
    return Refit(positions, best.proved)


def _best_of(starts: Floats, net: Net, rng: np.random.Generator) -> Positions:
    a, b, c, d = starts.T[net.rows.T]
    violated = net.weights @ (abs(a - b) >= abs(c - d))
    return to_integers(starts[np.argmin(violated + rng.random(len(starts)))])


def repeated(
    task: Callable[[int, np.random.Generator, Run], Outcome], numbers: range, solved: Solved, run: Run
) -> Iterator[Outcome]:
    """The outcomes of the tasks that end in time. Each has a generator of its own, whatever the threads."""
    from joblib import Parallel, delayed

    def attempt(number: int) -> list[Outcome]:
        single = run.share(threads=1)
        with suppress(Stopped):
            single.check()
            outcome = task(number, np.random.default_rng([run.seed, number]), single)
            single.check()
            return [outcome]
        return []

    # Small fits spend their time in Python, where threads only hinder each other.
    threads = run.threads if len(solved.net) > _ROWS_WORTH_THREADS else 1
    in_time = takewhile(lambda _: run.remaining, numbers)
    for done in Parallel(threads, require="sharedmem", return_as="generator")(map(delayed(attempt), in_time)):
        yield from done

"""What the best line violates, by item and beside answers that are reversed or given by coins."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from lloc_opt.analysis.data.solved import Solved
from lloc_opt.analysis.violations.refit import is_quick_to_prove, repeated
from lloc_opt.api.solving import solve_in
from lloc_opt.engines.anneal.engine import anneal
from lloc_opt.problem.arrays import Bools, Floats
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net, degenerate_rows
from lloc_opt.problem.result import Result
from lloc_opt.problem.weights import Weight, unscale
from lloc_opt.runtime.run import Run, Stopped

_SHUFFLES = 19
_EFFORT_IF_SMALL = 5


def by_item(instance: Instance, is_violated: Bools) -> Iterator[tuple[Weight, Weight]]:
    """The violated and the total weight of each item's rows. A row counts once, however often it names it."""
    amounts, unit = instance.as_given
    totals = np.zeros((instance.num_items, 2), amounts.dtype)
    weights = np.column_stack([amounts * is_violated, amounts])
    for column, items in enumerate(instance.rows.T):
        is_new = (instance.rows[:, :column] != items[:, None]).all(axis=1)
        np.add.at(totals, items[is_new], weights[is_new])
    return ((unscale(violated, unit), unscale(total, unit)) for violated, total in totals.tolist())


def shuffled_shares(solved: Solved, run: Run) -> Floats:
    """The violated share when a coin gives each answer."""
    instance, trials = solved.instance, solved.trials
    is_question = ~np.logical_or(*degenerate_rows(instance.rows))
    rows = np.concatenate([instance.rows, instance.rows[:, [2, 3, 0, 1]]])

    def violated(_: int, rng: np.random.Generator, one: Run) -> int | None:
        flipped = rng.binomial(trials.repeats, 0.5)[trials.of_row] * is_question
        weights = (trials.importance * [trials.counts - flipped, flipped]).ravel()
        kept = weights > 0
        return annealed(
            solved, Net.from_rows(instance.num_items, rows[kept], weights[kept], solved.ordered), one
        )

    total = max(int(trials.importance @ trials.counts), 1)
    return np.array(repeated(violated, range(_SHUFFLES), solved, run), float) / total


def annealed(solved: Solved, net: Net, run: Run) -> int | None:
    """Answers that no line fits are the slowest to prove, so these are only annealed."""
    with suppress(Stopped):
        run.check()
        best = Incumbent(net)
        anneal(best, run, _EFFORT_IF_SMALL if is_quick_to_prove(solved) else 1)
        return net.forced + best.violated
    return None


def in_other_order(solved: Solved, run: Run) -> Result | None:
    """Labels without digits have only the alphabet for a natural order, which means nothing."""
    instance = replace(solved.instance, notes=())
    has_order = solved.ordered or all(any(map(str.isdigit, str(label))) for label in instance.labels)
    if not has_order or not run.remaining:
        return None
    return solve_in(run, instance, "auto", "free" if solved.ordered else "natural")

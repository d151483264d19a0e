"""Does a line fit? Where the violations lie, and how they compare with chance and with unseen answers."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lloc_opt.analysis.refit import answer_counts, is_quick_to_prove, refit, repeated
from lloc_opt.analysis.solved import Observer, Solved
from lloc_opt.api.reversal import describe_reversal, is_clear_gain, reversed_net
from lloc_opt.api.solving import default_threads, solve_in
from lloc_opt.engines.anneal.engine import anneal
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net, degenerate_rows
from lloc_opt.problem.orders import Order
from lloc_opt.problem.result import Result, describe_stop
from lloc_opt.problem.weights import Weight
from lloc_opt.runtime.run import Run, Stopped

FOLDS = 10

_SHUFFLES_IF_SMALL, _SHUFFLES = 99, 19
_EFFORT_IF_SMALL = 5
_SHARE_FOR_THE_FIT = 0.4
_SHARE_FOR_EACH_STEP = 0.35


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """How well `result` fits. A figure is None where time ran out, or where it does not apply.

    `violated_rows` indexes the instance's rows. `by_item` has the violated and total weight of each item's
    rows. No placement avoids `contradictory` (repeats that disagree) or `impossible` (rows that never hold).
    `cross_validated` and `shuffled` are shares of the total weight. `other_order` is the best placement in
    natural order where the order was free, and the other way round.
    """

    result: Result
    violated_rows: Ints = field(repr=False)
    by_item: dict[Hashable, tuple[Weight, Weight]] = field(repr=False)
    contradictory: Weight
    impossible: Weight
    cross_validated: float | None
    shuffled: Floats = field(repr=False)
    when_reversed: Weight | None
    other_order: Result | None = field(repr=False)
    notes: tuple[str, ...]


def diagnose(
    data: Any,
    weights: Iterable[Any] | None = None,
    *,
    order: Order = None,
    observer: Observer = None,
    time_limit: float | None = 60,
    seed: int = 0,
) -> Diagnosis:
    """Solve, then measure how well a line fits. Cross-validation holds out whole observers, if known.

    >>> diagnose([("a", "b", "c")] * 3 + [("a", "c", "b")] * 2).contradictory
    2
    """
    with Run(time_limit, seed, threads=default_threads()) as run:
        solved = Solved.of(data, weights, order, observer, run.share(_SHARE_FOR_THE_FIT * run.remaining))
        return measure_fit(solved, run)
    raise KeyboardInterrupt  # Only a handler that is not ours can end the block early.


def measure_fit(solved: Solved, run: Run, show: Callable[[str], object] = lambda _: None) -> Diagnosis:
    instance, net = solved.instance, solved.net
    is_violated = violated_rows(instance.rows, solved.exact_positions)
    impossible = int(instance.weights @ degenerate_rows(instance.rows)[1])
    involved = zip(*(_by_item(solved, instance.weights * rows) for rows in (is_violated, 1)), strict=True)

    def step(name: str, share: float = _SHARE_FOR_EACH_STEP) -> Run:
        show(name)
        return run.share(share * run.remaining)

    cross_validated = _cross_validated(solved, step("cross-validating"))
    when_reversed = _annealed(solved, reversed_net(net), step("reversing the answers"))
    shuffled = _shuffled(solved, step("shuffling the answers"))
    other_order = _in_other_order(solved, step("trying the other order", 1))
    notes = []
    if cross_validated is None or when_reversed is None or not len(shuffled):
        notes.append(f"Some measures of fit are missing: {describe_stop(run.stopped_by or 'time_limit')}.")
    if solved.result.stopped_by != "interrupt":  # A fit that was cut short loses to anything.
        notes += _warnings(solved, when_reversed, shuffled)
    return Diagnosis(
        result=solved.result,
        violated_rows=np.flatnonzero(is_violated),
        by_item=dict(zip(instance.labels, involved, strict=True)),
        contradictory=instance.weight_of(net.forced - impossible),
        impossible=instance.weight_of(impossible),
        cross_validated=cross_validated,
        shuffled=shuffled,
        when_reversed=None if when_reversed is None else instance.weight_of(when_reversed),
        other_order=other_order,
        notes=tuple(notes),
    )


def _warnings(solved: Solved, when_reversed: int | None, shuffled: Floats) -> Iterator[str]:
    instance, forced, violated = solved.instance, solved.net.forced, solved.net_violated
    if any("better reversed" in note for note in solved.result.notes):
        return
    if when_reversed is not None and is_clear_gain(instance, solved.net, violated, when_reversed - forced):
        yield describe_reversal(instance, forced + violated, when_reversed)
    elif as_good := np.count_nonzero(shuffled <= (forced + violated) / max(int(instance.weights.sum()), 1)):
        yield (
            f"A line fits {as_good} of {len(shuffled)} sets of coin tosses as well as it fits these answers, "
            "so the scale may mean little."
        )


def _by_item(solved: Solved, weights: Ints) -> list[Weight]:
    """The weight of each item's rows. A row counts once, however often it names the item."""
    rows, totals = solved.instance.rows, np.zeros(solved.instance.num_items)
    for column in range(4):
        is_new = (rows[:, :column] != rows[:, column, None]).all(axis=1)
        totals += np.bincount(rows[:, column], weights * is_new, len(totals))
    return [solved.instance.weight_of(total) for total in totals.astype(np.int64).tolist()]


def _cross_validated(solved: Solved, run: Run) -> float | None:
    instance = solved.instance
    counts, each = answer_counts(solved)

    def held_out(fold: int) -> Ints:
        rng = np.random.default_rng(run.seed)  # The same for every fold, so that they share the answers out.
        if solved.observers is not None:
            return (
                instance.weights
                * (rng.permutation(solved.observers.max() + 1) % FOLDS == fold)[solved.observers]
            )
        left = counts.copy()
        for earlier in range(fold):
            left -= rng.binomial(left, 1 / (FOLDS - earlier))
        return each * rng.binomial(left, 1 / (FOLDS - fold))

    def wrong(fold: int, rng: np.random.Generator, one: Run) -> float:
        unseen = held_out(fold)
        a, b, c, d = refit(solved, instance.weights - unseen, rng, one).positions[instance.rows].T
        slack = abs(c - d) - abs(a - b)
        return float(unseen @ np.where(np.isnan(slack), 0.5, slack <= 0))  # An unplaced item means a guess.

    errors = list(repeated(wrong, range(FOLDS), solved, run))
    return sum(errors) / max(int(instance.weights.sum()), 1) if len(errors) == FOLDS else None


def _shuffled(solved: Solved, run: Run) -> Floats:
    """The violated share when a coin gives each answer."""
    instance = solved.instance
    counts, each = answer_counts(solved)
    is_question = ~np.logical_or(*degenerate_rows(instance.rows))

    def violated(_: int, rng: np.random.Generator, one: Run) -> int | None:
        flipped = rng.binomial(counts, 0.5) * is_question
        weights = np.concatenate([each * (counts - flipped), each * flipped])
        rows = np.concatenate([instance.rows, instance.rows[:, [2, 3, 0, 1]]])[weights > 0]
        return _annealed(
            solved, Net.from_rows(instance.num_items, rows, weights[weights > 0], solved.ordered), one
        )

    count = _SHUFFLES_IF_SMALL if is_quick_to_prove(solved) else _SHUFFLES
    return np.array(list(repeated(violated, range(count), solved, run)), float) / max(int(each @ counts), 1)


def _annealed(solved: Solved, net: Net, run: Run) -> int | None:
    """Answers that no line fits are the slowest to prove, so these are only annealed."""
    with suppress(Stopped):
        run.check()
        best = Incumbent(net)
        anneal(best, run, _EFFORT_IF_SMALL if is_quick_to_prove(solved) else 1)
        return net.forced + best.violated
    return None


def _in_other_order(solved: Solved, run: Run) -> Result | None:
    """Labels without digits have only the alphabet for a natural order, which means nothing."""
    instance = replace(solved.instance, notes=())
    has_order = solved.ordered or all(any(map(str.isdigit, str(label))) for label in instance.labels)
    if not has_order or not run.remaining:
        return None
    return solve_in(run, instance, "auto", "free" if solved.ordered else "natural")

"""Does a line fit? Where the violations lie, and how they compare with chance and with unseen answers."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from lloc_opt.analysis.findings import Finding, findings_of
from lloc_opt.analysis.held_out import HeldOut, cross_validate
from lloc_opt.analysis.observed import Observed, Observer
from lloc_opt.analysis.refit import is_quick_to_prove, repeated
from lloc_opt.analysis.solved import BRIEF_SOLVE_SECONDS, Solved
from lloc_opt.api.reversal import describe_reversal, is_clear_gain, reversed_net
from lloc_opt.api.solving import solve_in
from lloc_opt.engines.anneal.engine import anneal
from lloc_opt.problem.arrays import Bools, Floats, Ints
from lloc_opt.problem.display import Columns, Tabular
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net, degenerate_rows
from lloc_opt.problem.orders import Order
from lloc_opt.problem.result import Result, describe_stop, plain_number
from lloc_opt.problem.weights import Weight, unscale
from lloc_opt.runtime.run import Run, Stopped

_SHUFFLES_IF_SMALL, _SHUFFLES = 99, 19
_EFFORT_IF_SMALL = 5
_SECONDS_FOR_SHUFFLES = 5
# Each of the time that is left. The verdicts rest on the held-out errors.
_SHARE_FOR_HELD_OUT, _SHARE_FOR_OTHER_STEPS = 0.8, 0.4


@dataclass(frozen=True, eq=False)
class Diagnosis(Tabular):
    """How well `result` fits. A figure is None where time ran out, or where it does not apply.

    `violated_rows` indexes the instance's rows. `by_item` has the violated and total weight of each item's
    rows. No placement avoids `contradictory` (repeats that disagree) or `impossible` (rows that never hold).
    `shuffled` has shares of the total weight. `other_order` is the best placement in natural order where the
    order was free, and the other way round.
    """

    result: Result
    verdicts: tuple[Finding, ...] = field(repr=False)
    violated_rows: Ints = field(repr=False)
    by_item: dict[Hashable, tuple[Weight, Weight]] = field(repr=False)
    contradictory: Weight
    impossible: Weight
    held_out: HeldOut | None
    shuffled: Floats = field(repr=False)
    when_reversed: Weight | None
    other_order: Result | None = field(repr=False)
    notes: tuple[str, ...]

    @property
    def cross_validated(self) -> float | None:
        """The held-out error of the least-violation placement."""
        return self.held_out.optimum if self.held_out else None

    def __str__(self) -> str:
        return "\n".join(map(str, self.verdicts))

    def _columns(self) -> Columns:
        violated, total = (list(map(plain_number, part)) for part in zip(*self.by_item.values(), strict=True))
        return {"item": list(self.by_item), "violated": violated, "total_weight": total}


class Refits(NamedTuple):
    """The slow part of a diagnosis. It holds whichever placement is found for the answers as given."""

    held_out: HeldOut | None
    when_reversed: int | None
    shuffled: Floats
    other_order: Result | None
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
    with Run(time_limit, seed, threads=None) as run:
        solved = Solved.of(Observed.of(data, weights, observer), order, run)
        return diagnosis_of(solved, refit_variants(solved, None, run))


def refit_variants(
    solved: Solved, lapse: float | None, run: Run, show: Callable[[str], object] = lambda _: None
) -> Refits:
    def step(name: str, share: float = _SHARE_FOR_OTHER_STEPS) -> Run:
        show(name)
        return run.share(share * run.remaining)

    held_out = cross_validate(solved, step("cross-validating", _SHARE_FOR_HELD_OUT), lapse)
    when_reversed = _annealed(solved, reversed_net(solved.net), step("reversing the answers"))
    shuffled = _shuffled(solved, step("shuffling the answers").share(_SECONDS_FOR_SHUFFLES))
    other_order = _in_other_order(solved, step("trying the other order").share(BRIEF_SOLVE_SECONDS))
    notes, reason, folds = [], describe_stop(run.stopped_by or "time_limit"), solved.trials.num_folds
    if held_out and held_out.folds < folds:
        notes.append(f"Only {held_out.folds} of {folds} parts of the answers were held out: {reason}.")
    if not solved.instance.weights.any():
        notes.append("The fit cannot be measured, as every weight is 0.")
    elif held_out is None or when_reversed is None or not len(shuffled):
        notes.append(f"Some measures of fit are missing: {reason}.")
    return Refits(held_out, when_reversed, shuffled, other_order, tuple(notes))


def diagnosis_of(solved: Solved, refits: Refits) -> Diagnosis:
    instance, net, when_reversed = solved.instance, solved.net, refits.when_reversed
    is_violated = violated_rows(instance.rows, solved.exact_positions)
    never, violated = degenerate_rows(instance.rows)[1], net.forced + solved.net_violated
    is_reversed, notes = False, list(refits.notes)
    if solved.result.stopped_by != "interrupt":  # A fit that was cut short loses to anything.
        if when_reversed is not None and is_clear_gain(
            instance, net, solved.net_violated, when_reversed - net.forced
        ):
            is_reversed = True
            notes.append(describe_reversal(instance, violated, when_reversed))
        elif as_good := np.count_nonzero(refits.shuffled <= violated / max(int(instance.weights.sum()), 1)):
            notes.append(
                f"A line fits {as_good} of {len(refits.shuffled)} sets of coin tosses as well as it fits "
                "these answers, so the scale may mean little."
            )
    amounts, unit = instance.as_given
    forced = (
        Net.from_rows(instance.num_items, instance.rows, amounts).forced if instance.exact else net.forced
    )
    return Diagnosis(
        result=solved.result,
        verdicts=tuple(findings_of(refits.held_out, is_reversed, solved.observed.num_observers)),
        violated_rows=np.flatnonzero(is_violated),
        by_item=dict(zip(instance.labels, _by_item(instance, is_violated), strict=True)),
        contradictory=unscale(forced, unit) - instance.weigh(never),
        impossible=instance.weigh(never),
        held_out=refits.held_out,
        shuffled=refits.shuffled,
        when_reversed=None if when_reversed is None else instance.weight_of(when_reversed),
        other_order=refits.other_order,
        notes=tuple(notes),
    )


def _by_item(instance: Instance, is_violated: Bools) -> Iterator[tuple[Weight, Weight]]:
    """The violated and the total weight of each item's rows. A row counts once, however often it names it."""
    amounts, unit = instance.as_given
    totals = np.zeros((instance.num_items, 2), amounts.dtype)
    weights = np.column_stack([amounts * is_violated, amounts])
    for column, items in enumerate(instance.rows.T):
        is_new = (instance.rows[:, :column] != items[:, None]).all(axis=1)
        np.add.at(totals, items[is_new], weights[is_new])
    return ((unscale(violated, unit), unscale(total, unit)) for violated, total in totals.tolist())


def _shuffled(solved: Solved, run: Run) -> Floats:
    """The violated share when a coin gives each answer."""
    instance, trials = solved.instance, solved.trials
    is_question = ~np.logical_or(*degenerate_rows(instance.rows))
    rows = np.concatenate([instance.rows, instance.rows[:, [2, 3, 0, 1]]])

    def violated(_: int, rng: np.random.Generator, one: Run) -> int | None:
        flipped = rng.binomial(trials.repeats, 0.5)[trials.of_row] * is_question
        weights = (trials.importance * [trials.counts - flipped, flipped]).ravel()
        kept = weights > 0
        return _annealed(
            solved, Net.from_rows(instance.num_items, rows[kept], weights[kept], solved.ordered), one
        )

    count = _SHUFFLES_IF_SMALL if is_quick_to_prove(solved) else _SHUFFLES
    total = max(int(trials.importance @ trials.counts), 1)
    return np.array(repeated(violated, range(count), solved, run), float) / total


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

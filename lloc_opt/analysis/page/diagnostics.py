"""Does a line fit? Where the violations lie, and how they compare with chance and with unseen answers."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from lloc_opt.analysis.data.observed import Observed, Observer
from lloc_opt.analysis.data.solved import BRIEF_SOLVE_SECONDS, Solved, Spans
from lloc_opt.analysis.model.fitted import Assumptions
from lloc_opt.analysis.model.held_out import HeldOut, cross_validate, fitted_map
from lloc_opt.analysis.model.probit import Probit, fit_probit
from lloc_opt.analysis.page.findings import Finding, findings_of
from lloc_opt.analysis.violations.counts import annealed, by_item, in_other_order, shuffled_shares
from lloc_opt.api.reversal import describe_reversal, is_clear_gain, reversed_net
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.display import Columns, Tabular
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.net import Net, degenerate_rows
from lloc_opt.problem.orders import Order
from lloc_opt.problem.result import Result, describe_stop, plain_number
from lloc_opt.problem.weights import Weight, unscale
from lloc_opt.runtime.run import Run

_SECONDS_FOR_SHUFFLES = 5
# Each of the time that is left. The verdicts rest on the held-out errors.
_SHARE_FOR_HELD_OUT, _SHARE_FOR_OTHER_STEPS = 0.8, 0.4


@dataclass(frozen=True, eq=False)
class Diagnosis(Tabular):
    """How well `result` fits. A figure is None where time ran out, or where it does not apply.

    `violated_rows` indexes the instance's rows. `by_item` has the violated and total weight of each item's
    rows. No placement avoids `contradictory` (repeats that disagree) or `impossible` (rows that never hold).
    `shuffled` has shares of the total weight. `other_order` is the best placement in natural order where the
    order was free, and the other way round. If one dimension is not enough, `map` has the items in a plane.
    """

    result: Result
    verdicts: tuple[Finding, ...] = field(repr=False)
    violated_rows: Ints = field(repr=False)
    by_item: dict[Hashable, tuple[Weight, Weight]] = field(repr=False)
    contradictory: Weight
    impossible: Weight
    held_out: HeldOut | None
    map: Spans | None = field(repr=False)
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
    map: Spans | None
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
        scale = fit_probit(solved, Assumptions(), run)
        return diagnosis_of(solved, scale, refit_variants(solved, scale, run))


def refit_variants(
    solved: Solved,
    scale: Probit,
    run: Run,
    show: Callable[[str], object] = lambda _: None,
    is_brief: bool = False,
) -> Refits:
    """If it `is_brief`, it leaves out the measures that no verdict rests on."""

    def step(name: str, share: float = _SHARE_FOR_OTHER_STEPS) -> Run:
        show(name)
        return run.share(share * run.remaining)

    held_out = cross_validate(scale, step("cross-validating", _SHARE_FOR_HELD_OUT))
    needs_map = held_out and held_out.needs_second_dimension
    points = fitted_map(scale, step("fitting a map", _SHARE_FOR_HELD_OUT)) if needs_map else None
    when_reversed = annealed(solved, reversed_net(solved.net), step("reversing the answers"))
    shuffled, other_order, notes = np.empty(0), None, []
    if not is_brief:
        shuffled = shuffled_shares(solved, step("shuffling the answers").share(_SECONDS_FOR_SHUFFLES))
        other_order = in_other_order(solved, step("trying the other order").share(BRIEF_SOLVE_SECONDS))
    if not solved.instance.weights.any():
        notes.append("The fit cannot be measured, as every weight is 0.")
    elif (
        held_out is None
        or when_reversed is None
        or not (is_brief or len(shuffled))
        or (needs_map and not points)
    ):
        notes.append(f"Some measures of fit are missing: {describe_stop(run.stopped_by or 'time_limit')}.")
    return Refits(held_out, points, when_reversed, shuffled, other_order, tuple(notes))


def diagnosis_of(solved: Solved, scale: Probit, refits: Refits) -> Diagnosis:
    instance, net, when_reversed = solved.instance, solved.net, refits.when_reversed
    is_violated = violated_rows(instance.rows, solved.exact_positions)
    is_violated &= True if instance.same is None else ~instance.same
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
        verdicts=tuple(findings_of(scale, refits.held_out, is_reversed)),
        violated_rows=np.flatnonzero(is_violated),
        by_item=dict(zip(instance.labels, by_item(instance, is_violated), strict=True)),
        contradictory=unscale(forced, unit) - instance.weigh(never),
        impossible=instance.weigh(never),
        held_out=refits.held_out,
        map=refits.map,
        shuffled=refits.shuffled,
        when_reversed=None if when_reversed is None else instance.weight_of(when_reversed),
        other_order=refits.other_order,
        notes=tuple(notes),
    )

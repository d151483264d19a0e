"""Notice answers that fit far better reversed, as when an observer answered the opposite question.

The evidence is a placement that fits the reversed answers, so a weak heuristic can only miss a case.
"""

import math
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

from lloc_opt.engines.anneal.annealing import anneal, first_effort
from lloc_opt.problem.arrays import Positions
from lloc_opt.problem.evaluate import violated_weight
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net
from lloc_opt.problem.result import format_weight
from lloc_opt.runtime.run import Run, Stopped

# Answers that fit better than this are not looked at: reversed ones never do, bar very few.
_SUSPECT_SHARE = 0.1
_MOST_LEFT = 0.75

# The look takes a tenth of a second or less, and it is wanted most where the proof ran out of time.
_MAX_ITEMS, _MAX_ROWS = 1000, 200_000
_ROWS_ANNEALED, _ROWS_AT_FULL_EFFORT = 10_000, 2500


def reversed_net(net: Net) -> Net:
    return replace(net, rows=net.rows[:, [2, 3, 0, 1]].copy())


def is_clear_gain(instance: Instance, net: Net, violated: int, when_reversed: int) -> bool:
    """Of net weights. The gain must be large, and near three standard deviations of that of coin tosses."""
    # A fixed order settles many rows outright, so chance plays a larger part there.
    chance = (2.3 if net.ordered else 1.3) * math.sqrt(instance.weights @ instance.weights.astype(float))
    return when_reversed <= _MOST_LEFT * violated and violated - when_reversed > chance


def describe_reversal(instance: Instance, violated: int, when_reversed: int) -> str:
    weights = [instance.weight_of(count) for count in (violated, when_reversed)]
    # The counts are of rounded weights where those are wide.
    as_given, opposite = (
        f"about {Decimal(w.numerator) / w.denominator:.4g}" if instance.exact else format_weight(w)
        for w in weights
    )
    return (
        f"The answers fit far better reversed: a placement then violates {opposite} instead of {as_given}. "
        "Check what the answer codes mean, and whether the opposite question was answered."
    )


def is_looked_at(instance: Instance) -> bool:
    return instance.num_items <= _MAX_ITEMS and len(instance) <= _MAX_ROWS


def reversed_note(instance: Instance, net: Net, positions: Positions, run: Run) -> str | None:
    if not is_looked_at(instance):
        return None
    violated = violated_weight(instance.rows, instance.weights, positions)
    if violated < _SUSPECT_SHARE * instance.weights.sum():
        return None
    as_given = violated - net.forced
    if as_given < _SUSPECT_SHARE * net.weights.sum() or not is_clear_gain(instance, net, as_given, 0):
        return None
    run = run.with_grace().share(threads=1)
    run.seed, run.standing = 0, None
    if not run.remaining:
        return None
    when_reversed = quick_fit(reversed_net(net), run)
    # The positions may be poor only because their engine was stopped early.
    if is_clear_gain(instance, net, as_given, when_reversed) and is_clear_gain(
        instance, net, quick_fit(net, run), when_reversed
    ):
        return describe_reversal(instance, violated, net.forced + when_reversed)
    return None


def quick_fit(net: Net, run: Run) -> int:
    stride = len(net) // _ROWS_ANNEALED + 1
    best = Incumbent(replace(net, rows=net.rows[::stride].copy(), weights=net.weights[::stride].copy()))
    with suppress(Stopped):
        anneal(
            best,
            run,
            min(1.0, first_effort(best.net, is_beside_listing=True), _ROWS_AT_FULL_EFFORT / len(best.net)),
        )
    return violated_weight(net.rows, net.weights, best.positions)

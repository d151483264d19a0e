"""Do groups have different scales? If so, a line for each violates less than after shuffling the groups."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from lloc_opt.analysis.refit import is_quick_to_prove, least_violation, repeated
from lloc_opt.analysis.solved import Solved
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

PERMUTATIONS = 199
MAX_ANSWERS = 5_000_000

# If this many of the first permutations fit as well as the groups given, more would change no verdict.
_FIRST_ROUND, _SETTLING_COUNT = 39, 10

Shuffled = Literal["observers", "answers to the same question", "answers"]


class Difference(NamedTuple):
    """Shares of the total weight that a line for each group violates: as given, and on average when shuffled.

    `shuffled` says what changed groups. Where `proved` is not set, all fits are by the same heuristic, which
    keeps the test valid.
    """

    p_value: float
    violated: float
    violated_if_shuffled: float
    permutations: int
    shuffled: Shuffled
    proved: bool
    finished: bool


class _Design(NamedTuple):
    """Units change groups within their stratum. A unit is one answer, or all of one observer in one group."""

    unit_of_answer: Ints
    groups: Ints
    strata: Ints
    shuffled: Shuffled


def permutation_test(
    pooled: Solved, group_of_row: Ints, run: Run, show: Callable[[str], object]
) -> Difference | None:
    """None if there are too many answers, or if no permutation ends in time."""
    instance, trials = pooled.instance, pooled.trials
    if trials.repeats.sum() > MAX_ANSWERS:
        return None
    trial_of_answer = np.repeat(np.arange(len(trials.repeats)), trials.repeats)
    design, prove = _design(pooled, group_of_row, trial_of_answer), is_quick_to_prove(pooled)
    by_stratum = design.strata.argsort(kind="stable")

    def violated(number: int, rng: np.random.Generator, one: Run) -> tuple[int, int]:
        groups, total = design.groups.copy(), 0
        if number:  # Number 0 is the groups as given.
            groups[by_stratum] = groups[np.lexsort((rng.random(len(groups)), design.strata))]
        group_of_answer = groups[design.unit_of_answer]
        for group in np.unique(groups):
            one.check()
            repeats = np.bincount(trial_of_answer[group_of_answer == group], minlength=len(trials.repeats))
            weights = trials.importance * repeats[trials.of_row]
            net = Net.from_rows(
                instance.num_items, instance.rows[weights > 0], weights[weights > 0], pooled.ordered
            )
            total += net.forced + least_violation(net, prove, rng, one, pooled.exact_positions).violated
        return number, total

    def on_done(done: int) -> None:
        show(f"permutation {done - 1} of {PERMUTATIONS}")

    totals = dict(repeated(violated, range(1 + _FIRST_ROUND), pooled, run, on_done))
    if (given := totals.pop(0, None)) is None or not totals:
        return None
    if not (is_settled := sum(total <= given for total in totals.values()) >= _SETTLING_COUNT):
        rest = range(1 + _FIRST_ROUND, 1 + PERMUTATIONS)
        totals.update(repeated(violated, rest, pooled, run, lambda done: on_done(1 + _FIRST_ROUND + done)))
    others, whole = np.array(list(totals.values())), max(int(trials.importance @ trials.counts), 1)
    p_value = (1 + int((others <= given).sum())) / (1 + len(others))
    return Difference(
        p_value,
        given / whole,
        float(others.mean()) / whole,
        len(others),
        design.shuffled,
        prove,
        is_settled or len(others) == PERMUTATIONS,
    )


def _design(pooled: Solved, group_of_row: Ints, trial_of_answer: Ints) -> _Design:
    trials, observers = pooled.trials, pooled.observed.observers
    row_of_answer = np.unique(trials.of_row, return_index=True)[1][trial_of_answer]
    groups = group_of_row[row_of_answer]
    who = observers.of_row[row_of_answer] if observers else np.zeros_like(groups)
    blocks, block_of_answer = np.unique(np.column_stack([who, groups]), axis=0, return_inverse=True)
    # An observer who is in several groups is compared with themselves.
    strata = np.where(np.bincount(blocks[:, 0])[blocks[:, 0]] > 1, blocks[:, 0], -1)
    if trials.observers is not None and len(blocks) > len(np.unique(groups)):
        return _Design(block_of_answer, blocks[:, 1], strata, "observers")
    answers, strata = np.arange(len(groups)), strata[block_of_answer]
    keys = np.column_stack([strata, _questions(pooled)[trial_of_answer]])
    questions = np.unique(keys, axis=0, return_inverse=True)[1]
    groups_asked = np.bincount(np.unique(np.column_stack([questions, groups]), axis=0)[:, 0])
    if np.mean(groups_asked[questions] > 1) >= 0.5:
        return _Design(answers, groups, questions, "answers to the same question")
    return _Design(answers, groups, strata, "answers")


def _questions(pooled: Solved) -> Ints:
    """A number for what each trial asked, whatever its answer: its two pairs, or else its set of items."""
    rows, trial, size = pooled.instance.rows, pooled.trials.of_row, pooled.instance.num_items
    if len(pooled.trials.repeats) == len(rows):
        pairs = np.sort(np.sort(rows.reshape(-1, 2, 2)) @ [size, 1])
        return np.unique(pairs, axis=0, return_inverse=True)[1][trial.argsort()]
    shown = np.unique(trial[:, None] * size + rows)
    keys = np.zeros(len(pooled.trials.repeats), np.int64)
    np.bitwise_xor.at(keys, shown // size, np.random.default_rng(0).integers(2**62, size=size)[shown % size])
    return keys

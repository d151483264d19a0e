"""Notes that keep a reader from drawing a wrong conclusion from an answer."""

from fractions import Fraction

import numpy as np

from lloc_opt.api.reversal import reversed_note
from lloc_opt.problem.arrays import Bools, Ints, Positions
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net, degenerate_rows
from lloc_opt.problem.pairs import question_keys
from lloc_opt.problem.result import format_weight
from lloc_opt.problem.sorting import natural_order
from lloc_opt.runtime.run import Run

# Where the labels say nothing about the design, one question in three keeps its pairs apart by chance.
_FEWEST_QUESTIONS = 10
_QUICK_LOOK_ROWS, _ROWS_FOR_COUNTING = 50, 1000


def notes_on(
    instance: Instance, net: Net, positions: Positions, order: Ints | None, num_groups: int, run: Run
) -> list[str]:
    """`net` has the instance's rows and its `weights`, in the known order if there is one."""
    notes = list(instance.notes)
    always, never = degenerate_rows(instance.rows)
    if instance.same is not None:
        always, never = always & ~instance.same, never & ~instance.same
    if always.any():
        notes.append(f"Rows that always hold, as their near pair is one item twice: {always.sum():,}.")
    if never.any():
        notes.append(
            "Rows that can never hold, as their far pair is one item twice or their near pair: "
            f"{never.sum():,}."
        )
    if num_groups > 1:
        notes.append(
            f"The items fall into {num_groups:,} groups that no comparison connects: "
            "their relative place, scale and direction are arbitrary. Votes that cancel connect nothing."
        )
    if note := reversed_note(instance, net, positions, run):
        notes.append(note)
    elif order is None and num_groups == 1 and _scrambles_design(instance, ~(always | never), positions):
        notes.append(
            "This placement scrambles the natural order of the labels. Every question compares a lower "
            "stretch of that order with a higher one (as with an anchor that is always the middle stimulus), "
            "and such answers say little about order. If that is the stimulus order, use order 'natural'."
        )
    return notes


def notes_on_margin(instance: Instance, positions: Positions, margin: Fraction, num_groups: int) -> list[str]:
    without = format_weight(instance.weigh(violated_rows(instance.rows, positions)))
    notes = [
        *instance.notes,
        f"With margin {float(margin):g}, a comparison counts as violated unless it holds by that much on "
        f"[0, 1]. Without the margin this placement violates {without}.",
    ]
    if num_groups > 1:
        notes.append(
            f"The items fall into {num_groups:,} groups that no comparison connects: "
            "each has the whole line, and their relative direction is arbitrary."
        )
    return notes


def _scrambles_design(instance: Instance, is_question: Bools, positions: Positions) -> bool:
    """Whether the pairs of no question overlap in natural order, and the positions leave that order."""
    rows = instance.rows.compress(is_question, axis=0)
    if instance.is_triplets and np.bincount(rows[:, 0], minlength=instance.num_items).all():
        return False  # The two ends would never be anchors. This spares most files the sorting of labels.
    if len(rows) < instance.num_items:
        return False
    natural = natural_order(instance.labels)
    steps = positions[natural[1:]] - positions[natural[:-1]]
    if (steps > 0).all() or (steps < 0).all():
        return False
    ranks = natural.argsort()
    for some in (rows[:: len(rows) // _QUICK_LOOK_ROWS + 1], rows):
        a, b, c, d = ranks.take(some.T)
        if ((np.minimum(a, b) < np.maximum(c, d)) & (np.minimum(c, d) < np.maximum(a, b))).any():
            return False
    questions = question_keys(rows[:_ROWS_FOR_COUNTING], instance.num_items)[0]
    return len(set(questions.tolist())) >= _FEWEST_QUESTIONS

"""From the rows as given to distinct rows that remember where they came from."""

from dataclasses import replace

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.net import Net, degenerate_rows
from lloc_opt.problem.pairs import question_keys
from lloc_opt.runtime.run import Run


def distinct_rows(num_items: int, rows: Ints, ordered: bool, run: Run) -> tuple[Net, Ints]:
    """The problem of satisfying these rows, none of which is degenerate, and the source of each of its rows.

    Opposing rows do not cancel here. If there are any, the problem holds just two of them.
    """
    question, answer = question_keys(rows, num_items)
    run.check()
    answers, sources = np.unique(2 * question + answer, return_index=True)
    if len(opposed := np.flatnonzero(np.diff(answers // 2) == 0)):
        sources = sources[opposed[0] : opposed[0] + 2]
        net = Net.from_rows(num_items, rows[sources[:1]], np.ones(1, np.int64), ordered)
        both = np.concatenate([net.rows, net.rows[:, [2, 3, 0, 1]]])
        return replace(net, rows=both, weights=np.ones(2, np.int64)), sources
    run.check()
    # Nothing is left to net, so each weight comes through as it is.
    net = Net.from_rows(num_items, rows[sources], sources + 1, ordered)
    return replace(net, weights=np.ones(len(net), np.int64)), net.weights - 1


def impossible_and_open(rows: Ints, weights: Ints) -> tuple[Ints, Ints]:
    """Of the rows that weigh anything, those that can never hold and those that depend on the placement."""
    always, never = degenerate_rows(rows)
    return np.flatnonzero(never & (weights > 0)), np.flatnonzero(~(always | never) & (weights > 0))

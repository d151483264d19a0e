"""Derive clauses by unit propagation, and count true literals. Both serve proofs by cores."""

from typing import Any

import numpy as np

from lloc_opt.certificate.records import Record, integers, numbers, require
from lloc_opt.certificate.trees import Rows, as_clauses, clauses_in, joined
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.limits import MAX_NUMBERS
from lloc_opt.runtime.jit import kernel


def counters(listed: list[Any], is_spare: Bools) -> tuple[Rows, Rows]:
    """The clauses and the rows that hold once some spare variables have been given a meaning.

    In a counter `[left, right, outputs]`, output k is defined as: at least k of `left + right` are true. Each
    of these two is one literal or the outputs of a counter, so that its true literals come first.
    """
    is_spare, size = is_spare.copy(), len(is_spare)
    ordered: set[tuple[int, ...]] = set()
    clauses: list[list[int]] = []
    rows: list[list[int]] = []
    for counter in listed:
        require(type(counter) is list and len(counter) == 3, "a counter must be three lists")
        left, right, outputs = (integers(part, "counters", -size, size) for part in counter)
        for inputs in (left, right):
            require((len(inputs) == 1 and inputs[0]) or tuple(inputs) in ordered, "an input is no counter's")
            is_spare[np.abs(inputs) - 1] = False  # No definition may rest on itself.
        require(
            outputs and len(clauses) + len(left) * len(right) <= MAX_NUMBERS // 8, "a counter is out of range"
        )
        for output in outputs:
            require(output > 0 and is_spare[output - 1], "an output of a counter has a meaning already")
            is_spare[output - 1] = False
        ordered.add(tuple(outputs))
        for i, j in np.ndindex(len(left) + 1, len(right) + 1):
            if 0 < i + j <= len(outputs):
                clauses.append(
                    [-side[k - 1] for side, k in ((left, i), (right, j)) if k] + [outputs[i + j - 1]]
                )
        rows.append(left + right + [-output for output in outputs])
    sides = np.array([len(outputs) for _, _, outputs in listed], np.int64)
    return _of_lists(clauses), _of_lists(rows)._replace(sides=sides)


def _of_lists(clauses: list[list[int]]) -> Rows:
    literals = [literal for clause in clauses for literal in clause]
    return as_clauses(np.array([len(clause) for clause in clauses], np.int64), np.array(literals, np.int64))


class Propagation:
    """`state` has 1, -1 or 0 for each variable, and gains what the rows force, each read as a clause."""

    def __init__(self, rows: Rows, state: Ints) -> None:
        self.state, self._clauses = state, rows
        self._numbers, self._num_steps = np.full(len(rows.lengths), -1), 0

    def take(self, record: Record) -> None:
        """Check the steps of the record and keep them. Then drop those that it says are of no more use."""
        steps = clauses_in(record, len(self.state))
        sizes, literals, *_ = joined([self._clauses, steps])
        # Indexed by the literal itself.
        truth = np.concatenate([[0], self.state, -self.state[::-1]]).astype(np.int8)
        is_sound = _follow(np.append(0, sizes.cumsum()), literals, len(self._numbers), truth)
        require(
            is_sound, "unit propagation does not prove a step, or the literals given contradict each other"
        )
        self.state = truth[1 : len(self.state) + 1].astype(np.int64)
        self._numbers = np.append(self._numbers, self._num_steps + np.arange(len(steps.lengths)))
        self._num_steps += len(steps.lengths)
        kept = ~np.isin(self._numbers, numbers(record, "forget", 0, self._num_steps))
        self._clauses, self._numbers = (
            as_clauses(sizes[kept], literals[np.repeat(kept, sizes)]),
            self._numbers[kept],
        )


@kernel
def _follow(starts: Ints, literals: Ints, first_step: int, truth: np.ndarray) -> bool:
    """Add the clauses in turn. Were all literals of a step false, propagation must reach a contradiction.

    A clause watches its first two literals, and is idle while neither is false. Watch w is clause `w // 2`'s
    on its literal `w % 2`. `first[literal]` and `later[watch]` chain the watches on each literal.
    """
    first, later = np.full(len(truth), -1), np.full(2 * len(starts), -1)
    trail = np.empty(len(truth), np.int64)
    for clause in range(len(starts) - 1):
        own, num_free, is_true = literals[starts[clause] : starts[clause + 1]], 0, False
        for place in range(len(own)):
            is_true |= truth[own[place]] > 0
            if not truth[own[place]]:
                own[num_free], own[place] = own[place], own[num_free]
                truth[own[num_free]], truth[-own[num_free]], trail[num_free] = -1, 1, -own[num_free]
                num_free += 1
        end, is_refuted = num_free, is_true or clause < first_step
        if not is_refuted:
            end, is_refuted = _propagate(starts, literals, first, later, truth, trail, num_free)
        for literal in trail[:end]:
            truth[literal] = truth[-literal] = 0
        if not is_refuted or not (is_true or num_free):
            return False
        if not is_true and num_free == 1:
            truth[own[0]], truth[-own[0]], trail[0] = 1, -1, own[0]
            if _propagate(starts, literals, first, later, truth, trail, 1)[1]:
                return False
        elif not is_true:
            for side in range(2):
                later[2 * clause + side], first[own[side]] = first[own[side]], 2 * clause + side
    return True


@kernel
def _propagate(
    starts: Ints, literals: Ints, first: Ints, later: Ints, truth: np.ndarray, trail: Ints, end: int
) -> tuple[int, bool]:
    """Extend `trail[:end]`, whose literals are true. Returns its new end, and whether a clause is false."""
    done = 0
    while done < end:
        false, before = -trail[done], -1
        watch, done = first[false], done + 1
        while watch >= 0:
            start, stop, following = starts[watch // 2], starts[watch // 2 + 1], later[watch]
            other = literals[start + 1 - watch % 2]
            place = stop if truth[other] > 0 else start + 2
            while place < stop and (truth[literals[place]] < 0 or literals[place] == other):
                place += 1
            if place < stop:
                fresh = literals[place]
                literals[start + watch % 2], literals[place] = fresh, false
                if before < 0:
                    first[false] = following
                else:
                    later[before] = following
                later[watch], first[fresh] = first[fresh], watch
            elif truth[other] < 0:
                return end, True
            else:
                before = watch
                if not truth[other]:
                    truth[other], truth[-other], trail[end] = 1, -1, other
                    end += 1
            watch = following
    return end, False

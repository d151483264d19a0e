"""The argument for a bound from cores: the formula, what the solver has learnt, and its counters."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from lloc_opt.certificate.statements import CLOSER, LEFT, statement_numbers
from lloc_opt.engines.sat.formula import Formula
from lloc_opt.engines.sat.lemmas import lemmas_of
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.proofs import Argument
from lloc_opt.problem.spool import Place, Spool, line_of

# The checker sets up its clauses anew for each record.
_BYTES_PER_RECORD = 4_000_000

_DELETED = 2**31 - 1


class CoreRecorder:
    def __init__(self, formula: Formula, spool: Spool) -> None:
        self._formula, self._spool = formula, spool
        self._places: list[Place] = []
        self._text: list[str] = []
        self._number_of: dict[int, int] = {}
        self._num_steps = self._size = 0

    def argument(self) -> Argument:
        """For the bound that the solver has reached. What it learns later is left out."""
        self.collect()
        return partial(self._lines, len(self._places) + bool(self._text))

    def collect(self) -> None:
        if text := " ".join(self._formula.solver.new_steps()):
            self._text.append(text)
            self._size += len(text)
        if self._size > _BYTES_PER_RECORD:
            self._write_steps()

    def _write_steps(self) -> None:
        words = np.fromstring(" ".join(self._text).replace("d", str(_DELETED)), np.int64, sep=" ")
        self._text, self._size = [], 0
        ends = np.flatnonzero(words == 0)
        starts = np.append(0, ends[:-1] + 1)
        is_step, mixed = words[starts] != _DELETED, words % _DELETED * 0x2545F4914F6CDD1D
        # A deleted clause is known by a digest of its literals. A clash can only make the proof fail.
        digests = np.add.reduceat((mixed ^ mixed >> 29) * (mixed | 1), starts)
        forget = []
        for digest, is_new in zip(digests.tolist(), is_step.tolist(), strict=True):
            if is_new:
                self._number_of[digest] = self._num_steps
                self._num_steps += 1
            elif digest in self._number_of:
                forget.append(self._number_of.pop(digest))
        literals = words[np.repeat(is_step, ends - starts + 1) & (words != 0)]
        record = {
            "lengths": (ends - starts)[is_step],
            "literals": literals,
            "forget": np.array(forget, np.int64),
        }
        self._places.append(self._spool.write(record))

    def _lines(self, num_records: int, items: Ints, bound: int) -> Iterator[bytes]:
        if num_records > len(self._places):
            self._write_steps()
        formula, net = self._formula, self._formula.net
        meanings = np.zeros(formula.solver.num_variables, np.int64)
        meanings[formula.selectors - 1] = statement_numbers(CLOSER, net.rows.T, net.num_items)
        meanings[formula.variables - 1] = _lefts(formula.pairs[:, 0], formula.pairs[:, 1], net.num_items)
        given = np.array([formula.mirror])
        if net.ordered:
            # A ray may rest on the order of two neighbours that no clause names.
            ranks = np.arange(net.num_items)
            unnamed = np.setdiff1d(_lefts(ranks[:-1], ranks[1:], net.num_items), meanings)
            given = np.append(formula.variables, len(meanings) + 1 + np.arange(len(unnamed)))
            meanings = np.append(meanings, unnamed)
        joints = [
            (joint, weight) for counter, weight in formula.solver.counters for joint in counter.joints()
        ]
        lengths, terms, multipliers = lemmas_of(formula)
        yield line_of({"items": items, "bound": bound, "cover": "statements"})
        yield line_of(
            {
                "variables": meanings,
                "given": given,
                "counters": [joint for joint, _ in joints],
                "steps": num_records,
            }
            | {"lengths": lengths, "lemmas": terms[:, [0, 1, 2, 3, 2, 3]], "multipliers": multipliers}
        )
        yield from map(self._spool.read, self._places[:num_records])
        yield line_of({"scale": 1, "duals": [weight for _, weight in joints]})


def _lefts(left: Ints, right: Ints, num_items: int) -> Ints:
    return statement_numbers(LEFT, (left, left, left, right), num_items)

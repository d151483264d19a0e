"""Shrink a conflict until no row can be dropped."""

from contextlib import ExitStack, suppress

import numpy as np

from lloc_opt.engines.sat.deciding import part_of, race
from lloc_opt.engines.sat.formula import Formula, TooLarge
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run, Stopped, StopReason

# Most rows are settled cheaply. More work for each at first can double the time of shrinking.
_FIRST_WORK = 300
_FAILURES_PER_PASS = 4


def shrink(net: Net, conflict: Ints, run: Run) -> tuple[Ints, StopReason | None]:
    """Some of these rows that still conflict, and what stopped the search unless they are irreducible."""
    with ExitStack() as stack:
        shrinker = _Shrinker(net, np.sort(conflict), run, stack)
        with suppress(Stopped, TooLarge):
            shrinker.drop_items()
            shrinker.drop_rows()
            return shrinker.rows, None
    return shrinker.rows, run.stopped_by or "out_of_reach"


class _Shrinker:
    """`rows` always conflict. A test that is hard is put off: it gets easier as other rows go."""

    def __init__(self, net: Net, rows: Ints, run: Run, stack: ExitStack) -> None:
        self.rows = rows
        self._net, self._run, self._stack = net, run, stack
        self._encoded = np.empty(0, np.int64)
        self._formula: Formula | None = None

    def drop_items(self) -> None:
        """Drop all rows of an item at once, rarest item first: conflicts on few items are the easy ones."""
        kept = np.zeros(self._net.num_items, bool)
        failures = 0
        while failures < _FAILURES_PER_PASS:
            rows = self._net.rows[self.rows]
            items, counts = np.unique(rows[~kept[rows]], return_counts=True)
            if not len(items):
                return
            item = items[counts.argmin()]
            kept[item] = True
            satisfiable = self._test(self.rows[(rows != item).all(axis=1)], _FIRST_WORK)
            failures = 0 if satisfiable is False else failures + bool(satisfiable)

    def drop_rows(self) -> None:
        undecided, work = self.rows.tolist(), _FIRST_WORK
        while undecided:
            undecided = [
                row
                for row in undecided
                if row in self.rows and self._test(self.rows[self.rows != row], work) is None
            ]
            work *= 3

    def _test(self, rows: Ints, work: int) -> bool | None:
        """Whether these rows can hold, if that much work decides it. If they cannot, the conflict shrinks."""
        if not len(rows):
            return True
        if self._formula is None or 2 * len(self.rows) < len(self._encoded):
            self._stack.close()
            self._encoded = self.rows
            self._formula = self._stack.enter_context(Formula(part_of(self._net, self.rows)[1], self._run))
        net, local = self._formula.net, np.searchsorted(self._encoded, rows)
        best = Incumbent(Net(net.num_items, net.rows[local], net.weights[local], 0, net.ordered))
        positions, conflict = race(self._formula, local, best, work, self._run)
        if conflict is None:
            return None if positions is None else True
        self.rows = self._encoded[conflict]
        return False

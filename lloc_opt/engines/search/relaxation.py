"""One LP over all orders at once. On dense triplets it comes within a few percent of the optimum.

For each anchor and pair there are two variables: which of the pair is nearer to the anchor, and whether the
anchor lies between them. Neither changes under mirroring, so the LP cannot hide halfway between an order and
its mirror image. Every clause concerns three or four items, and is added when it is violated.
"""

import numpy as np

from lloc_opt.cutting.clauses import Clauses
from lloc_opt.cutting.proximal import ProximalLP
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.jit import kernel
from lloc_opt.runtime.run import Run

_SWEEPS_PER_ROUND = 20
_STALL_ROUNDS = 6
_MIN_VIOLATION = 0.02
_CUTS_PER_VARIABLE = 6


class Relaxation:
    """`nearer` and `between` hold the literals, by `[anchor, a, b]`."""

    def __init__(self, pay: Ints) -> None:
        n = len(pay)
        items = np.arange(n)
        anchor, a, b = np.nonzero((items[:, None] < items) & (items[:, None, None] != items[:, None]))
        anchor, a, b = (column[anchor != b] for column in (anchor, a, b))
        # A variable is true where it costs something.
        a, b = np.where(pay[anchor, a, b] < pay[anchor, b, a], [b, a], [a, b])
        variables = np.arange(1, len(a) + 1)
        self.nearer, self.between = np.zeros((2, n, n, n), np.int64)
        self.nearer[anchor, a, b], self.nearer[anchor, b, a] = variables, -variables
        self.between[anchor, a, b] = self.between[anchor, b, a] = len(a) + variables
        self._lp = ProximalLP(np.concatenate([pay[anchor, a, b], np.zeros(len(a), np.int64)]))
        self._bounds: list[float] = []
        self.work = 0

    @property
    def stalled(self) -> bool:
        window = self._bounds[-_STALL_ROUNDS:]
        return len(self._bounds) > 2 * _STALL_ROUNDS and window[-1] - window[0] <= window[-1] / 3000

    def improve(self, best: Incumbent, run: Run) -> None:
        """One round of cuts and sweeps."""
        self._lp.add(self.violated_clauses(self._lp.values))
        bound = self._lp.improve(_SWEEPS_PER_ROUND, run)
        best.raise_bound(bound.value)
        self._bounds.append(max([bound.total / bound.scale, *self._bounds[-1:]]))
        self.work += self.nearer.size * len(self.nearer) + _SWEEPS_PER_ROUND * self._lp.size

    def violated_clauses(self, values: Floats) -> Clauses:
        truth = np.concatenate([[np.inf], values, 1 - values[::-1]])
        nearer, between = self.nearer, self.between
        found = np.empty((_CUTS_PER_VARIABLE * len(values), 3), np.int64)
        first = len(self._bounds) * 7
        count = _separate(nearer, between, truth[nearer], truth[between], first, found)
        is_literal = found[:count] != 0
        literals = found[:count][is_literal]
        return Clauses(np.append(0, is_literal.sum(axis=1).cumsum()), literals, np.ones_like(literals))


@kernel
def _separate(
    nearer: Ints, between: Ints, is_nearer: Floats, is_between: Floats, first: int, found: Ints
) -> int:
    """Write violated clauses while there is room. `first` varies which anchors get that room."""
    n = len(nearer)
    count, enough = 0, 1 - _MIN_VIOLATION
    for turn in range(n):
        u = (first + turn) % n
        for a in range(n):
            for b in range(n):
                if u in (a, b) or a == b or count + 4 * n > len(found):
                    continue
                near, inside = is_nearer[u, a, b], is_between[u, a, b]
                # Of three items one is in the middle, and nearer to each end than the other end is.
                if u < a < b and inside + is_between[a, u, b] + is_between[b, u, a] < enough:
                    count = _write(found, count, between[u, a, b], between[a, u, b], between[b, u, a])
                if near + 1 - is_between[a, u, b] < enough:
                    count = _write(found, count, nearer[u, a, b], -between[a, u, b], np.int64(0))
                # The ends of the longest of the three distances have the third item between them.
                if u < b and 2 - near - is_nearer[b, a, u] + is_between[a, u, b] < enough:
                    count = _write(found, count, -nearer[u, a, b], -nearer[b, a, u], between[a, u, b])
                for c in range(n):
                    if c in (u, a, b):
                        continue
                    # An anchor ranks the others without a cycle.
                    if a < b and a < c and near + is_nearer[u, b, c] + is_nearer[u, c, a] < enough:
                        count = _write(found, count, nearer[u, a, b], nearer[u, b, c], nearer[u, c, a])
                    # Whatever lies between u and a is nearer to a as well.
                    if 2 - near - is_between[c, u, a] + is_nearer[c, a, b] < enough:
                        count = _write(found, count, -nearer[u, a, b], -between[c, u, a], nearer[c, a, b])
                    # Of the three pairs of a, b and c, none or two lie across u.
                    others = is_between[u, a, c] + is_between[u, b, c]
                    if a < b and 1 - inside + others < enough:
                        count = _write(found, count, -between[u, a, b], between[u, a, c], between[u, b, c])
                    if a < b < c and 3 - inside - others < enough:
                        count = _write(found, count, -between[u, a, b], -between[u, a, c], -between[u, b, c])
    return count


@kernel
def _write(found: Ints, count: int, first: int, second: int, third: int | np.int64) -> int:
    found[count, 0], found[count, 1], found[count, 2] = first, second, third
    return count + 1

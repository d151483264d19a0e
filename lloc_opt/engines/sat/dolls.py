"""Russian doll search: solve for the most tightly knit items first, and add the others one at a time.

One counter holds all rows so far, so each stage starts from the bound of the last. Conflicts among
comparisons are long and overlap. That makes counters which follow the items far faster than those of cores.
"""

from collections.abc import Callable

import numpy as np

from lloc_opt.backends.counter import Counter
from lloc_opt.engines.sat.formula import Formula
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.evaluate import violated_weight
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net

# A counter is unary, and as deep as there are items.
_MOST_ITEMS, _MOST_VIOLATED_ROWS, _MOST_MEAN_WEIGHT = 200, 25, 5


def suit(best: Incumbent) -> bool:
    net, mean = best.net, best.net.weights.mean()
    is_light = mean <= _MOST_MEAN_WEIGHT and best.cutoff <= _MOST_VIOLATED_ROWS * mean
    return bool(is_light and net.num_items <= _MOST_ITEMS and not net.ordered)


def minimise(
    formula: Formula, best: Incumbent, decide: Callable[[list[int], int, Ints], bool | None]
) -> int | None:
    """As `SatSolver.minimise`. `decide` is also told which rows count."""
    net, bound, rows = best.net, 0, np.empty(0, np.int64)
    earlier: list[Counter] = []
    for new in _rows_by_last_item(net):
        counter = Counter(np.repeat(-formula.selectors[new], net.weights[new]).tolist())
        counter = Counter([*earlier, counter]) if earlier else counter
        earlier, rows = [counter], np.append(rows, new)
        while violated_weight(net.rows[rows], net.weights[rows], best.positions) > bound:
            formula.solver.count_to(counter, bound + 1)
            if (verdict := decide([-counter.rhs[bound]], bound, rows)) is None:
                return None
            if verdict:
                break
            bound += 1
    return bound


def _rows_by_last_item(net: Net) -> list[Ints]:
    """The item in the fewest rows comes last, and likewise among the rest."""
    left, stages = np.arange(len(net)), []
    while len(left):
        degrees = np.bincount(net.rows[left].ravel())
        has_item = (net.rows[left] == np.where(degrees, degrees, degrees.max() + 1).argmin()).any(axis=1)
        rows, left = left[has_item], left[~has_item]
        stages.append(rows[np.argsort(net.rows[rows, 3], kind="stable")])
    return stages[::-1]

"""Can every row hold? Local search looks for a placement while the SAT solver looks for either answer."""

import numpy as np

from lloc_opt.engines.anneal.annealing import anneal
from lloc_opt.engines.sat.formula import Formula, TooLarge
from lloc_opt.engines.sat.peeling import peel, unpeel
from lloc_opt.engines.sat.shortcuts import Verdict, decide_complete, decide_in_order, is_complete, nested_rows
from lloc_opt.geometry.farkas import MAX_ITEMS
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.groups import side_by_side, split
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

# Peeling gives positions of many digits, so it waits until the LP is dear.
_PEEL_FROM_ITEMS = 150
_FIRST_WORK = 1000
_MAX_CLAUSE_ROWS = 1_000_000
_EFFORT_WHERE_TOO_LARGE = 10


def part_of(net: Net, rows: Ints) -> tuple[Ints, Net]:
    """The items of these rows, and the problem of satisfying just them."""
    items, renumbered = np.unique(net.rows[rows].ravel(), return_inverse=True)
    return items, Net(len(items), renumbered.reshape(-1, 4), np.ones(len(rows), np.int64), 0, net.ordered)


def decide(best: Incumbent, run: Run) -> Verdict:
    """Raises `TooLarge` where no exact method fits in memory and local search fails."""
    net = best.net
    if best.proved:
        return best.positions, None
    if net.ordered:
        return _decide_ordered(best, run)
    if is_complete(net):
        return decide_complete(net, run)
    left, layers = peel(net, run) if net.num_items >= _PEEL_FROM_ITEMS else (np.arange(len(net)), [])
    placements = []
    # The weights carry each row's index into its group.
    for items, group in split(Net(net.num_items, net.rows[left], left)):
        if len(group):
            is_whole = (group.num_items, len(group)) == (net.num_items, len(net))
            part = best if is_whole else Incumbent(part_of(net, group.weights)[1])
            is_dense = len(group) > 4 * _sample_size(group.num_items)
            positions, conflict = _search_samples(part.net, run) if is_dense else _search(part, run)
            if positions is None:
                return None, group.weights[conflict]
            placements.append((items, positions))
    positions = _joined(placements, net.num_items)
    return unpeel(positions, layers, run) if layers else positions, None


def race(formula: Formula, rows: Ints, best: Incumbent, work: int, run: Run) -> Verdict:
    """Give the solver, and then local search, about this much work. `best` is for the problem of `rows`."""
    positions, conflict = formula.decide(rows, work)
    if positions is not None or conflict is not None:
        return positions, conflict
    violated = best.violated
    anneal(best, run, work / _FIRST_WORK)
    if best.violated < violated:
        formula.prefer(best.positions)
    return best.positions if best.proved else None, None


def _sample_size(num_items: int) -> int:
    """With this many rows, the order of one pair settles that of most others."""
    return num_items * max(50, num_items // 2)


def _search_samples(net: Net, run: Run) -> Verdict:
    """Most rows of dense data follow from the others, so take in only those that a placement violates."""
    size = _sample_size(net.num_items)
    rng = np.random.default_rng(run.seed)
    taken, violated = np.empty(0, np.int64), np.arange(len(net))
    while True:
        taken = np.append(taken, rng.choice(violated, min(size, len(violated)), replace=False))
        sample = Net(net.num_items, net.rows[taken], net.weights[taken])
        positions, conflict = _search(Incumbent(sample), run)
        if positions is None:
            return None, taken[conflict]
        if not len(violated := np.flatnonzero(violated_rows(net.rows, positions))):
            return positions, None


def _search(best: Incumbent, run: Run) -> Verdict:
    if len(best.net) > _MAX_CLAUSE_ROWS:
        return _by_local_search(best, run)
    with Formula(best.net, run) as formula:
        work = _FIRST_WORK
        while True:
            try:
                positions, conflict = race(formula, np.arange(len(best.net)), best, work, run)
            except TooLarge:
                return _by_local_search(best, run)
            if positions is not None or conflict is not None:
                return positions, conflict
            work += work // 2


def _decide_ordered(best: Incumbent, run: Run) -> Verdict:
    net = best.net
    order = np.arange(net.num_items)
    if len(nested := nested_rows(net.rows, order)):
        return None, nested[:1]
    return decide_in_order(net, order, run) if net.num_items <= MAX_ITEMS else _by_local_search(best, run)


def _by_local_search(best: Incumbent, run: Run) -> Verdict:
    anneal(best, run, _EFFORT_WHERE_TOO_LARGE)
    if not best.proved:
        raise TooLarge
    return best.positions, None


def _joined(placements: list[tuple[Ints, Positions]], num_items: int) -> Positions:
    loose = np.ones(num_items, bool)
    for items, _ in placements:
        loose[items] = False
    spare = [(np.flatnonzero(loose), np.arange(loose.sum()))] if loose.any() else []
    return side_by_side(placements + spare)

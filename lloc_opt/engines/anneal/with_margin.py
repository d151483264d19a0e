"""The heuristic under a margin: chains on coarse lattices, and chains that refine the incumbent."""

import math

import numpy as np

from lloc_opt.engines.anneal.lattice import Lattice, cool
from lloc_opt.models.pair_ranking import distinct
from lloc_opt.problem.arrays import Floats, Ints, Positions
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import to_unit_interval
from lloc_opt.runtime.run import Run
from lloc_opt.runtime.tasks import map_tasks

_LONGEST_LINE = 2**40
_SWEEPS_PER_ITEM = 2
_ROWS_BETWEEN_CHECKS = 2_000_000
_ROWS_WORTH_A_THREAD = 200_000
_COOL, _COLD = 1.2, 0.3
_HOT_SWEEPS = 30


def anneal_on_lattices(best: Incumbent, run: Run, effort: float, attempt: int) -> None:
    net, share, rng = best.net, best.net.margin, np.random.default_rng([run.seed, attempt])
    assert share
    index = _rows_by_item(net)
    size = math.ceil(2 * math.sqrt(effort))
    sweeps = math.ceil(_SWEEPS_PER_ITEM * min(net.num_items, 20) * math.sqrt(effort))
    warm = float(net.weights.mean())
    hot = warm * max(2.0, math.sqrt(len(net) / net.num_items))

    def lattice(length: int) -> Lattice:
        margin = float(math.ceil(share * length))
        return Lattice(net.rows, net.weights.astype(float), *index, net.ordered, margin, float(length))

    def offer_best(starts: list[tuple[Lattice, Floats, float]]) -> None:
        tasks = [(*start, int(rng.integers(2**62))) for start in starts]
        worth_threads = sweeps * len(index[1]) > _ROWS_WORTH_A_THREAD
        for found in map_tasks(lambda task: _chain(sweeps, run, *task), tasks, run, worth_threads):
            best.offer(found)
        run.check()

    # Most optima lie on whole or half margins.
    lengths = [min(int((1 + (chain % 3 == 1)) / share), _LONGEST_LINE) for chain in range(size)]
    offer_best([(lattice(length), _random_start(net, length, rng), hot) for length in lengths])
    if not best.proved:
        span = int(best.positions.max() - best.positions.min()) or 1
        # A multiple of the span keeps every row that holds with nothing to spare.
        steps = [math.ceil((1 + chain % 2) / (share * span)) for chain in range(size)]
        lengths, x = [min(span * step, _LONGEST_LINE) for step in steps], to_unit_interval(best.positions)
        offer_best(
            [(lattice(length), np.rint(x * length), warm * 3 ** rng.random() / 2) for length in lengths]
        )


def _random_start(net: Net, length: int, rng: np.random.Generator) -> Floats:
    x = rng.integers(length + 1, size=net.num_items).astype(float)
    return np.sort(x) if net.ordered else x


def _chain(sweeps: int, run: Run, lattice: Lattice, x: Floats, top: float, seed: int) -> Positions:
    """The best placement met until the last sweep or the end of the run."""
    cold = _COLD * min(lattice.weights.mean(), 2 * lattice.weights.min() + 0.1 * lattice.weights.mean())
    # Heat settles the order quickly. Fitting the lattice takes long, and only happens in the cool.
    cooling = np.log([top, min(top, _COOL * lattice.weights.mean()), cold])
    temperatures = np.exp(
        np.interp(np.arange(1, sweeps + 1), [0, min(sweeps / 2, _HOT_SWEEPS), sweeps], cooling)
    )
    best, costs, state = x.copy(), np.zeros(2), np.array([seed])
    at_once = max(1, _ROWS_BETWEEN_CHECKS // len(lattice.asked))
    for first in range(0, sweeps, at_once):
        if run.remaining:
            cool(lattice, x, best, temperatures[first : first + at_once], costs, state)
    return best.astype(np.int64)


def _rows_by_item(net: Net) -> tuple[Ints, Ints]:
    """As `Lattice.starts` and `Lattice.asked`."""
    size, rows = len(net), np.arange(len(net))
    keys = distinct((net.rows.T * size + rows).ravel())
    keys = np.append(keys, net.num_items * size + rows)
    return np.searchsorted(keys, size * np.arange(net.num_items + 2)), keys % size

"""The `anneal` engine, and the incumbents that the exact engines start from."""

from contextlib import suppress

import numpy as np

from lloc_opt.engines.anneal.chains import Chains
from lloc_opt.engines.anneal.population import SWEEPS_PER_EFFORT, evolve
from lloc_opt.engines.base import Engine
from lloc_opt.problem.arrays import Positions
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.limits import MEMORY_BUDGET_BYTES
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run, Stopped

_EFFORTS = (3, 9, 27, 81, 243)
# Rows times sweeps. A round this small is worth trying even after two that gained next to nothing.
_CHEAP_ROUND = 30_000_000
_GAIN_THAT_PAYS = 0.001
_SHARE_FOR_THE_BOUND = 0.3
_POLISH_SWEEPS = 24
_MOST_POLISH_ROUNDS = 12
_BYTES_PER_ROW = 150


class Anneal(Engine):
    """A heuristic for any size. It works in ever longer rounds, and ends when they stop paying."""

    name = "anneal"

    def refusal(self, net: Net) -> str | None:
        most = MEMORY_BUDGET_BYTES // _BYTES_PER_ROW
        return f"it has memory for at most {most:,} distinct comparisons" if len(net) > most else None

    def solve(self, best: Incumbent, run: Run) -> None:
        # Not at the top: the exact engines import this module, and small problems should start quickly.
        from lloc_opt.engines.bounds.cycle_packing import raise_lower_bound

        history = [best.violated]
        anneal(best, run)
        bounding = run.share(_SHARE_FOR_THE_BOUND * run.remaining)
        with suppress(Stopped):
            raise_lower_bound(best, bounding)
        cut_short = not bounding.remaining
        for effort in _EFFORTS:
            history.append(best.violated)
            paying = history[-3:][0] - best.violated > _GAIN_THAT_PAYS * best.violated
            cheap = effort * SWEEPS_PER_EFFORT * len(best.net) <= _CHEAP_ROUND
            if effort > best.net.num_items**2 or not (paying or cheap):
                break
            anneal(best, run, effort)
        if cut_short:
            raise Stopped


def anneal(best: Incumbent, run: Run, effort: float = 1.0) -> None:
    """Improve the incumbent, with work in proportion to `effort` and to the size of the problem."""
    if not best.proved:
        run.check()
        evolve(best, run, effort)


def polish(best: Incumbent, positions: Positions, run: Run) -> None:
    """Descend from these positions, which may have ties, and offer the result."""
    best.offer(positions)
    if best.proved:
        return
    run.check()
    chains, rng = Chains(best.net, best.lower_bound, run), np.random.default_rng(run.seed)
    sample = chains.given(positions, rng)
    for seed in rng.integers(2**62, size=_MOST_POLISH_ROUNDS).tolist():
        before, sample = sample.cost, chains.reheated(_POLISH_SWEEPS, seed, sample, heat=0.5, reach=1)
        if before - sample.cost <= _GAIN_THAT_PAYS * before:
            break
    best.offer(sample.x)
    if not best.proved:
        run.check()

"""The `anneal` engine."""

from collections.abc import Iterator

from lloc_opt.engines.anneal.annealing import Annealing, anneal, polish
from lloc_opt.engines.base import Engine
from lloc_opt.engines.bounds.cycle_packing import CyclePacking
from lloc_opt.engines.plan import selection
from lloc_opt.engines.scheduler import take_turns
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.limits import MAX_QUESTIONS
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

__all__ = ["Anneal", "anneal", "polish"]


class Anneal(Engine):
    """A heuristic for any size. It works in ever longer rounds, and ends when they stop paying."""

    name = Annealing.engine

    def refusal(self, net: Net) -> str | None:
        fits = len(net) <= MAX_QUESTIONS
        return None if fits else f"it has memory for at most {MAX_QUESTIONS:,} distinct comparisons"

    def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
        return take_turns(selection(best, run, [Annealing, CyclePacking]), best, run)

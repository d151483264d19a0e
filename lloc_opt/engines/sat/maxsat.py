"""The `maxsat` engine."""

from collections.abc import Iterator

from lloc_opt.engines.anneal.annealing import Annealing
from lloc_opt.engines.base import Engine
from lloc_opt.engines.plan import selection
from lloc_opt.engines.sat.cores import CoreSearch, maxsat_refusal
from lloc_opt.engines.scheduler import take_turns
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run


class MaxSat(Engine):
    """MaxSAT over the orders of pairs, with lazy Farkas clauses for the gaps.

    Exact, for triplets and quadruples in any order. Its work grows with the violations more than the items.
    """

    name = CoreSearch.engine

    def refusal(self, net: Net) -> str | None:
        return maxsat_refusal(net)

    def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
        return take_turns(selection(best, run, [Annealing, CoreSearch]), best, run)

"""The `auto` engine: every method that applies, each with the share of work that it earns."""

from collections.abc import Iterator

from lloc_opt.engines.anneal.annealing import Annealing
from lloc_opt.engines.anneal.engine import Anneal
from lloc_opt.engines.base import Engine
from lloc_opt.engines.blocks import block_by_block, blocks_of
from lloc_opt.engines.plan import PLAN, selection
from lloc_opt.engines.scheduler import take_turns
from lloc_opt.engines.search.engine import Search
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

# One kind of annealing is enough.
_METHODS = {row.method for row in PLAN} - {Annealing}


class Auto(Engine):
    name = "auto"

    def refusal(self, net: Net) -> str | None:
        return Anneal().refusal(net)

    def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
        best.engine = Search.name
        if best.net.ordered and len(blocks := blocks_of(best.net)) > 1:
            return block_by_block(self, best, blocks, run)
        return take_turns(selection(best, run, _METHODS), best, run)

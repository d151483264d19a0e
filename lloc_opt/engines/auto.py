"""The `auto` engine: the fastest route to a proof, or else the best answer with a bound."""

from contextlib import suppress

from lloc_opt.engines.anneal.engine import Anneal, anneal
from lloc_opt.engines.base import Engine
from lloc_opt.engines.registry import get_engine
from lloc_opt.engines.sat.shortcuts import is_complete
from lloc_opt.engines.search.engine import Search
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run, Stopped

# Where maxsat overtakes search, as (fewest items, most rows per item), given few violated rows.
_SPARSE_TRIPLETS = 22, 35
_SPARSE_QUADRUPLES = 13, 20
_FEW_VIOLATED_ROWS = 20

# Beyond the reach of search, a perfect fit is worth looking for only this close to one.
_MOST_VIOLATED_SHARE_FOR_CHECK = 0.01


class Auto(Engine):
    name = "auto"

    def refusal(self, net: Net) -> str | None:
        return Anneal().refusal(net)

    def solve(self, best: Incumbent, run: Run) -> None:
        if Search().refusal(best.net):
            _beyond_search(best, run)
            return
        if _is_sparse(best.net):
            best.engine = Anneal.name
            anneal(best, run, effort=3)
            if _num_violated(best) <= _FEW_VIOLATED_ROWS:
                _hand_to(get_engine("maxsat"), best, run)
        _hand_to(Search(), best, run)


def _beyond_search(best: Incumbent, run: Run) -> None:
    best.engine = Anneal.name
    anneal(best, run)
    nearly_fits = _num_violated(best) <= _MOST_VIOLATED_SHARE_FOR_CHECK * len(best.net)
    if not best.proved and (nearly_fits or is_complete(best.net)):
        _decide_perfect_fit(best, run)
    _hand_to(Anneal(), best, run)
    if _num_violated(best) <= _FEW_VIOLATED_ROWS:
        _hand_to(get_engine("maxsat"), best, run)


def _decide_perfect_fit(best: Incumbent, run: Run) -> None:
    # Not at the top: PySAT is slow to load.
    from lloc_opt.engines.sat.deciding import decide
    from lloc_opt.engines.sat.formula import TooLarge

    with suppress(TooLarge, Stopped):
        positions, conflict = decide(best, run.share(run.remaining / 4))
        if positions is None:
            best.raise_bound(best.net.weights[conflict].min())
        else:
            best.offer(positions)


def _hand_to(engine: Engine, best: Incumbent, run: Run) -> None:
    if not best.proved and engine.refusal(best.net) is None:
        best.engine = engine.name
        engine.solve(best, run)


def _is_sparse(net: Net) -> bool:
    fewest_items, most_rows_per_item = _SPARSE_TRIPLETS if net.is_triplets else _SPARSE_QUADRUPLES
    return (
        not net.ordered and net.num_items >= fewest_items and len(net) <= most_rows_per_item * net.num_items
    )


def _num_violated(best: Incumbent) -> int:
    return int(violated_rows(best.net.rows, best.positions).sum())

"""The `auto` engine: every method that suits the problem, each with the share of work that it earns."""

from collections.abc import Iterator
from contextlib import suppress

from lloc_opt.engines.anneal.engine import Anneal, Annealing
from lloc_opt.engines.base import Engine
from lloc_opt.engines.blocks import block_by_block, blocks_of
from lloc_opt.engines.bounds.cycle_packing import CyclePacking
from lloc_opt.engines.methods import Method, take_turns
from lloc_opt.engines.sat.maxsat import FIRST_EFFORT, MaxSat, Refutations, bound_by_conflict
from lloc_opt.engines.sat.shortcuts import is_complete
from lloc_opt.engines.search.engine import Search, annealing_beside_search, exact_methods
from lloc_opt.engines.search.sources import listing_refusal
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run, Stopped

# Where maxsat starts ahead of search, as (fewest items, most rows per item), given few violated rows.
_SPARSE_TRIPLETS = 22, 35
_SPARSE_QUADRUPLES = 13, 20
_FEW_VIOLATED_ROWS, _MANY_VIOLATED_ROWS = 20, 50
_ITEMS_FOR_ANY_DENSITY = 41

# The work of whichever starts ahead, before the other gets a turn.
_HEAD_START = 300_000_000

# Beyond the reach of listing, a perfect fit is worth looking for only this close to one.
_MOST_VIOLATED_SHARE_FOR_CHECK = 0.01


class Auto(Engine):
    name = "auto"

    def refusal(self, net: Net) -> str | None:
        return Anneal().refusal(net)

    def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
        net = best.net
        best.engine = Search.name
        if net.ordered and len(blocks := blocks_of(net)) > 1:
            yield from block_by_block(self, best, blocks, run)
            return
        is_large, is_sparse = bool(listing_refusal(net)), _is_sparse(net)
        is_for_maxsat = is_sparse and not is_large
        annealing = (
            Annealing(best, run, FIRST_EFFORT) if is_for_maxsat else annealing_beside_search(best, run)
        )
        methods: list[Method] = [annealing, *exact_methods(best, run)]
        if is_large or is_sparse:
            annealing.advance()
            best.engine = Anneal.name
        if is_large:
            _decide_perfect_fit(best, run)
            methods.insert(1, CyclePacking(best, run))
        if not MaxSat().refusal(net):
            cores = Refutations(best, run)
            violated = _num_violated(best) if is_large or is_sparse else _MANY_VIOLATED_ROWS
            if violated <= _FEW_VIOLATED_ROWS:
                for behind in methods[1:]:
                    behind.entry_work += _HEAD_START
                methods.insert(1, cores)
            else:
                # Each further row that a core has to account for makes the last calls dearer.
                cores.entry_work = _HEAD_START * 1.1 ** min(violated - _FEW_VIOLATED_ROWS, 1000)
                methods.append(cores)
        yield from take_turns(methods, best, run)


def _decide_perfect_fit(best: Incumbent, run: Run) -> None:
    nearly_fits = _num_violated(best) <= _MOST_VIOLATED_SHARE_FOR_CHECK * len(best.net)
    if best.proved or not (nearly_fits or is_complete(best.net)):
        return
    # Not at the top: PySAT is slow to load.
    from lloc_opt.engines.sat.deciding import decide
    from lloc_opt.engines.sat.formula import TooLarge

    with suppress(TooLarge, Stopped):
        positions, conflict = decide(best, run.share(run.remaining / 4))
        if conflict is not None:
            bound_by_conflict(best, conflict, run)
        else:
            best.offer(positions)


def _is_sparse(net: Net) -> bool:
    fewest_items, most_rows_per_item = _SPARSE_TRIPLETS if net.is_triplets else _SPARSE_QUADRUPLES
    is_thin = len(net) <= most_rows_per_item * net.num_items or net.num_items >= _ITEMS_FOR_ANY_DENSITY
    return not net.ordered and net.num_items >= fewest_items and is_thin


def _num_violated(best: Incumbent) -> int:
    return int(violated_rows(best.net.rows, best.positions).sum())

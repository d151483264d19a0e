"""The table of methods. The engines `auto`, `search`, `maxsat` and `anneal` are selections from it.

A start is in units of work, and is worked out again whenever the incumbent improves. Only differences between
starts matter: of the methods that can prove a bound, the earliest begins at once.
"""

from collections.abc import Collection

from lloc_opt.engines.anneal.annealing import Annealing, AnnealingBesideListing
from lloc_opt.engines.bounds.cycle_packing import CyclePacking
from lloc_opt.engines.sat.cores import CoreSearch, maxsat_refusal
from lloc_opt.engines.sat.perfect_fit import PerfectFit
from lloc_opt.engines.scheduler import Method, Row, methods_of
from lloc_opt.engines.search.all_orders.method import TreeOverAllOrders
from lloc_opt.engines.search.limits import is_listable, is_sparse, lists_before_annealing
from lloc_opt.engines.search.order_by_order import OrderByOrder
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

# Most small problems are proved within this much work, and so never pay for setting up a second method.
_SMALL_SOLVE = 150_000_000

# MaxSAT beats the listing on sparse data that violates at most so many rows.
_FEW_VIOLATED_ROWS = 20


def always(net: Net) -> bool:
    return True


def is_beyond_listing(net: Net) -> bool:
    return not is_listable(net)


def fits_maxsat(net: Net) -> bool:
    return not maxsat_refusal(net)


def at_once(best: Incumbent) -> float:
    return 0


def before_all(best: Incumbent) -> float:
    return -2 * _SMALL_SOLVE


def after_a_small_solve(best: Incumbent) -> float:
    return _SMALL_SOLVE


def at_once_unless_listed(best: Incumbent) -> float:
    return 4 * _SMALL_SOLVE if is_listable(best.net) else 0


def at_once_unless_small(best: Incumbent) -> float:
    """On a few items, the first step of the listing often leaves nothing to anneal for."""
    return int(lists_before_annealing(best.net))


def by_violated_rows(best: Incumbent) -> float:
    """Each further row that the cores have to account for makes the last calls of the SAT solver dearer."""
    if is_listable(best.net) and not is_sparse(best.net):
        return 35 * _SMALL_SOLVE
    excess = best.num_violated_rows - _FEW_VIOLATED_ROWS
    return before_all(best) if excess <= 0 else 2 * _SMALL_SOLVE * 1.1 ** min(excess, 1000)


# Of two methods that are due together, the upper goes first.
PLAN = (
    # The method, when it applies, and when it starts.
    Row(Annealing, always, at_once),
    Row(AnnealingBesideListing, always, at_once_unless_small),
    Row(PerfectFit, is_beyond_listing, before_all),
    Row(CoreSearch, fits_maxsat, by_violated_rows),
    Row(CyclePacking, always, at_once_unless_listed),
    Row(OrderByOrder, is_listable, at_once),
    Row(TreeOverAllOrders, TreeOverAllOrders.takes, after_a_small_solve),
)


def selection(best: Incumbent, run: Run, kinds: Collection[type[Method]]) -> list[Method]:
    """Those of these kinds that apply."""
    return methods_of([row for row in PLAN if row.method in kinds], best, run)

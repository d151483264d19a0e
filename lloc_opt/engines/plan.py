"""The table of methods. The engines `auto`, `search`, `maxsat` and `anneal` are selections from it.

A start is in units of work, and is worked out again whenever the incumbent improves. Only differences between
starts matter: of the methods that can prove a bound, the earliest begins at once.
"""

from collections.abc import Collection

from lloc_opt.engines.anneal.annealing import Annealing, first_effort
from lloc_opt.engines.bounds.cycle_packing import CyclePacking
from lloc_opt.engines.sat.cores import CoreSearch, maxsat_refusal
from lloc_opt.engines.sat.perfect_fit import PerfectFit
from lloc_opt.engines.scheduler import Method, Row, methods_of
from lloc_opt.engines.search.all_orders.method import TreeOverAllOrders
from lloc_opt.engines.search.limits import is_listable, lists_before_annealing
from lloc_opt.engines.search.order_by_order import OrderByOrder
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

# Most small problems are proved within this much work, and so never pay for setting up a second method.
_SMALL_SOLVE = 150_000_000

# Where MaxSAT beats the listing, given few violated rows, as (fewest items, most rows for each item).
_SPARSE_TRIPLETS, _SPARSE_QUADRUPLES = (22, 35), (13, 20)
# From here on the listing may stall even on clean data.
_ITEMS_FOR_ANY_DENSITY = 41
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
    return 2 * _SMALL_SOLVE if is_listable(best.net) else 0


def at_once_unless_small(best: Incumbent) -> float:
    """On a few items, the first step of the listing often leaves nothing to anneal for."""
    return int(lists_before_annealing(best.net))


def by_violated_rows(best: Incumbent) -> float:
    """Each further row that the cores have to account for makes the last calls of the SAT solver dearer."""
    net = best.net
    fewest_items, most_rows_per_item = _SPARSE_TRIPLETS if net.is_triplets else _SPARSE_QUADRUPLES
    is_thin = len(net) <= most_rows_per_item * net.num_items or net.num_items >= _ITEMS_FOR_ANY_DENSITY
    if is_listable(net) and (net.ordered or net.num_items < fewest_items or not is_thin):
        return 35 * _SMALL_SOLVE
    excess = best.num_violated_rows - _FEW_VIOLATED_ROWS
    return before_all(best) if excess <= 0 else 2 * _SMALL_SOLVE * 1.1 ** min(excess, 1000)


# Of two methods that are due together, the upper goes first.
PLAN = (
    # The method, when it applies, and when it starts.
    Row(Annealing, always, at_once_unless_small),
    Row(PerfectFit, is_beyond_listing, before_all),
    Row(CoreSearch, fits_maxsat, by_violated_rows),
    Row(CyclePacking, always, at_once_unless_listed),
    Row(OrderByOrder, is_listable, at_once),
    Row(TreeOverAllOrders, TreeOverAllOrders.takes, after_a_small_solve),
)


def selection(best: Incumbent, run: Run, kinds: Collection[type[Method]] | None = None) -> list[Method]:
    """Those of these kinds, or of all, that apply."""
    methods = methods_of([row for row in PLAN if kinds is None or row.method in kinds], best, run)
    if isinstance(methods[0], Annealing):
        methods[0].effort = first_effort(best.net, kinds is None or OrderByOrder in kinds)
    return methods

"""The sizes that the listing of orders takes, and those that it is good or bad at."""

from lloc_opt.problem.net import Net

MAX_FREE_ITEMS = 62
MAX_ORDERED_ITEMS, MAX_ORDERED_ROWS = 500, 60_000
MAX_QUADRUPLE_ITEMS, MAX_QUADRUPLES = 30, 10_000

# Guesses from the listing spare annealing. On more items it lists too few orders, and too late.
_MOST_ITEMS_FOR_GUESSING = 18
# Listing before any annealing saves a tenth on few items. On more, sparse data lists far too many orders.
_MOST_ITEMS_TO_LIST_FIRST = 11

# Where the listing slows down for lack of rows, as (fewest items, most rows for each item).
_SPARSE_TRIPLETS, _SPARSE_QUADRUPLES = (22, 35), (13, 20)
# From here on it may stall even on dense data.
_ITEMS_FOR_ANY_DENSITY = 41


def is_listable(net: Net) -> bool:
    if net.ordered:
        return net.num_items <= MAX_ORDERED_ITEMS and len(net) <= MAX_ORDERED_ROWS
    if net.is_triplets:
        return net.num_items <= MAX_FREE_ITEMS
    return net.num_items <= MAX_QUADRUPLE_ITEMS and len(net) <= MAX_QUADRUPLES


def listing_refusal(net: Net) -> str | None:
    if is_listable(net):
        return None
    if net.ordered:
        return f"it takes at most {MAX_ORDERED_ITEMS} items and {MAX_ORDERED_ROWS:,} questions"
    if net.is_triplets:
        return f"it takes at most {MAX_FREE_ITEMS} items in free order"
    limit = f"{MAX_QUADRUPLE_ITEMS} items and {MAX_QUADRUPLES:,} distinct quadruples"
    return f"it takes at most {limit} in free order"


def is_sparse(net: Net) -> bool:
    fewest_items, most_rows_per_item = _SPARSE_TRIPLETS if net.is_triplets else _SPARSE_QUADRUPLES
    is_thin = len(net) <= most_rows_per_item * net.num_items or net.num_items >= _ITEMS_FOR_ANY_DENSITY
    return not net.ordered and net.num_items >= fewest_items and is_thin


def listing_finds_placements(net: Net) -> bool:
    """Whether one short chain of annealing is start enough, as the listing soon finds what it has missed."""
    return net.num_items <= _MOST_ITEMS_FOR_GUESSING and net.is_triplets


def lists_before_annealing(net: Net) -> bool:
    """Whether to look for orders that fit very well even before that chain."""
    return net.num_items <= _MOST_ITEMS_TO_LIST_FIRST and net.is_triplets and not net.ordered

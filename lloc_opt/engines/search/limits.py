"""The sizes that the listing of orders takes, and those at which it does the work of a heuristic."""

import math

from lloc_opt.problem.net import Net

MAX_FREE_ITEMS = 62
MAX_ORDERED_ITEMS, MAX_ORDERED_ROWS = 500, 60_000
MAX_QUADRUPLE_ITEMS, MAX_QUADRUPLES = 30, 10_000
_MOST_ITEMS_FOR_GUESSING, _MOST_ITEMS_TO_LIST_FIRST = 18, 11
_ROWS_PER_TRIPLE_TO_LIST_FIRST = 0.8


def listing_refusal(net: Net) -> str | None:
    if net.ordered:
        fits = net.num_items <= MAX_ORDERED_ITEMS and len(net) <= MAX_ORDERED_ROWS
        limit = f"{MAX_ORDERED_ITEMS} items and {MAX_ORDERED_ROWS:,} questions"
    elif net.is_triplets:
        fits, limit = net.num_items <= MAX_FREE_ITEMS, f"{MAX_FREE_ITEMS} items in free order"
    else:
        fits = net.num_items <= MAX_QUADRUPLE_ITEMS and len(net) <= MAX_QUADRUPLES
        limit = f"{MAX_QUADRUPLE_ITEMS} items and {MAX_QUADRUPLES:,} distinct quadruples in free order"
    return None if fits else f"it takes at most {limit}"


def listing_finds_placements(net: Net) -> bool:
    """Whether one short chain of annealing is start enough, as the listing soon finds what it has missed."""
    return net.num_items <= _MOST_ITEMS_FOR_GUESSING and net.is_triplets


def lists_before_annealing(net: Net) -> bool:
    """Whether to look for orders that fit very well even before that chain. Dense data has few of them."""
    is_dense = len(net) >= _ROWS_PER_TRIPLE_TO_LIST_FIRST * math.comb(net.num_items, 3)
    return net.num_items <= _MOST_ITEMS_TO_LIST_FIRST and is_dense and net.is_triplets and not net.ordered

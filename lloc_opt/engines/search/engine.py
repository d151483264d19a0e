"""The `search` engine."""

import math
from dataclasses import dataclass

import numpy as np

from lloc_opt.engines.anneal.engine import Anneal
from lloc_opt.engines.base import Engine
from lloc_opt.engines.search.candidates import Candidates
from lloc_opt.engines.search.listing import Listing
from lloc_opt.engines.search.order_bound import TooManySets
from lloc_opt.engines.search.quadruples.search import quadruples_refusal, search_quadruples
from lloc_opt.engines.search.side_work import SideWork
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

MAX_FREE_ITEMS = 62
MAX_ORDERED_ITEMS = 500
MAX_ORDERED_ROWS = 60_000

_MAX_WAITING_ORDERS = 200_000


@dataclass(frozen=True)
class Search(Engine):
    """Exact. Its work grows with the items and the noise, and hardly with the number of comparisons.

    With `warm_start` off it uses no heuristic, which is slower and tests the bounds harder.
    """

    warm_start: bool = True

    name = "search"

    def refusal(self, net: Net) -> str | None:
        if net.ordered:
            fits = net.num_items <= MAX_ORDERED_ITEMS and len(net) <= MAX_ORDERED_ROWS
            return (
                None
                if fits
                else f"it takes at most {MAX_ORDERED_ITEMS} items and {MAX_ORDERED_ROWS:,} questions"
            )
        if not net.is_triplets:
            return quadruples_refusal(net)
        fits = net.num_items <= MAX_FREE_ITEMS
        return None if fits else f"it takes at most {MAX_FREE_ITEMS} items in free order"

    def solve(self, best: Incumbent, run: Run) -> None:
        if not best.violated:
            return
        if not best.net.ordered and not best.net.is_triplets:
            search_quadruples(best, run, self.warm_start)
            return
        side_work = SideWork(best, run, self.warm_start)
        side_work.keep_pace(0)
        candidates = Candidates(best, run, side_work.keep_pace)
        if best.net.ordered:
            _search_known_order(best, candidates)
        elif best.violated:
            try:
                _search_all_orders(best, Listing(best, run, side_work.keep_pace), candidates)
            except TooManySets:
                best.notes.append(
                    "The search for a proof was given up: it would have needed too much memory."
                )
                side_work.relax(math.inf)
                Anneal().solve(best, run)


def _search_known_order(best: Incumbent, candidates: Candidates) -> None:
    candidates.add(0, np.arange(best.net.num_items))
    while candidates and best.violated:
        try:
            candidates.advance()
        finally:
            best.raise_bound(candidates.least_bound)


def _search_all_orders(best: Incumbent, listing: Listing, candidates: Candidates) -> None:
    """Work on whatever holds the bound down: the orders not yet listed, or the best of those listed."""
    # A certificate needs every order closed by its own tree, even where another bound rules it out.
    while (candidates or listing.threshold < best.violated) and (best.proof is not None or not best.proved):
        try:
            if listing.threshold <= candidates.least_bound and listing.threshold < best.violated:
                _list_round(listing, candidates)
            else:
                candidates.advance()
        finally:
            best.raise_bound(min(listing.threshold, candidates.least_bound))
    best.raise_bound(min(listing.threshold, candidates.least_bound))


def _list_round(listing: Listing, candidates: Candidates) -> None:
    for batch in listing.next_round():
        for bound, order in batch:
            candidates.add(bound, order)
        while len(candidates) > _MAX_WAITING_ORDERS:
            candidates.advance()

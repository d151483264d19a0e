"""The engine behind a certificate."""

from collections.abc import Iterator
from contextlib import suppress

from lloc_opt.certificate.orders import MAX_FREE_ITEMS
from lloc_opt.engines.anneal.engine import Annealing
from lloc_opt.engines.base import Engine
from lloc_opt.engines.methods import take_turns
from lloc_opt.engines.registry import require_accepted
from lloc_opt.engines.search.engine import Search
from lloc_opt.engines.search.order_by_order import OrderByOrder
from lloc_opt.engines.search.sources import listing_refusal
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.problem.proofs import SearchProof
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run, Stopped


class Proving(Engine):
    """Lets an engine find its answer, and has `search` prove it."""

    name = "search"

    def __init__(self, engine: Engine) -> None:
        if engine.margin is not None:
            raise InputError("there are no certificates with a margin")
        self._first = None if engine.name in ("auto", "search") else engine
        self._warm_start = not isinstance(engine, Search) or engine.warm_start

    def require_provable(self, net: Net) -> None:
        if not net.ordered and not net.is_triplets:
            raise InputError(
                "quadruples have certificates only in a known order: give the order, or ask for none"
            )
        if not net.ordered and net.num_items > MAX_FREE_ITEMS:
            raise InputError(
                f"certificates in free order reach {MAX_FREE_ITEMS} connected items, not {net.num_items:,}: "
                "give the order, or ask for none; check certifies at any size that nothing is violated"
            )
        if reason := listing_refusal(net):
            raise InputError(
                f"certificates come from engine search, which cannot take this instance: {reason}"
            )
        if self._first:
            require_accepted(self._first, net)

    def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
        if self._first:
            with suppress(Stopped):
                yield from self._first.steps(best, run.share(run.remaining / 2))
            best.engine = self._first.name if best.proved else None
        best.proof = SearchProof()
        listing = OrderByOrder(best, run)
        heuristic = [Annealing(best, run)] if self._warm_start else []
        try:
            yield from take_turns([*heuristic, listing], best, run)
            # A bound from elsewhere may have met the incumbent first. The certificate cannot use it.
            while best.cutoff > 0 and not listing.finished:
                run.check()
                listing.advance()
                yield
        finally:
            best.proof = best.proof if best.proof.complete else None

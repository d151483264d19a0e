"""The engine behind a certificate."""

from contextlib import suppress

from lloc_opt.certificate.orders import MAX_FREE_ITEMS
from lloc_opt.engines.base import Engine
from lloc_opt.engines.registry import get_engine, require_accepted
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
        self._search = engine if engine.name == "search" else get_engine("search")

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
        if reason := self._search.refusal(net):
            raise InputError(
                f"certificates come from engine search, which cannot take this instance: {reason}"
            )
        if self._first:
            require_accepted(self._first, net)

    def solve(self, best: Incumbent, run: Run) -> None:
        """`best.proof` is left None unless the search ran to its end."""
        proof = SearchProof()
        if self._first is None:
            proving = best
        else:
            with suppress(Stopped):
                self._first.solve(best, run.share(run.remaining / 2))
            if best.proved:
                best.engine = best.engine or self._first.name
            # A bound of another engine must not end the search, nor pass for its result.
            proving = Incumbent(best.net)
            proving.offer(best.positions)
        proving.proof = proof
        try:
            self._search.solve(proving, run)
        finally:
            proving.proof = None
            best.offer(proving.positions)
            best.raise_bound(proving.lower_bound)
        if proving.proved:
            best.proof = proof

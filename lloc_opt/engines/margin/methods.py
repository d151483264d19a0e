"""The methods that take turns under a margin."""

from collections.abc import Iterator
from contextlib import suppress

from lloc_opt.engines.anneal.annealing import Annealing
from lloc_opt.engines.margin.orders import OrdersWithMargin
from lloc_opt.engines.scheduler import Method
from lloc_opt.engines.search.limits import listing_refusal
from lloc_opt.geometry.widening import widened
from lloc_opt.models.margin import without_margin
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.proofs import Proof
from lloc_opt.runtime.run import Run, Stopped

# Past this size, the question without a margin gives a better start, and a bound sooner.
_MOST_ITEMS_FOR_A_COLD_START = 20
_SHARE_WITHOUT_MARGIN, _SHARE_FOR_WIDENING = 1 / 3, 1 / 10


def methods_under_a_margin(best: Incumbent, run: Run) -> tuple[list[Method], list[Method]]:
    """Those that give a start, and those that prove the optimum."""
    first: list[Method] = [WithoutMargin(best, run)] * (best.net.num_items > _MOST_ITEMS_FOR_A_COLD_START)
    return [*first, Annealing(best, run)], [] if listing_refusal(best.net) else [OrdersWithMargin(best, run)]


class WithoutMargin(Method):
    """A margin only adds to what a placement violates, so a bound without it holds with it.

    It reports no work, and so keeps the turn until it ends.
    """

    def steps(self) -> Iterator[None]:
        from lloc_opt.engines.auto import Auto

        best, run = self.best, self.run
        plain = Incumbent(without_margin(best.net), best.proof and Proof(spool=best.proof.spool))
        try:
            with suppress(Stopped):
                if not plain.proved:
                    yield from Auto().steps(plain, run.share(_SHARE_WITHOUT_MARGIN * run.remaining))
        finally:
            best.raise_bound(plain.net.forced + plain.lower_bound)
            if proof := plain.proof:
                best.raise_bound(plain.net.forced + proof.bound, lambda items, _: proof.lines(items))
            best.offer(plain.positions)
        rows = best.net.rows[~violated_rows(best.net.rows, plain.positions)]
        with suppress(Stopped):
            best.offer(widened(rows, plain.positions, run.share(_SHARE_FOR_WIDENING * run.remaining)))

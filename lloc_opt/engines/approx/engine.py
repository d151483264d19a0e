"""The `approx` engine."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from numbers import Integral

from lloc_opt.engines.anneal.engine import Anneal, polish
from lloc_opt.engines.approx.pivots import Trial, try_pivots
from lloc_opt.engines.approx.steps import spread
from lloc_opt.engines.base import Engine
from lloc_opt.engines.bounds.cycle_packing import CyclePacking
from lloc_opt.engines.scheduler import take_turns
from lloc_opt.engines.search.engine import Search
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net
from lloc_opt.problem.weights import Weight
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run

MAX_BUCKETS = 64

_FEWEST_DEFAULT_BUCKETS, _MOST_DEFAULT_BUCKETS = 6, 12
_SHARE_FOR_PIVOTS = 0.7


@dataclass(frozen=True)
class BucketPlacement:
    """The paper's own output: whole buckets on one point. `violated` counts their ties as violations."""

    positions: dict[Hashable, int] = field(repr=False)
    violated: Weight
    pivot: Hashable
    buckets: int
    complete: bool


@dataclass(frozen=True)
class Approx(Engine):
    """Order the items as seen from each pivot, cut the order into buckets, and place those exactly.

    `solver` places the buckets. With `polish`, their items are then spread out and moved one by one.
    """

    buckets: int | None = None
    polish: bool = True
    solver: Engine = field(default_factory=Search)

    name = "approx"
    starts_from_a_guess = False

    def __post_init__(self) -> None:
        buckets = self.buckets
        if buckets is not None and not (isinstance(buckets, Integral) and 2 <= buckets <= MAX_BUCKETS):
            raise InputError(f"buckets must be a whole number from 2 to {MAX_BUCKETS}, not {buckets!r}")
        if not isinstance(self.solver, Engine):
            raise InputError(f"the solver must be an engine object, such as Search(), not {self.solver!r}")

    def refusal(self, net: Net) -> str | None:
        return Anneal().refusal(net) if net.is_triplets else "it takes triplets only"

    def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
        if best.proved:
            return
        trial = self._try(best.net, run.share(_SHARE_FOR_PIVOTS * run.remaining))
        found = trial.best
        best.offer(found.positions)
        best.raise_bound(trial.lower_bound)
        best.notes.append(
            f"With {found.retracted.num_items} buckets, each on one point, the best of {trial.pivots:,} "
            f"pivots violates {found.violated / best.net.weights.sum():.2%} of the net weight, ties included."
        )
        if self.polish:
            polish(best, spread(found.order, found.bucket_positions), run)
        yield from take_turns([CyclePacking(best, run)], best, run)
        # Time has cut the pivots short, so what polishing and the bound have left of it goes back to them.
        while not trial.complete and not best.proved:
            yield
            run.check()
            trial = self._try(best.net, run)
            best.offer(trial.best.positions)

    def place_buckets(
        self, instance: Instance, time_limit: float | None = 60, seed: int = 0, threads: int | None = None
    ) -> BucketPlacement:
        """The algorithm as published, with nothing spread or polished. Ctrl-C returns the best so far."""
        with Run(time_limit, seed, threads=threads) as run:
            if not isinstance(instance, Instance):
                raise InputError("place_buckets takes an Instance; make one with Instance.from_rows or read")
            net = Net.from_rows(instance.num_items, instance.rows, instance.weights)
            if reason := self.refusal(net):
                raise InputError(f"engine approx cannot take this instance: {reason}")
            trial = self._try(net, run)
            positions = trial.best.positions
            return BucketPlacement(
                positions=dict(zip(instance.labels, positions.tolist(), strict=True)),
                violated=instance.weigh(violated_rows(instance.rows, positions)),
                pivot=instance.labels[trial.best.pivot],
                buckets=trial.best.retracted.num_items,
                complete=trial.complete,
            )

    def _try(self, net: Net, run: Run) -> Trial:
        return try_pivots(net, min(self.buckets or _default_buckets(net), net.num_items), self.solver, run)


def _default_buckets(net: Net) -> int:
    """More buckets lose less to ties, but only as many pay as the tournaments can tell apart."""
    arcs_per_item = len(net) / net.num_items**2
    return min(_FEWEST_DEFAULT_BUCKETS + int(2 * arcs_per_item), _MOST_DEFAULT_BUCKETS)

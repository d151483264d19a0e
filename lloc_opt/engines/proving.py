"""The engine behind a certificate."""

from collections.abc import Iterator
from contextlib import suppress

from lloc_opt.engines.base import Engine, Wrapper
from lloc_opt.engines.registry import get_engine
from lloc_opt.models.margin import without_margin
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.proofs import Proof
from lloc_opt.runtime.run import Run, Stopped

_ENGINES_THAT_RECORD = "auto", "search", "maxsat"


class Proving(Wrapper):
    """Has an engine record its proof. One that cannot gets half of the time, and `auto` the rest."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._records = engine.name in _ENGINES_THAT_RECORD or engine.margin is not None

    def resume(self, best: Incumbent) -> None:
        if self._records:
            _start_proof(best)
        self._engine.resume(best)

    def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
        prover, finder = self._engine, None
        if not self._records:
            with suppress(Stopped):
                yield from self._engine.steps(best, run.share(run.remaining / 2))
            prover, finder = get_engine("auto"), self.name if best.proved else None
        if not best.proof:
            _start_proof(best)
        try:
            if not best.proved:
                yield from prover.steps(best, run)
        finally:
            best.engine = finder or best.engine


def _start_proof(best: Incumbent) -> None:
    best.proof = Proof(without_margin(best.net).forced if best.net.margin else 0)
    best.raise_bound(best.proof.bound)

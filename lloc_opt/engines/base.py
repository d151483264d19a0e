"""What every engine provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from typing import ClassVar

from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run


class Engine(ABC):
    """An engine object holds options only, so one can serve many calls and threads."""

    name: ClassVar[str]

    # Set where the engine is to answer another question. The `Net` that it gets then has this margin.
    margin: float | Fraction | None = None

    # Off where the engine's own placement is the point.
    starts_from_a_guess: ClassVar[bool] = True

    def refusal(self, net: Net) -> str | None:
        """Why this engine cannot take the problem (its kind, or the memory it would need), or None."""
        return None

    def resume(self, best: Incumbent) -> None:  # noqa: B027
        """Take up what an earlier run has left, even if no time is left for any step."""

    @abstractmethod
    def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
        """Offer placements to `best` and raise its bound.

        The engine yields where it wants more time, and returns when `best` is proved or nothing is left to
        try. `Stopped` from `run.check()` may end it at any point.
        """

    def solve(self, best: Incumbent, run: Run) -> None:
        for _ in self.steps(best, run):
            pass


class Wrapper(Engine):
    """Runs another engine in a way of its own, under that engine's name and limits."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self.margin = engine, engine.margin

    @property
    def name(self) -> str:  # type: ignore[override]
        return self._engine.name

    def refusal(self, net: Net) -> str | None:
        return self._engine.refusal(net)

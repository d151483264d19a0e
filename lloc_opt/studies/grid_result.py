"""What both searches over a grid return."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from lloc_opt.problem.result import describe_stop
from lloc_opt.runtime.run import StopReason


@dataclass(frozen=True)
class GridResult:
    """`points` are the chosen cells, counted from 0."""

    side: int
    status: Literal["optimal", "feasible"]
    stopped_by: StopReason | None
    points: list[list[int]]
    seconds: float

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def _verdict(self, found: str, bound: str) -> str:
        if self.status == "optimal":
            return f"Proved optimal: {found}."
        return f"Not proved optimal ({describe_stop(self.stopped_by)}): {found}; {bound}."

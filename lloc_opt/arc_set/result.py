"""The answer to `feedback_arc_set`."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Literal

from lloc_opt.problem.display import Columns, Tabular
from lloc_opt.problem.result import describe_digits, describe_stop, format_weight, plain_number
from lloc_opt.problem.weights import Weight
from lloc_opt.runtime.run import StopReason


@dataclass(frozen=True)
class ArcSetResult(Tabular):
    """An order of the nodes, the arcs that do not point forward in it, and a bound that no order can beat.

    Without `arcs` the graph has no cycle. Parallel arcs are listed once, and all count towards `weight`.
    `digits` is 9 where "optimal" means that `weight` and `lower_bound` agree to nine digits, yet differ.
    """

    status: Literal["optimal", "feasible"]
    stopped_by: StopReason | None
    weight: Weight
    lower_bound: Weight
    total_weight: Weight
    order: list[Hashable] = field(repr=False)
    arcs: list[tuple[Hashable, Hashable]] = field(repr=False)
    seconds: float
    notes: tuple[str, ...] = ()
    digits: int | None = None

    def to_json(self) -> dict[str, Any]:
        def plain(label: Hashable) -> int | str:
            return label if isinstance(label, int) else str(label)

        return {
            "status": self.status,
            "stopped_by": self.stopped_by,
            "weight": plain_number(self.weight),
            "lower_bound": plain_number(self.lower_bound),
            "total_weight": plain_number(self.total_weight),
            "digits": self.digits,
            "order": [plain(label) for label in self.order],
            "arcs": [[plain(tail), plain(head)] for tail, head in self.arcs],
            "seconds": self.seconds,
            "notes": list(self.notes),
        }

    def _columns(self) -> Columns:
        return {"node": self.order, "rank": range(1, len(self.order) + 1)}

    def __str__(self) -> str:
        found = f"backward arcs weigh {format_weight(self.weight)} of {format_weight(self.total_weight)}"
        if self.status == "optimal":
            return f"Proved optimal{describe_digits(self.digits)}: {found}."
        return (
            f"Not proved optimal ({describe_stop(self.stopped_by)}): {found}; "
            f"in no order do they weigh less than {format_weight(self.lower_bound)}."
        )

"""The answer to `check`."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from lloc_opt.problem.display import Columns, Tabular
from lloc_opt.problem.margins import rounded_down
from lloc_opt.runtime.run import StopReason


@dataclass(frozen=True)
class CheckResult(Tabular):
    """Positions that satisfy every comparison, or comparisons that cannot hold together.

    `conflict` holds indices of input rows, from 0. Where it is `irreducible`, the rest can hold once any one
    is dropped; otherwise `stopped_by` says what cut the shrinking short. Both mappings list the items from
    left to right. `exact_positions` always satisfy every row; `positions` do wherever floats can.
    If it was asked for, some placement satisfies every row by `widest_margin`; where that is proved, no
    placement does by more.
    """

    status: Literal["satisfiable", "conflict", "undecided"]
    stopped_by: StopReason | None
    conflict: list[int] | None
    irreducible: bool
    positions: dict[Hashable, float] | None = field(repr=False)
    exact_positions: dict[Hashable, int] | None = field(repr=False)
    order: Literal["free", "fixed"]
    seconds: float
    notes: tuple[str, ...] = ()
    widest_margin: Fraction | None = None
    widest_margin_proved: bool = False

    def to_json(self) -> dict[str, Any]:
        """The fields as JSON types. Exact positions become strings, which no reader rounds."""
        floats, exact = self.positions, self.exact_positions
        return {
            "status": self.status,
            "stopped_by": self.stopped_by,
            "conflict": self.conflict,
            "irreducible": self.irreducible,
            "positions": floats and {str(label): position for label, position in floats.items()},
            "exact_positions": exact and {str(label): str(position) for label, position in exact.items()},
            "widest_margin": rounded_down(self.widest_margin),
            "widest_margin_proved": self.widest_margin_proved,
            "order": self.order,
            "seconds": self.seconds,
            "notes": list(self.notes),
        }

    def _columns(self) -> Columns:
        if self.positions is None:
            return {"row": self.conflict or []}
        return {"item": list(self.positions), "position": list(self.positions.values())}

    def __str__(self) -> str:
        scope = " in the given order" if self.order == "fixed" else ""
        reasons = {"time_limit": "time limit reached", "interrupt": "interrupted"}
        reason = reasons.get(self.stopped_by or "", "too large for an exact test")
        if self.status == "satisfiable":
            return f"Satisfiable{scope}: every comparison holds."
        if self.conflict is None:
            return f"Undecided ({reason}): found neither a placement{scope} nor a conflict."
        if len(self.conflict) == 1:
            return f"Conflict: 1 comparison cannot hold{scope}."
        found = f"Conflict: {len(self.conflict):,} comparisons cannot hold together{scope}"
        if self.irreducible:
            return f"{found}; without any one of them, the others can."
        return f"{found}; fewer may do ({reason})."

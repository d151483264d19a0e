"""The answer to `solve`."""

import sys
from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from lloc_opt.problem.display import Columns, Tabular
from lloc_opt.problem.margins import rounded_down
from lloc_opt.problem.solver_claim import SolverClaim
from lloc_opt.problem.weights import Weight
from lloc_opt.runtime.run import StopReason


@dataclass(frozen=True)
class Result(Tabular):
    """A placement, the weight that it violates, and a bound that no placement can beat.

    Both mappings list the items from left to right. `exact_positions` always score `violated`; `positions`
    do wherever floats can. `order` is "free", or "fixed" where the placement had to keep a given order.
    With a `margin`, a comparison counts as violated unless it holds by that much on [0, 1].
    `digits` is 9 where "optimal" means that `violated` and `lower_bound` agree to nine digits, yet differ.
    `placement_margin` is the least by which a comparison that is not violated holds, if there is one.
    `solver_claim` is what a Pyomo solver said, if one ran. Nothing else here rests on it.
    """

    status: Literal["optimal", "feasible"]
    stopped_by: StopReason | None
    violated: Weight
    lower_bound: Weight
    total_weight: Weight
    positions: dict[Hashable, float] = field(repr=False)
    exact_positions: dict[Hashable, int] = field(repr=False)
    order: Literal["free", "fixed"]
    engine: str
    seconds: float
    notes: tuple[str, ...] = ()
    margin: float | None = None
    digits: int | None = None
    placement_margin: Fraction | None = None
    solver_claim: SolverClaim | None = None

    def to_json(self) -> dict[str, Any]:
        """The fields as JSON types. Exact positions become strings, which no reader rounds."""
        return {
            "status": self.status,
            "stopped_by": self.stopped_by,
            "violated": plain_number(self.violated),
            "lower_bound": plain_number(self.lower_bound),
            "total_weight": plain_number(self.total_weight),
            "digits": self.digits,
            "positions": {str(label): position for label, position in self.positions.items()},
            "exact_positions": {str(label): str(exact) for label, exact in self.exact_positions.items()},
            "order": self.order,
            "margin": self.margin,
            "placement_margin": rounded_down(self.placement_margin),
            "solver_claim": self.solver_claim and self.solver_claim._asdict(),
            "engine": self.engine,
            "seconds": self.seconds,
            "notes": list(self.notes),
        }

    def _columns(self) -> Columns:
        return {"item": list(self.positions), "position": list(self.positions.values())}

    def __str__(self) -> str:
        count = f"{format_weight(self.violated)} of {format_weight(self.total_weight)} violated"
        scope = " in the given order" if self.order == "fixed" else ""
        scope += "" if self.margin is None else f" with margin {self.margin:g}"
        if self.status == "optimal":
            return f"Proved optimal{describe_digits(self.digits)}{scope}: {count}."
        return (
            f"Not proved optimal ({describe_stop(self.stopped_by)}): {count}; "
            f"no placement{scope} violates less than {format_weight(self.lower_bound)}."
        )


def plain_number(weight: Weight) -> int | float:
    is_fraction = weight.denominator > 1 and -sys.float_info.max <= weight <= sys.float_info.max
    return float(weight) if is_fraction else int(weight)


def format_weight(weight: Weight) -> str:
    return f"{plain_number(weight):,}"


def describe_digits(digits: int | None) -> str:
    return "" if digits is None else f" to {digits} digits"


def describe_stop(reason: StopReason | None) -> str:
    reasons = {"time_limit": "time limit reached", "interrupt": "interrupted"}
    return reasons.get(reason or "", "a proof is out of this engine's reach")

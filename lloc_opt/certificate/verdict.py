"""The answer to `verify`."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from lloc_opt.problem.result import describe_digits, format_weight, plain_number
from lloc_opt.problem.weights import Weight


@dataclass(frozen=True)
class Verdict:
    """What a certificate proves, or the `reason` for which it proves nothing. Only the first is true.

    `value` is the least violated weight, the number of comparisons in conflict, or the least weight of a
    feedback arc set. Where `order` is "fixed", the claim covers only placements that keep `given_order`.
    Where `kind` is "bound", the positions violate `violated` and `value` is only a lower bound: they are not
    shown to be optimal. With a `margin`, both are counted under it.
    `digits` is 9 where the least weight may be below `value`, by one part in 10^9 at most.
    """

    status: Literal["verified", "rejected"]
    reason: str | None = None
    kind: Literal["optimum", "bound", "conflict", "arc set"] | None = None
    value: Weight | None = None
    order: Literal["free", "fixed"] | None = None
    given_order: list[Hashable] | None = field(default=None, repr=False)
    digits: int | None = None
    violated: Weight | None = None
    margin: Fraction | None = None

    def __bool__(self) -> bool:
        return self.status == "verified"

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "reason": self.reason,
            "kind": self.kind,
            "value": None if self.value is None else plain_number(self.value),
            "violated": None if self.violated is None else plain_number(self.violated),
            "margin": self.margin and plain_number(self.margin),
            "digits": self.digits,
            "order": self.order,
            "given_order": self.given_order and [str(label) for label in self.given_order],
        }

    def __str__(self) -> str:
        if self.value is None:
            return f"Rejected: {self.reason}."
        value, verified = format_weight(self.value), f"Verified{describe_digits(self.digits)}"
        if self.kind == "arc set":
            return f"{verified}: the lightest feedback arc set weighs {value}."
        if self.order == "fixed":
            scope, placement = "for one given order only", "placement in that order"
        else:
            scope, placement = "for every order of the items", "placement"
        if self.kind == "conflict":
            conflict = "the comparison" if self.value == 1 else f"all {value} comparisons"
            return f"Verified {scope}: no {placement} satisfies {conflict} of the conflict."
        scope += f", with margin {format_weight(self.margin)}" if self.margin else ""
        if self.kind == "bound" and self.violated is not None:
            return (
                f"Verified as a bound, not as an optimum, {scope}: the positions violate "
                f"{format_weight(self.violated)}, and no {placement} violates less than {value}."
            )
        return f"{verified} {scope}: the positions violate {value}, and no {placement} violates less."

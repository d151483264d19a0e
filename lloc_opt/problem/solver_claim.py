"""What an outside solver said about its model. It works in floats, so this proves nothing."""

import sys
from fractions import Fraction
from typing import NamedTuple


class SolverClaim(NamedTuple):
    """`margin` is the model's. `value` and `bound` are violated weights, and `seconds` the solver's own.

    `status` is Pyomo's name for the way in which it ended, or "noAnswer" where it gave none in its time.
    A field that the solver does not report is None.
    """

    solver: str
    formulation: str
    margin: float
    status: str
    value: float | None
    bound: float | None
    seconds: float
    nodes: int | None

    def __str__(self) -> str:
        figures = {"value": self.value, "bound": self.bound, "nodes": self.nodes}
        said = "".join(f", {name} {figure:,.9g}" for name, figure in figures.items() if figure is not None)
        return (
            f"Solver {self.solver}, on the {self.formulation} model with margin {self.margin:g}, claimed "
            f"after {self.seconds:.2f} s: status {self.status}{said}."
        )


def added_up(claims: list[SolverClaim], unit: Fraction, value: Fraction, bound: Fraction) -> SolverClaim:
    """One claim from those on independent parts, in weights of `unit`, on top of this value and bound."""

    def total(start: Fraction, parts: list[float | None]) -> float | None:
        known = [Fraction(part) for part in parts if part is not None]
        exact = start + unit * sum(known)
        return float(exact) if len(known) == len(parts) and abs(exact) <= sys.float_info.max else None

    nodes = [claim.nodes for claim in claims if claim.nodes is not None]
    return max(claims, key=lambda claim: claim.status != "optimal")._replace(
        value=total(value, [claim.value for claim in claims]),
        bound=total(bound, [claim.bound for claim in claims]),
        seconds=sum(claim.seconds for claim in claims),
        nodes=sum(nodes) if len(nodes) == len(claims) else None,
    )

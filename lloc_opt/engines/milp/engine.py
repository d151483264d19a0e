"""Integer programming: a big-M model may find the placement, and the 0/1 rows prove it."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from lloc_opt.engines.anneal.annealing import Annealing
from lloc_opt.engines.base import Engine
from lloc_opt.engines.milp.cuts import BinaryTree
from lloc_opt.engines.scheduler import Method, take_turns
from lloc_opt.models.binary import size_refusal
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.margins import exact_margin
from lloc_opt.problem.net import Net
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run

FORMULATIONS = ("cuts", "textbook", "strengthened")


@dataclass(frozen=True)
class Milp(Engine):
    """Exact for triplets and quadruples, in free or known order.

    `formulation` "cuts" is branch and cut on the 0/1 rows, with HiGHS. "textbook" and "strengthened" first
    give that Pyomo big-M model to `solver`, for up to half of the time. The default is the fastest that fits
    the other options. `margin` asks another question: each comparison must hold by that much on [0, 1].

    >>> from lloc_opt import solve
    >>> solve([("a", "b", "c"), ("b", "c", "a"), ("c", "a", "b")], engine=Milp()).violated
    1
    """

    solver: str = "highs"
    margin: float | Fraction | None = None
    formulation: str | None = None

    name = "milp"

    def __post_init__(self) -> None:
        exact_margin(self.margin)
        if self.formulation not in (None, *FORMULATIONS):
            raise InputError(
                f"unknown formulation {self.formulation!r}; choose from {', '.join(FORMULATIONS)}"
            )
        if self.formulation == "cuts" and self.solver != "highs":
            raise InputError("formulation cuts takes no solver but highs")
        if self.solver != "highs":
            from lloc_opt.backends.pyomo_solver import find_solver

            find_solver(self.solver)

    def refusal(self, net: Net) -> str | None:
        return size_refusal(net, self.formulation)

    def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
        methods: list[Method]
        if best.net.margin is None:
            methods = [Annealing(best, run)]
            provers: list[Method] = [BinaryTree(best, run)]
        else:
            from lloc_opt.engines.margin.methods import methods_under_a_margin

            methods, provers = methods_under_a_margin(best, run)
        if self.solver != "highs" or self.formulation not in (None, "cuts"):
            from lloc_opt.engines.milp.big_m import BigM

            methods.append(BigM(best, run, self.formulation, self.solver))
        return take_turns(methods + provers, best, run)

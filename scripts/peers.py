"""The solvers that we compare ourselves with. Each gets the netted rows, as our engines do."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import z3

from lloc_opt.backends.pyomo_solver import SHARE_OF_TIME, find_solver, solve_model
from lloc_opt.models import smtlib
from lloc_opt.models.big_m import FORMULATIONS, big_m_model
from lloc_opt.models.margin import DEFAULT_MARGIN, rows_to_model
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net
from lloc_opt.problem.orders import Order, resolve_order
from lloc_opt.problem.weights import Weight, unscale
from lloc_opt.runtime.errors import InputError, SolverError
from lloc_opt.runtime.run import Run, Stopped

_WARM_UP = Instance.from_rows([(0, 1, 2), (1, 2, 0), (2, 0, 1)])


class Answer(NamedTuple):
    """`violated` is None where the solver has no placement to show. `bound` is what it claims to prove."""

    violated: Weight | None
    bound: Weight
    seconds: float
    is_rounded_optimum: bool = False  # Proved to nine digits, where weights have to be rounded.

    @property
    def proved(self) -> bool:
        return self.violated == self.bound or self.is_rounded_optimum


Solver = Callable[[Instance, Order, float], Answer]


def z3_optimise(instance: Instance, order: Order, cap: float, margin: float | None = None) -> Answer:
    """Z3's `Optimize` over the reals, with one soft constraint per net comparison.

    The model goes in as text, which is several times faster than building it from Python terms.
    """
    optimiser = z3.Optimize(ctx=z3.Context())
    start = time.perf_counter()
    net = _net(instance, order, margin)
    soft = replace(net, forced=0)
    lines = _with_margin(net) if margin else smtlib.positions(net) + smtlib.soft_assertions(soft)
    optimiser.from_string("\n".join(lines))
    _set_cap(optimiser, cap)
    proved = optimiser.check() == z3.sat
    seconds = time.perf_counter() - start
    if not proved:
        return Answer(None, 0, seconds)
    costs = [optimiser.model().eval(cost, model_completion=True) for cost in optimiser.objectives()]
    violated = unscale(net.forced + sum(int(cost.as_string()) for cost in costs), instance.as_given.unit)
    return Answer(violated, violated, seconds)


def _with_margin(net: Net) -> list[str]:
    """Items lie in [0, 1] and may coincide. A row holds if both its forms are that far to one side of 0."""
    margin = f"(/ {net.margin.numerator} {net.margin.denominator})"
    lines = [f"(declare-const x{item} Real) (assert (<= 0 x{item} 1))" for item in range(net.num_items)]
    in_order = net.num_items if net.ordered else min(net.num_items, 2)
    lines += [f"(assert (<= x{item} x{item + 1}))" for item in range(in_order - 1)]
    for (a, b, c, d), weight in zip(net.rows.tolist(), net.weights.tolist(), strict=True):
        forms = f"(- (+ x{d} x{a}) x{c} x{b})", f"(- (+ x{d} x{b}) x{c} x{a})"
        above = " ".join(f"(>= {form} {margin})" for form in forms)
        below = " ".join(f"(<= {form} (- {margin}))" for form in forms)
        lines.append(f"(assert-soft (or (and {above}) (and {below})) :weight {weight})")
    return lines


def z3_check(instance: Instance, order: Order, cap: float) -> Answer:
    """Whether every comparison can hold, as an optimum of 0 if so and of 1 if not."""
    solver = z3.Solver(ctx=z3.Context())
    start = time.perf_counter()
    net = _net(instance, order)
    hard = ["(assert false)"] if net.forced else [f"(assert {holds})" for holds in smtlib.comparisons(net)]
    solver.from_string("\n".join(smtlib.positions(net) + hard))
    _set_cap(solver, cap)
    verdict = solver.check()
    fails = int(verdict == z3.unsat)
    return Answer(None if verdict == z3.unknown else fails, fails, time.perf_counter() - start)


def big_m(
    formulation: str, solver: str, instance: Instance, order: Order, cap: float, margin: float | None = None
) -> Answer:
    """What a solver claims of a big-M model, built in Pyomo and solved once with no start."""
    # The solver's process starts afresh after a time-out, and that is not to be timed.
    solve_model(partial(big_m_model, _net(_WARM_UP, "free"), formulation, DEFAULT_MARGIN), solver, Run())
    start = time.perf_counter()
    net = _net(instance, order, margin)
    try:
        # The solver is told the cap itself, and its process is ended only well after that.
        run = Run(cap / SHARE_OF_TIME)
        solution = solve_model(partial(big_m_model, net, formulation, margin or DEFAULT_MARGIN), solver, run)
    except Stopped:
        solution = None
    except SolverError as error:  # Such as a licence that is too small for the model.
        raise InputError(str(error)) from error
    seconds = time.perf_counter() - start
    if solution is None:
        return Answer(None, 0, seconds)
    violated = net.forced + int(net.weights @ (solution.values["violated"] > 0.5))
    bound = violated if solution.finished else math.ceil(max(solution.bound or 0, 0) * (1 - 1e-6))
    return Answer(*(unscale(amount, instance.as_given.unit) for amount in (violated, bound)), seconds)


def _net(instance: Instance, order: Order, margin: float | None = None) -> Net:
    return rows_to_model(instance, resolve_order(instance, order), margin)


def _set_cap(solver: z3.Optimize | z3.Solver, cap: float) -> None:
    if math.isfinite(cap):
        solver.set(timeout=max(1, round(1000 * cap)))


def is_installed(peer: str) -> bool:
    with suppress(InputError):
        return peer == "z3" or bool(find_solver(peer.partition("-")[2]))
    return False


PEERS: dict[str, Solver] = {"z3": z3_optimise} | {
    f"{formulation}-{solver}": partial(big_m, formulation, solver)
    for formulation in FORMULATIONS
    for solver in ("highs", "scip", "gurobi")
}

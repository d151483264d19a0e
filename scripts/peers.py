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
from lloc_opt.models.margin import DEFAULT_MARGIN
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net
from lloc_opt.problem.orders import Order, resolve_order
from lloc_opt.problem.weights import Weight
from lloc_opt.runtime.errors import InputError, SolverError
from lloc_opt.runtime.run import Run, Stopped

_WARM_UP = Instance.from_rows([(0, 1, 2), (1, 2, 0), (2, 0, 1)])


class Answer(NamedTuple):
    """`violated` is None where the solver has no placement to show. `bound` is what it claims to prove."""

    violated: Weight | None
    bound: Weight
    seconds: float

    @property
    def proved(self) -> bool:
        return self.violated == self.bound


Solver = Callable[[Instance, Order, float], Answer]


def z3_optimise(instance: Instance, order: Order, cap: float) -> Answer:
    """Z3's `Optimize` over the reals, with one soft constraint per net comparison.

    The model goes in as text, which is several times faster than building it from Python terms.
    """
    optimiser = z3.Optimize(ctx=z3.Context())
    start = time.perf_counter()
    net = _net(instance, order)
    optimiser.from_string("\n".join(smtlib.positions(net) + smtlib.soft_assertions(replace(net, forced=0))))
    _set_cap(optimiser, cap)
    proved = optimiser.check() == z3.sat
    seconds = time.perf_counter() - start
    if not proved:
        return Answer(None, 0, seconds)
    costs = [optimiser.model().eval(cost, model_completion=True) for cost in optimiser.objectives()]
    violated = instance.weight_of(net.forced + sum(int(cost.as_string()) for cost in costs))
    return Answer(violated, violated, seconds)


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


def big_m(formulation: str, solver: str, instance: Instance, order: Order, cap: float) -> Answer:
    """A big-M model with margin 1e-4, built in Pyomo and solved once with no start. Its claim is believed."""
    # The solver's process starts afresh after a time-out, and that is not to be timed.
    solve_model(partial(big_m_model, _net(_WARM_UP, "free"), formulation, DEFAULT_MARGIN), solver, Run())
    start = time.perf_counter()
    net = _net(instance, order)
    try:
        # The solver is told the cap itself, and its process is ended only well after that.
        run = Run(cap / SHARE_OF_TIME)
        solution = solve_model(partial(big_m_model, net, formulation, DEFAULT_MARGIN), solver, run)
    except Stopped:
        solution = None
    except SolverError as error:  # Such as a licence that is too small for the model.
        raise InputError(str(error)) from error
    seconds = time.perf_counter() - start
    if solution is None:
        return Answer(None, 0, seconds)
    violated = instance.weight_of(net.forced + int(net.weights @ (solution.values["violated"] > 0.5)))
    return Answer(violated, violated if solution.finished else 0, seconds)


def _net(instance: Instance, order: Order) -> Net:
    net = Net.from_rows(instance.num_items, instance.rows, instance.weights)
    fixed = resolve_order(instance, order)
    return net if fixed is None else net.in_order(fixed)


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

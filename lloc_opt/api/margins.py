"""`solve` under a margin. Netting, splitting into groups and centring would each change that question."""

import operator
from contextlib import suppress

import numpy as np

from lloc_opt.api.finish import by_label
from lloc_opt.engines.base import Engine
from lloc_opt.engines.milp import Milp
from lloc_opt.engines.milp.big_m import Found, search_big_m
from lloc_opt.engines.milp.widen import violated_by_margin, widened
from lloc_opt.models.margin import rows_to_model
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.evaluate import violated_weight
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.placement import break_ties
from lloc_opt.problem.result import Result, format_weight
from lloc_opt.problem.weights import Weight
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run, Stopped, StopReason

# For the question without a margin, which gives the start and the bound.
_SHARE_OF_TIME = 1 / 3


def solve_with_margin(instance: Instance, engine: Engine, order: Ints | None, run: Run) -> Result:
    """`violated` is counted with the margin and `lower_bound` is proved without, so both hold either way."""
    assert isinstance(engine, Milp)
    assert engine.margin is not None
    margin = engine.margin
    net, plain = rows_to_model(instance, order, margin), Incumbent(rows_to_model(instance, order, None))
    if reason := engine.refusal(net):
        raise InputError(f"engine milp cannot take this instance with a margin: {reason}")
    found: Found | None = None

    def standing() -> tuple[Weight, Weight]:
        violated = violated_by_margin(net, margin, found.positions if found else plain.positions)
        bound = plain.net.forced + plain.lower_bound
        return instance.weight_of(net.forced + violated), instance.weight_of(bound)

    run.standing = standing
    with suppress(Stopped):
        Milp().solve(plain, run.share(_SHARE_OF_TIME * run.remaining))
    found = Found(break_ties(plain.positions), "stopped")
    with suppress(Stopped):
        found = Found(widened(net, margin, found.positions, run), "stopped")
        if operator.gt(*standing()):
            found = search_big_m(net, margin, found.positions, engine.formulation, engine.solver, run)
    violated, bound = standing()
    positions = found.positions if order is None else found.positions[np.argsort(order)]
    without = instance.weight_of(violated_weight(instance.rows, instance.weights, positions))
    notes = [
        f"With margin {margin}, a comparison counts as violated unless it holds by that much on [0, 1]. "
        f"Without the margin this placement violates {format_weight(without)}."
    ]
    stopped_by: StopReason | None = None
    if violated > bound:
        stopped_by = (run.stopped_by or "time_limit") if found.ending == "stopped" else "out_of_reach"
        notes.append("The lower bound is the one proved without the margin.")
        if found.ending == "solved":
            notes.append(
                f"Solver {engine.solver} finds that no placement does better with this margin. "
                "It works in floating point, so that is not a proof."
            )
    floats, exact = by_label(instance, positions)
    return Result(
        status="feasible" if stopped_by else "optimal",
        stopped_by=stopped_by,
        violated=violated,
        lower_bound=bound,
        total_weight=instance.total_weight,
        positions=floats,
        exact_positions=exact,
        order="free" if order is None else "fixed",
        engine=engine.name,
        seconds=run.elapsed,
        notes=(*instance.notes, *notes),
        margin=float(margin),
    )

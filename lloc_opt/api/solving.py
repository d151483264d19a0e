"""`solve`."""

from collections.abc import Callable, Iterable
from typing import Any

from lloc_opt.api.certifying import CertificateFile
from lloc_opt.api.finish import by_label, final_positions
from lloc_opt.api.inputs import as_instance
from lloc_opt.api.notes import notes_on
from lloc_opt.engines.base import Engine
from lloc_opt.engines.proving import Proving
from lloc_opt.engines.registry import get_engine, require_accepted
from lloc_opt.engines.schedule import solve_groups
from lloc_opt.formats.text import FilePath
from lloc_opt.problem.evaluate import violated_weight
from lloc_opt.problem.groups import split
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net
from lloc_opt.problem.orders import Order, resolve_order
from lloc_opt.problem.result import Result
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Progress, Run, available_cores


def solve(
    data: Any,
    weights: Iterable[Any] | None = None,
    engine: str | Engine = "auto",
    order: Order = None,
    time_limit: float | None = 60,
    seed: int = 0,
    on_progress: Callable[[Progress], object] | None = None,
    threads: int | None = None,
    certificate: FilePath | None = None,
) -> Result:
    """Place the items on a line so that the violated weight is least.

    `data` is an Instance, an (m, 3) or (m, 4) array, rows of labels, a DataFrame, a path, or cblearn's
    `(triplets, responses)`. `order` is "free", "natural" or the labels from left to right. At the time limit,
    or at Ctrl-C, the best placement so far is returned. If the optimum is proved, the proof is written to the
    file `certificate`, for `verify`; if not, a note says so.

    >>> solve([("a", "b", "c"), ("b", "c", "a"), ("c", "a", "b")]).violated
    1
    """
    with Run(time_limit, seed, on_progress, threads) as run:
        instance, file = as_instance(data, weights), None
        if certificate is not None:
            file = CertificateFile(certificate, data, instance, run)
        return solve_in(run, instance, engine, order, file)


def default_threads() -> int:
    return available_cores()


def solve_in(
    run: Run,
    instance: Instance,
    engine: str | Engine = "auto",
    order: Order = None,
    certificate: CertificateFile | None = None,
) -> Result:
    """`solve` within a run that the caller has entered."""
    solver = Proving(get_engine(engine)) if certificate else get_engine(engine)
    fixed_order = resolve_order(instance, order)
    if solver.margin is not None:
        from lloc_opt.api.margins import solve_with_margin  # It loads the milp engine.

        return solve_with_margin(instance, solver, fixed_order, run)
    net = Net.from_rows(instance.num_items, instance.rows, instance.weights)
    if fixed_order is not None:
        net = net.in_order(fixed_order)
    groups = [(items, Incumbent(part)) for items, part in split(net)]
    incumbents = [best for _, best in groups]
    for best in incumbents:
        require_accepted(solver, best.net)
        if isinstance(solver, Proving):
            solver.require_provable(best.net)
    run.standing = lambda: (
        instance.weight_of(net.forced + sum(best.violated for best in incumbents)),
        instance.weight_of(net.forced + sum(best.lower_bound for best in incumbents)),
    )
    stopped_by = solve_groups(solver, incumbents, run)
    positions = final_positions(instance, groups, fixed_order, run)
    violated = violated_weight(instance.rows, instance.weights, positions)
    bound = net.forced + sum(best.lower_bound for best in incumbents)
    if violated < bound:
        raise SolverError(f"engine {solver.name} claims a bound of {bound}, but {violated} is reached")
    notes = notes_on(instance, positions, fixed_order, len(groups), run)
    if certificate:
        notes += certificate.write_optimum(violated, positions, fixed_order, groups)
    floats, exact = by_label(instance, positions)
    return Result(
        status="optimal" if violated == bound else "feasible",
        stopped_by=None if violated == bound else stopped_by,
        violated=instance.weight_of(violated),
        lower_bound=instance.weight_of(bound),
        total_weight=instance.total_weight,
        positions=floats,
        exact_positions=exact,
        order="free" if fixed_order is None else "fixed",
        engine=incumbents[-1].engine or solver.name,
        seconds=run.elapsed,
        notes=tuple(dict.fromkeys(notes + [note for best in incumbents for note in best.notes])),
    )

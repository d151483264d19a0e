"""`solve`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import Any

from lloc_opt.api.certifying import CertificateFile
from lloc_opt.api.finish import by_label
from lloc_opt.api.inputs import as_instance
from lloc_opt.api.placing import Placing
from lloc_opt.engines.base import Engine
from lloc_opt.engines.proving import Proving
from lloc_opt.engines.registry import get_engine
from lloc_opt.formats.text import FilePath
from lloc_opt.models.margin import rows_to_model
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.margins import margin_of
from lloc_opt.problem.minimising import minimise
from lloc_opt.problem.orders import Order, resolve_order
from lloc_opt.problem.questions import require_few_questions
from lloc_opt.problem.result import Result
from lloc_opt.problem.weights import ExactWeights
from lloc_opt.runtime.run import Progress, Run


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
    parts: FilePath | None = None,
    dask: str | None = None,
) -> Result:
    """Place the items on a line so that the violated weight is least.

    `data` is an Instance, an (m, 3) or (m, 4) array, rows of labels, a DataFrame, paths, or cblearn's
    `(triplets, responses)`. `order` is "free", "natural" or the labels from left to right. At the time limit,
    or at Ctrl-C, the best placement so far is returned. The file `certificate` gets, for `verify`, the proof
    of the optimum or else of the placement and the best bound that can be shown. The folder `parts` keeps a
    long proof as it goes, so that the same call resumes it. `dask` is the address of a cluster for its parts.

    >>> solve([("a", "b", "c"), ("b", "c", "a"), ("c", "a", "b")]).violated
    1
    """
    with Run(time_limit, seed, on_progress, threads, dask) as run, ExitStack() as stack:
        instance, file = as_instance(data, weights), None
        if certificate is not None:
            file = CertificateFile(certificate, data, instance, run)
        if parts is not None or dask is not None:
            from lloc_opt.parts.engine import in_parts

            order = list(order) if isinstance(order, Iterator) else order  # It is read twice.
            folder = stack.enter_context(TemporaryDirectory()) if parts is None else parts
            engine = in_parts(get_engine(engine), folder, instance, resolve_order(instance, order))
        result = solve_in(run, instance, engine, order, file)
    return file.hand_over(result) if file else result


def solve_in(
    run: Run,
    instance: Instance,
    engine: str | Engine = "auto",
    order: Order = None,
    certificate: CertificateFile | None = None,
    start: Positions | None = None,
) -> Result:
    """`solve` within a run that the caller has entered. The answer is no worse than `start`, by item."""
    solver = Proving(get_engine(engine)) if certificate else get_engine(engine)
    fixed_order = resolve_order(instance, order)
    require_few_questions(instance.rows, instance.num_items)
    net = rows_to_model(instance, fixed_order, solver.margin)
    unit = instance.as_given.unit

    def attempt(weights: Ints, earlier: Placing | None) -> Placing:
        placing = Placing(replace(net, weights=weights), solver, earlier)
        if start is not None:
            placing.offer(start if fixed_order is None else start[fixed_order])
        return placing

    found = minimise(ExactWeights(net.weights, unit), net.forced, attempt, run, certificate is not None)
    placing = found.attempt
    stopped_by = run.stopped_by or "out_of_reach"
    positions = placing.finish(instance, fixed_order, run)
    is_violated = violated_rows(instance.rows, positions, net.margin)
    violated = instance.weigh(is_violated)
    is_optimal = found.is_optimal(violated)
    unwritten = certificate.write_optimum(found, net, violated, positions, fixed_order) if certificate else []
    notes = placing.notes(instance, positions, fixed_order, run) + found.notes(violated) + unwritten
    held = instance.rows.compress(~is_violated & (instance.weights > 0), axis=0)
    floats, exact = by_label(instance, positions)
    return Result(
        status="optimal" if is_optimal else "feasible",
        stopped_by=None if is_optimal else stopped_by,
        violated=violated,
        lower_bound=found.lower_bound,
        total_weight=instance.total_weight,
        positions=floats,
        exact_positions=exact,
        order="free" if fixed_order is None else "fixed",
        engine=placing.engine,
        seconds=run.elapsed,
        notes=tuple(dict.fromkeys(notes + run.notes)),
        margin=None if solver.margin is None else float(solver.margin),
        digits=found.digits(violated),
        placement_margin=margin_of(held, positions),
        solver_claim=placing.claim(found.scale.step if found.scale else unit, net.forced * unit),
    )

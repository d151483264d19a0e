"""`lloc solve`."""

import json
from collections.abc import Hashable, Mapping
from typing import Any

import click

import lloc_opt
from lloc_opt.api.certifying import CertificateFile, files_for_groups
from lloc_opt.cli.delivery import Delivery
from lloc_opt.cli.drawing import draw_groups, draw_line
from lloc_opt.cli.margin_option import margin_option
from lloc_opt.cli.options import (
    InputFile,
    by_option,
    dask_option,
    input_options,
    json_option,
    seed_option,
    time_limit_option,
)
from lloc_opt.cli.printing import say, say_notes, wrapped
from lloc_opt.cli.progress import live_progress, live_status
from lloc_opt.cli.warming import jobs_for_a_solve
from lloc_opt.engines.base import Engine
from lloc_opt.engines.registry import get_engine
from lloc_opt.formats.cells import listing
from lloc_opt.formats.output import require_writable
from lloc_opt.formats.placements import write_placement, write_placements
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.margins import format_margin
from lloc_opt.problem.orders import Order, resolve_order
from lloc_opt.problem.result import Result, describe_stop
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run

_LISTING = "auto", "search"
_ENGINE_OF_OPTION = {"solver": "milp", "formulation": "milp", "margin": "milp", "buckets": "approx"}


@click.command()
@click.option(
    "--engine",
    default="auto",
    show_default=True,
    metavar="NAME",
    help="auto, search, maxsat, milp, cells, anneal or approx.",
)
@time_limit_option
@seed_option
@click.option("--threads", type=click.IntRange(1, 1024), metavar="N", help="[default: all cores]")
@json_option
@click.option("--output", metavar="CSV", help="Write the position of each item.")
@click.option("--plot", metavar="FILE", help="Draw the scale as .png, .pdf or .svg.")
@click.option(
    "--certificate",
    metavar="FILE",
    help="Write a proof that 'lloc verify' checks. With --by, a folder of them.",
)
@click.option(
    "--parts", metavar="FOLDER", help="Keep a long proof here as it goes. The same command resumes it."
)
@dask_option
@by_option("Solve each observer or condition on its own, in parallel.")
@input_options
@click.option("--solver", metavar="NAME", help="Engine milp: any Pyomo solver.")
@click.option("--formulation", metavar="NAME", help="Engine milp: cuts, textbook or strengthened.")
@margin_option("Engine milp: the least difference of two distances.")
@click.option("--buckets", type=int, metavar="N", help="Engine approx: the number of buckets.")
def solve(
    file: InputFile,
    order: Order,
    engine: str,
    time_limit: float,
    seed: int,
    threads: int | None,
    as_json: bool,
    output: str | None,
    plot: str | None,
    certificate: str | None,
    parts: str | None,
    dask: str | None,
    by: tuple[str, ...],
    **engine_options: Any,
) -> None:
    """Find the placement that violates least, and prove it.

    FILE is a table (CSV, Excel, JSON, .mat or .npy, also in a zip or gzip), or - for standard input. The
    headers anchor,near,far and near1,near2,far1,far2, and those of MLDS, salmon and NEXT, need no options.
    Several files are read as one table, with their names in the column 'file'.
    """
    if by and (plot or parts):
        what = "a plot is" if plot else "parts are"
        raise InputError(f"{what} for one instance: choose it with --where COLUMN=VALUE, not --by")
    require_writable(output, *file.paths)
    require_writable(None if by else certificate, *file.paths, output)
    if plot:
        from lloc_opt.analysis.figures import plots  # Only here, as it loads matplotlib.

        plots.plot_format(plot)
        require_writable(plot, *file.paths, output, certificate)
    solver = _engine(engine, engine_options)
    clock = Run(time_limit)  # Reading counts against the limit.
    with Delivery() as delivery:
        if by:
            groups, column = file.read_answers().split_by(*by), ", ".join(by)
            run = Run(clock.remaining, seed, threads=threads, dask=dask)
            proofs = files_for_groups(certificate, column, groups, file.paths, run) if certificate else {}
            results = _solve_groups(groups, solver, order, run, proofs)
            delivery.interrupted = any(result.stopped_by == "interrupt" for result in results.values())
            if output:
                delivery.attempt(write_placements, output, results)
            delivery.attempt(_show_groups, column, results, proofs, as_json)
            for proof in proofs.values():
                delivery.attempt(proof.hand_over, None)
            return
        instance = file.read()
        is_ordered = resolve_order(instance, order) is not None
        with live_progress(jobs_for_a_solve(instance, is_ordered) if solver.name in _LISTING else ()) as show:
            result = delivery.answer(
                lloc_opt.solve,
                instance,
                None,
                solver,
                order,
                clock.remaining,
                seed,
                show,
                threads,
                certificate,
                parts,
                dask,
            )
        if output:
            delivery.attempt(write_placement, output, result)
        delivery.attempt(_show, result, as_json)
        if plot:
            delivery.attempt(lambda: plots.save(plots.scale_figure(result), plot))


def _engine(name: str, options: dict[str, Any]) -> Engine:
    given = {option: value for option, value in options.items() if value is not None}
    if given and name == "auto":
        name = _ENGINE_OF_OPTION[next(iter(given))]
    for option in given:
        if _ENGINE_OF_OPTION[option] != name:
            raise InputError(f"--{option} is an option of --engine {_ENGINE_OF_OPTION[option]}")
    engine = get_engine(name)
    return type(engine)(**given) if given else engine


def _solve_groups(
    groups: Mapping[Hashable, Instance],
    engine: Engine,
    order: Order,
    run: Run,
    proofs: Mapping[Hashable, CertificateFile],
) -> dict[Hashable, Result]:
    from lloc_opt.api.batches import solve_each

    with live_status(quiet_seconds=0) as show:  # The first group may take long, and says nothing till then.

        def on_solved(done: int) -> None:
            show(f"{done:,} of {len(groups):,} groups")

        on_solved(0)
        return solve_each(groups, engine, order, run, on_solved, proofs)


def _show(result: Result, as_json: bool) -> None:
    if as_json:
        say(json.dumps(result.to_json(), indent=2))
    else:
        say(f"{wrapped(str(result))}\n\n{draw_line(result.positions)}")
        if result.placement_margin:
            say(f"\nThe satisfied comparisons hold by a margin of {format_margin(result.placement_margin)}.")
        say_notes([*result.notes, str(result.solver_claim)] if result.solver_claim else result.notes)


def _show_groups(
    column: str, results: Mapping[Hashable, Result], proofs: Mapping[Hashable, CertificateFile], as_json: bool
) -> None:
    if as_json:
        groups = {str(name): result.to_json() for name, result in results.items()}
        paths = {"certificates": {str(name): proof.path for name, proof in proofs.items()}} if proofs else {}
        say(json.dumps({"by": column, "groups": groups} | paths, indent=2))
        return
    say(draw_groups(column, results))
    groups_with: dict[str, list[Hashable]] = {}
    for name, result in results.items():
        unproved = [f"Not proved: {describe_stop(result.stopped_by)}."] * (result.status != "optimal")
        for note in (*unproved, *result.notes):
            groups_with.setdefault(note, []).append(name)
    say_notes(
        note if len(names) == len(results) else f"{column} {listing(names)}: {note}"
        for note, names in groups_with.items()
    )

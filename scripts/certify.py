"""Solve every data file of a folder, write and verify its certificate, and end with a table.

    python scripts/certify.py instances results/certificates --jobs 4
    python scripts/certify.py instances results/certificates --dask tcp://HOST:8786

A run can be stopped and resumed: a file whose certificate verifies is not solved twice. Dask workers need
lloc-opt and the same paths. The table is also written to summary.csv. The exit status is 1 unless every file
is verified.
"""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import click
from cases import instances_in
from joblib import Parallel, delayed, parallel_config

import lloc_opt
from lloc_opt.cli.printing import aligned, printable, say
from lloc_opt.formats.output import require_writable, write_table
from lloc_opt.problem.orders import Order, resolve_order
from lloc_opt.problem.result import plain_number


class Line(NamedTuple):
    file: str
    status: str
    order: str = ""
    violated: int | float | str = ""
    lower_bound: int | float | str = ""
    solve_seconds: float | str = ""
    verify_seconds: float | str = ""
    remark: str = ""


def certify(file: Path, folder: Path, order: Order, time_limit: float) -> Line:
    certificate = folder / f"{file.name}.jsonl"
    try:
        instance = lloc_opt.read(file)
        # Spelt out, so that a certificate from a run with another order is not taken for this run's.
        items = resolve_order(instance, order)
        order = "free" if items is None else [instance.labels[item] for item in items]
        if (
            certificate.exists()
            and (line := _verified(file, instance, certificate, order)).status == "verified"
        ):
            return line._replace(remark="from an earlier run")
        result = lloc_opt.solve(
            instance, order=order, time_limit=time_limit, threads=1, certificate=certificate
        )
        if result.stopped_by == "interrupt":
            raise KeyboardInterrupt
        if unwritten := [note for note in result.notes if note.startswith(("No certif", "The certif"))]:
            bounds = plain_number(result.violated), plain_number(result.lower_bound)
            return Line(
                file.name, "not certified", result.order, *bounds, round(result.seconds, 3), "", unwritten[0]
            )
        return _verified(file, instance, certificate, order)._replace(solve_seconds=round(result.seconds, 3))
    except lloc_opt.InputError as error:
        return Line(file.name, "refused", remark=str(error))
    except lloc_opt.SolverError as error:
        return Line(file.name, "failed", remark=str(error))


def _verified(file: Path, instance: lloc_opt.Instance, certificate: Path, order: Order) -> Line:
    start, kind = time.perf_counter(), "free" if order == "free" else "fixed"
    verdict = lloc_opt.verify(instance, certificate, order=order)
    if verdict.kind != "optimum":
        return Line(file.name, "rejected", kind, remark=str(verdict))
    value = plain_number(verdict.value)
    return Line(file.name, "verified", kind, value, value, "", round(time.perf_counter() - start, 3))


@click.command(help=__doc__.replace("\n\n    ", "\n\n\b\n    "))
@click.argument("data", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("output", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--match", default="*.csv", show_default=True, help="The names of the data files.")
@click.option("--order", type=click.Choice(["free", "natural"]), help="[default: as for lloc solve]")
@click.option(
    "--time-limit", type=click.FloatRange(0), default=60.0, show_default=True, help="For each file."
)
@click.option("--jobs", type=click.IntRange(1), help="Files at a time.  [default: one per core]")
@click.option("--dask", "scheduler", metavar="ADDRESS", help="Hand the files to this Dask scheduler.")
def main(
    data: Path,
    output: Path,
    match: str,
    order: str | None,
    time_limit: float,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    if output == data:
        raise click.UsageError("OUTPUT must be another folder than DATA, where summary.csv might be data")
    files = instances_in(data, match)
    if not files:
        raise click.UsageError(f"{data} has no file that matches {match}")
    lines = []
    try:
        output.mkdir(parents=True, exist_ok=True)
        require_writable(output / "summary.csv")
        with ExitStack() as stack:
            if scheduler:
                from distributed import Client

                stack.enter_context(Client(scheduler))
                stack.enter_context(parallel_config("dask"))
            tasks = (delayed(certify)(file, output, order, time_limit) for file in files)
            for line in Parallel(jobs or -1, batch_size=1, return_as="generator_unordered")(tasks):
                lines.append(line)
                click.echo(f"{len(lines)}/{len(files)} {printable(line.file)}: {line.status}", err=True)
        lines.sort(key=lambda line: line.file)
        write_table(output / "summary.csv", Line._fields, lines)
    except (OSError, lloc_opt.InputError) as error:
        raise click.UsageError(str(error)) from None
    for row in aligned([Line._fields, *([printable(cell) for cell in line] for line in lines)], "<<<>>>><"):
        say(row.rstrip())
    if any(line.status != "verified" for line in lines):
        raise SystemExit(1)


if __name__ == "__main__":
    main()

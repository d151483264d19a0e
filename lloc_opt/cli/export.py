"""`lloc export`."""

import sys
from fractions import Fraction
from pathlib import Path

import click

from lloc_opt.cli.margin_option import margin_option
from lloc_opt.cli.options import InputFile, input_options
from lloc_opt.cli.printing import printable
from lloc_opt.formats.output import require_writable, whole_file
from lloc_opt.models import export as exporting
from lloc_opt.problem.orders import Order
from lloc_opt.runtime.errors import InputError


@click.command()
@input_options
@click.option(
    "--format", "kind", type=click.Choice(exporting.FORMATS), help="[default: the suffix of --output]"
)
@click.option("--output", metavar="PATH", help="Write here, not to standard output.")
@click.option("--formulation", metavar="NAME", help="For lp and mps: textbook or strengthened.")
@margin_option("For lp and mps: the least difference of two distances.")
def export(
    file: InputFile,
    order: Order,
    kind: str | None,
    output: str | None,
    formulation: str | None,
    margin: float | Fraction | None,
) -> None:
    """Write the problem as a model file for another solver.

    lp and mps hold a big-M model. smt2 holds the complete problem, for Z3. cnf and wcnf hold only what the
    order of the items decides, so they give a bound.
    """
    kind = kind or Path(output or "").suffix.lstrip(".").lower()
    if kind not in exporting.FORMATS:
        raise InputError(f"give --format, or an --output that ends in one of {', '.join(exporting.FORMATS)}")
    require_writable(output, *file.paths)
    instance = file.read()
    pieces, note = exporting.export(instance, kind, order, formulation, margin)
    if output is None:
        sys.stdout.writelines(pieces)
    else:
        with whole_file(output) as target:
            target.writelines(pieces)
    for line in (*instance.notes, note):
        click.echo(f"Note: {printable(line)}", err=True)

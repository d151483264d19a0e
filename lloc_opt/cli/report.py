"""`lloc report`."""

import sys
from pathlib import Path

import click

from lloc_opt.cli.main import EXIT_INTERRUPTED
from lloc_opt.cli.options import InputFile, input_options, seed_option, time_limit_option
from lloc_opt.cli.printing import printable, say, say_notes
from lloc_opt.cli.progress import live_status
from lloc_opt.formats.output import require_writable
from lloc_opt.formats.text import STANDARD_INPUT, name_of
from lloc_opt.problem.orders import Order
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run

_SECONDS_TO_WRITE = 1.0


@click.command()
@click.option("--output", "-o", metavar="HTML", help="The page.  [default: NAME-report.html, in this folder]")
@click.option("--plot", metavar="FILE", multiple=True, help="Also draw the scale as .png, .pdf or .svg.")
@click.option("--table", metavar="CSV", help="Also write each item's position, interval and ranges.")
@click.option(
    "--observer",
    metavar="COLUMN",
    help="Resample whole observers, or with 'none' single answers.  "
    "[default: a column such as Obs or participant]",
)
@click.option(
    "--replicates",
    type=click.IntRange(1),
    metavar="N",
    help="[default: 1000; 200 where proofs would be slow]",
)
@click.option("--level", default=0.95, show_default=True, metavar="X", help="The level of the intervals.")
@time_limit_option
@seed_option
@click.option("--threads", type=click.IntRange(1, 1024), metavar="N", help="[default: up to 4]")
@input_options
def report(
    file: InputFile,
    order: Order,
    output: str | None,
    plot: tuple[str, ...],
    table: str | None,
    observer: str | None,
    replicates: int | None,
    level: float,
    time_limit: float,
    seed: int,
    threads: int | None,
) -> None:
    """Write one HTML page with the scale, its uncertainty and its fit.

    FILE is read as by 'lloc solve'. The time limit is for the whole report: at that, or at Ctrl-C, the page
    holds what is finished and says what is not.
    """
    clock = Run(time_limit)
    from lloc_opt.analysis import plots, reporting  # Here, so that --help does not wait for matplotlib.

    page = output or _default_page(file.path)
    outputs = [page, *plot, *filter(None, [table])]
    for place, path in enumerate(outputs):
        require_writable(path, file.path, *outputs[:place])
    for path in plot:
        plots.plot_format(path)
    answers = file.read_answers()
    with live_status() as show:
        found = reporting.report(
            answers,
            order=order,
            observer=observer,
            replicates=replicates,
            level=level,
            time_limit=max(clock.remaining - _SECONDS_TO_WRITE, clock.remaining / 2),
            seed=seed,
            threads=threads,
            on_status=lambda text: show(f"{clock.elapsed:.1f} s   {text}"),
        )
    found.write_html(page, Path(name_of(file.path)).name)
    for path in plot:
        found.write_plot(path)
    if table:
        found.write_csv(table)
    say(str(found.result))
    say_notes(found.notes)
    say(f"\nWrote {printable(', '.join(outputs))}.")
    if found.interrupted:
        sys.exit(EXIT_INTERRUPTED)


def _default_page(source: str) -> str:
    """A name that the user did not give may replace an earlier report, but nothing else."""
    page = Path("report.html" if source == STANDARD_INPUT else f"{Path(source).stem}-report.html")
    if page.is_file() and b"Made by lloc-opt" not in page.read_bytes():
        raise InputError(f"{page} exists and is not a report; name the page with --output")
    return str(page)

"""`lloc report`."""

import math
import re
import zlib
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from lloc_opt.cli.delivery import Delivery
from lloc_opt.cli.options import (
    InputFile,
    by_option,
    dask_option,
    input_options,
    seed_option,
    single_option,
    time_limit_option,
)
from lloc_opt.cli.printing import printable, say, say_notes, wrapped
from lloc_opt.cli.progress import live_status
from lloc_opt.formats.output import require_writable
from lloc_opt.formats.text import STANDARD_INPUT, name_of
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run

_SECONDS_TO_WRITE = 1.0
_LONGEST_SUFFIX = 80


@click.command()
@click.option("--output", "-o", metavar="HTML", help="The page.  [default: NAME-report.html, in this folder]")
@click.option("--plot", metavar="FILE", multiple=True, help="Also draw the scale as .png, .pdf or .svg.")
@click.option("--table", metavar="CSV", help="Also write each item's scale value and interval.")
@by_option("Compare the observers or conditions that this column names.")
@single_option(
    "--observer",
    metavar="COLUMN",
    help="The column that names the observer, or 'none'.  [default: a column such as Obs or participant]",
)
@click.option("--leave-out", metavar="OBSERVER", multiple=True, help="Ignore this observer. May be repeated.")
@click.option("--stimuli", metavar="FILE", help="A table of the items with their names or physical values.")
@click.option("--value-label", metavar="TEXT", help="The label of the figure's axis of physical values.")
@click.option("--scale-label", metavar="TEXT", help="The label of the figure's axis of the scale.")
@click.option("--lapse", type=float, metavar="X", help="Fix the lapse rate; 0 gives MLDS.  [default: fitted]")
@click.option(
    "--bias", type=float, metavar="X", help="Fix the lean to the first side, in d'.  [default: fitted]"
)
@click.option("--level", default=0.95, show_default=True, metavar="X", help="The level of the intervals.")
@click.option(
    "--replicates",
    type=click.IntRange(1),
    metavar="N",
    help="Add the least-violation placement to the table, with intervals from this many replicates.",
)
@time_limit_option
@seed_option
@click.option("--threads", type=click.IntRange(1, 1024), metavar="N", help="[default: all cores]")
@dask_option
@input_options
def report(
    file: InputFile,
    output: str | None,
    plot: tuple[str, ...],
    table: str | None,
    time_limit: float,
    **options: Any,
) -> None:
    """Write one HTML page with the scale, its uncertainty and its fit.

    FILE is read as by 'lloc solve'. The time limit is for the whole report: at that, or at Ctrl-C, the page
    holds what is finished and says what is not. A proof gets 10 s at most, unless you give a time limit.
    """
    with live_status() as show:
        # Here, so that --help does not wait for matplotlib, and another core compiles while it loads.
        from lloc_opt.analysis.figures import drawing
        from lloc_opt.analysis.page import reporting

        clock, by = Run(time_limit), options.pop("by")
        subset = _subset(file, by, options["leave_out"])
        page = output or _default_page(file.paths[0], subset)
        outputs = [page, *plot, *filter(None, [table])]
        for place, path in enumerate(outputs):
            require_writable(path, *file.paths, options["stimuli"], *outputs[:place])
        for path in plot:
            drawing.plot_format(path)
        if click.get_current_context().get_parameter_source("time_limit") != ParameterSource.DEFAULT:
            options["proof_limit"] = math.inf
        answers = file.read_answers()
        found = reporting.report(
            answers,
            by=(answers.column(*by) if by[1:] else by[0]) if by else None,
            time_limit=max(clock.remaining - _SECONDS_TO_WRITE, clock.remaining * 2 / 3),
            on_status=lambda text: show(f"{clock.elapsed:.1f} s   {text}"),
            **options,
        )
    title = ", ".join([Path(name_of(file.paths[0])).name, *subset])
    writers: list[Any] = [
        partial(found.write_html, title=title),
        *[found.write_plot] * len(plot),
        found.write_csv,
    ]
    with Delivery() as delivery:
        delivery.interrupted = found.interrupted
        written = [
            path for path, write in zip(outputs, writers, strict=False) if delivery.attempt(write, path)
        ]
        delivery.attempt(_show, found.summary, found.notes, written)


def _show(summary: list[str], notes: tuple[str, ...], written: list[str]) -> None:
    for paragraph in summary:
        say(wrapped(printable(paragraph), indent=2))
    say_notes(notes)
    if written:
        say(f"\nWrote {printable(', '.join(written))}.")


def _subset(file: InputFile, by: tuple[str, ...], leave_out: tuple[str, ...]) -> list[str]:
    """What tells this report from others on the same file."""
    parts = [f"and {len(file.paths) - 1} more"] * (len(file.paths) > 1)
    parts += [f"sheet {sheet}"] if (sheet := file.options.get("sheet")) else []
    parts += [f"{column}={'+'.join(values)}" for column, values in file.options["where"].items()]
    return parts + [f"by {'+'.join(by)}"] * bool(by) + [f"without {'+'.join(leave_out)}"] * bool(leave_out)


def _default_page(source: str, subset: list[str]) -> str:
    """A name that the user did not give may replace an earlier report, but nothing else."""
    words = "-".join(subset).replace(" ", "_")
    suffix = re.sub(r"[^\w=+.-]", "_", words).encode()[:_LONGEST_SUFFIX].decode(errors="ignore")
    if suffix != words:  # Subsets that differ only in what a file name cannot hold still get a page each.
        suffix += f"-{zlib.crc32(ascii(words).encode()):08x}"
    stem = "" if source == STANDARD_INPUT else Path(source).stem
    page = Path("-".join(filter(None, [stem, suffix, "report.html"])))
    if page.is_file() and b"Made by lloc-opt" not in page.read_bytes():
        raise InputError(f"{page} exists and is not a report; name the page with --output")
    return str(page)

"""Measure the tables of docs/benchmarks.md, print them, and fail on any wrong answer.

python scripts/benchmark.py exact auto --data DATA --write
python scripts/benchmark.py regression --data DATA --against OTHER/.venv/bin/python --cpu
python scripts/benchmark.py reach --data DATA --match 'eggs30*' --drop 1 --time-limit 20
"""

import shlex
from itertools import islice
from pathlib import Path
from typing import Any

import click
from cases import numbers
from tables import (
    approx,
    cblearn,
    long_proofs,
    planning,
    reach,
    regression,
    scales,
    startup,
    stopping,
    versus,
)
from tables.settings import Missing, Rows, Settings

import lloc_opt
from lloc_opt.formats.output import whole_file
from lloc_opt.runtime.jit import running_as

PAGE = Path(__file__).parents[1] / "docs/benchmarks.md"

_EXACT = [versus.exact, versus.small, versus.auto, reach.reach, regression.regression]
_INEXACT = [
    cblearn.fit,
    cblearn.embed,
    approx.approx,
    scales.coverage,
    scales.held_out,
    scales.dimension,
    scales.verdicts,
    planning.planning,
    planning.real_planning,
    planning.salmon,
    planning.forecasts,
    planning.planner_speed,
]
_RUNTIME = [regression.features, startup.start_up, stopping.stopping, long_proofs.long_proofs]
TABLES = {table.__name__.replace("_", "-"): table for table in _EXACT + _INEXACT + _RUNTIME}

_LIST = "\b\nTables:\n" + "\n".join(f"  {name:14}{table.__doc__}" for name, table in TABLES.items())
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def command_of(name: str, settings: Settings) -> str:
    """The command, with the options that change what the table measures."""
    words = ["python", "scripts/benchmark.py", name]
    for pattern in settings.match:
        words += ["--match", pattern]
    seeds = ",".join(map(str, settings.seeds)) or None
    numeric = {"time-limit": settings.time_limit, "experiments": settings.experiments, "drop": settings.drop}
    for option, value in {"seeds": seeds, **numeric}.items():
        words += [] if value is None else [f"--{option}", str(value)]
    return shlex.join(words + ["--cpu"] * settings.cpu)


def around_table(name: str) -> tuple[str, str]:
    """The page before and after this table."""
    before, start, rest = PAGE.read_text("utf-8").partition(f"<!-- table {name} -->\n")
    inside, end, after = rest.partition("<!-- end -->")
    if not end or "<!--" in inside:
        raise click.UsageError(f"{PAGE} has no markers for table {name}")
    return before + start, end + after


def runnable_rows(name: str, settings: Settings, skipped: list[str]) -> Rows:
    """The header, and each row that lacks no option. The others are named, and added to `skipped`."""
    begun: list[str] = []
    while True:
        try:
            yield from islice(TABLES[name](settings._replace(begun=begun)), int(bool(skipped)), None)
            return
        except Missing as error:
            if not begun or begun[-1] in skipped:
                raise
            skipped.append(begun[-1])
            click.echo(f"Skipped {begun[-1]}: {error.message}.", err=True)


def measure(name: str, settings: Settings, skipped: list[str]) -> list[str]:
    """The lines of the table, each printed as soon as it is known."""
    lines: list[str] = []
    for cells in runnable_rows(name, settings, skipped):
        rule = "" if lines else "\n" + "|---" * len(cells) + "|"
        lines.append(f"| {' | '.join(map(str, cells))} |{rule}")
        click.echo(lines[-1])
    if len(lines) < 2:
        raise click.UsageError(f"no row of table {name} fits --match and has its data")
    return lines


@click.command(help=__doc__.replace("\n\n    ", "\n\n\b\n    "), epilog=_LIST)
@click.argument("names", metavar="TABLE...", nargs=-1, required=True, type=click.Choice(list(TABLES)))
@click.option("--data", type=_FOLDER, help="The folder of public data.")
@click.option("--against", type=_FILE, help="The Python of another checkout, for regression.")
@click.option("--cblearn", type=_FILE, help="The Python of an environment that has cblearn.")
@click.option("--salmon", type=_FILE, help="The Python of an environment that has salmon-triplets.")
@click.option("--match", multiple=True, help="Only the rows whose name fits one of these patterns.")
@click.option("--seeds", type=numbers, default="", help="Generate with these seeds, such as 1,2,3.")
@click.option("--time-limit", type=click.FloatRange(0.001), help="In place of the table's own cap.")
@click.option("--experiments", type=click.IntRange(1), help="For each row of a table that simulates.")
@click.option("--drop", type=click.IntRange(0), metavar="SEED", help="For reach: drop an item of each file.")
@click.option("--cpu", is_flag=True, help="For regression and features: count processor time.")
@click.option("--figure", type=Path, help="For approx: draw the table in this file.")
@click.option("--write", is_flag=True, help="Put each table and its command into docs/benchmarks.md.")
def main(names: tuple[str, ...], write: bool, **options: Any) -> None:
    settings = Settings(**options)
    click.get_current_context().with_resource(running_as("compiled"))  # As in a process that is warm.
    for name in names if write else ():
        around_table(name)  # Fails before any time is spent.
    for name in names:
        skipped: list[str] = []
        lines = measure(name, settings, skipped)
        click.echo()
        if write and skipped:
            raise click.UsageError(f"table {name} was not written, as it lacks {len(skipped)} rows")
        if write:
            before, after = around_table(name)
            with whole_file(PAGE) as file:
                file.write(before + "\n".join(lines) + f"\n\n`{command_of(name, settings)}` " + after)


if __name__ == "__main__":
    try:
        main()
    except (lloc_opt.InputError, lloc_opt.SolverError, OSError) as error:
        raise SystemExit(f"Error: {error}") from None

"""`lloc check`."""

import json
import sys

import click

import lloc_opt
from lloc_opt.cli.delivery import Delivery
from lloc_opt.cli.drawing import draw_line
from lloc_opt.cli.main import EXIT_REJECTED, EXIT_UNDECIDED
from lloc_opt.cli.options import InputFile, input_options, json_option, seed_option, time_limit_option
from lloc_opt.cli.printing import aligned, printable, say, say_notes
from lloc_opt.cli.progress import live_progress
from lloc_opt.formats.output import require_writable
from lloc_opt.formats.reading import Answers
from lloc_opt.problem.check_result import CheckResult
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.margins import format_margin
from lloc_opt.problem.orders import Order
from lloc_opt.runtime.run import Run

_MOST_LISTED = 200
_EXIT_STATUS = {"satisfiable": 0, "conflict": EXIT_REJECTED, "undecided": EXIT_UNDECIDED}


@click.command()
@time_limit_option
@seed_option
@json_option
@click.option("--certificate", metavar="FILE", help="Write a proof that 'lloc verify' checks.")
@input_options
def check(
    file: InputFile, order: Order, time_limit: float, seed: int, as_json: bool, certificate: str | None
) -> None:
    """Decide whether every comparison can hold at once.

    Prints positions that satisfy them all (exit status 0), or the lines of FILE that conflict (1), unless the
    time runs out first (3).
    """
    clock = Run(time_limit)  # Reading counts against the limit.
    require_writable(certificate, *file.paths)
    answers = file.read_answers()
    with Delivery() as delivery:
        with live_progress() as show:
            result = delivery.answer(
                lloc_opt.check, answers.instance, None, order, clock.remaining, seed, show, certificate, True
            )
        delivery.attempt(_show, result, answers, as_json)
    sys.exit(_EXIT_STATUS[result.status])


def _show(result: CheckResult, answers: Answers, as_json: bool) -> None:
    lines = result.conflict and answers.lines[result.conflict].tolist()
    files = lines and answers.files.select(result.conflict).to_list()
    if as_json:
        say(json.dumps(result.to_json() | {"conflict_lines": lines, "conflict_files": files}, indent=2))
        return
    say(str(result))
    if result.positions:
        say(f"\n{draw_line(result.positions)}")
    if result.widest_margin:
        margin, proved = format_margin(result.widest_margin), result.widest_margin_proved
        say(f"\nThe widest margin by which all can hold is {'' if proved else 'at least '}{margin}.")
    if result.conflict:
        say(f"\n{_listing(answers.instance.select(result.conflict), answers.places(result.conflict))}")
    say_notes(result.notes)


def _listing(conflict: Instance, lines: list[str]) -> str:
    header = ["anchor", "near", "far"] if conflict.is_triplets else ["near1", "near2", "far1", "far2"]
    listed = zip(lines[:_MOST_LISTED], conflict.label_rows(), strict=False)
    cells = [["line", *header], *([printable(line), *map(printable, row)] for line, row in listed)]
    table = [row.rstrip() for row in aligned(cells, ">" + "<" * len(header))]
    if len(lines) > _MOST_LISTED:
        table.append(f"These are the first {_MOST_LISTED}; --json gives them all.")
    return "\n".join(table)

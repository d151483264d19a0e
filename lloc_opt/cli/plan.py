"""`lloc plan`."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

import click

import lloc_opt
from lloc_opt.cli.delivery import Delivery
from lloc_opt.cli.options import InputFile, comma_list, optional_input_options, seed_option, time_limit_option
from lloc_opt.cli.printing import aligned, printable, say, say_notes, wrapped
from lloc_opt.cli.progress import live_status
from lloc_opt.formats.cells import code_key
from lloc_opt.formats.output import require_writable, write_table
from lloc_opt.formats.reading import Answers
from lloc_opt.formats.table import places_named
from lloc_opt.planning.questions import KINDS
from lloc_opt.problem.orders import Order, resolve_order
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run

if TYPE_CHECKING:
    from lloc_opt.planning.forecast import Forecast
    from lloc_opt.planning.planner import Planner

_POSITIVE = click.FloatRange(0, 1000, min_open=True)


@click.command()
@click.option(
    "--stimuli", metavar="N|A,B,C", help="How many stimuli, or their names.  [default: those of FILE]"
)
@click.option("--kind", type=click.Choice(KINDS), help="Of question.  [default: triplets, or as in FILE]")
@click.option("--before", metavar="A,B,...", multiple=True, help="These lie in this order. May be repeated.")
@click.option("--d-prime", type=_POSITIVE, metavar="X", help="The length to expect of the scale, in d'.")
@click.option("--width", type=_POSITIVE, metavar="X", help="Say how many trials give intervals this wide.")
@click.option("--table", metavar="CSV", help="Write the widths to expect.")
@click.option("--plot", metavar="FILE", help="Draw them as .png, .pdf or .svg.")
@click.option("--output", "-o", metavar="CSV|JSON", help="Write the next trials, as a list of conditions.")
@click.option(
    "--trials", type=click.IntRange(1), metavar="N", help="How many to write.  [default: one block]"
)
@click.option("--block-size", type=click.IntRange(1), default=20, show_default=True, metavar="N")
@time_limit_option
@seed_option
@optional_input_options
def plan(
    file: InputFile,
    order: Order,
    stimuli: str | None,
    kind: str | None,
    before: tuple[str, ...],
    d_prime: float | None,
    width: float | None,
    table: str | None,
    plot: str | None,
    output: str | None,
    trials: int | None,
    block_size: int,
    time_limit: float,
    seed: int,
) -> None:
    """Say how many trials an experiment needs or, with --output, write its next ones.

    FILE holds the answers so far, or those of a pilot, and is read as by 'lloc solve'. Without any, give
    --stimuli, and for a forecast --d-prime.
    """
    from lloc_opt.planning.conditions import write_conditions  # Here, so that --help does not wait for SciPy.
    from lloc_opt.planning.forecast import Expected, forecast

    if (output and (d_prime or width or table or plot)) or (trials and not output):
        raise InputError("ask for either a list (--output, --trials) or a forecast (--d-prime, --width, ...)")
    for path in (output, table, plot):
        require_writable(path, *file.paths)
    answers = file.read_answers() if file.paths else None
    new_planner = _planners(answers, stimuli, order, kind, list(map(comma_list, before)))
    planner = new_planner(seed)
    if output:
        planner.add(answers or [])
        write_conditions(output, planner, trials or block_size, block_size, _last_block(answers) + 1)
        say(
            f"Wrote {trials or block_size:,} trials on {len(planner.items):,} stimuli to {printable(output)}."
        )
        unseen = ["Only stimuli that were answered about are planned for. Name any others with --stimuli."]
        say_notes(
            [*answers.instance.notes, *unseen * (not (stimuli or isinstance(order, list)))] if answers else ()
        )
        return
    if plot:
        from lloc_opt.analysis.figures import plots

        plots.plot_format(plot)
    with live_status() as show, Run(time_limit, seed) as run:
        show("simulating experiments")
        if d_prime:
            expected = Expected.of_length(len(planner.items), d_prime)
        elif answers:
            pilot = lloc_opt.probit(answers, planner.items if planner.is_ordered else "free", seed=seed)
            expected = Expected.like(pilot, planner)
        else:
            raise InputError("a forecast needs --d-prime, or a file of a pilot's answers")
        found = forecast(new_planner, expected, block_size, run)
    with Delivery() as delivery:
        delivery.interrupted = run.stopped_by == "interrupt"
        delivery.attempt(_show, found, width, block_size)
        if table:
            rows = zip(found.trials.tolist(), found.usual.round(4), found.planned.round(4), strict=True)
            delivery.attempt(write_table, table, ["trials", "usual", "planned"], rows)
        if plot:
            delivery.attempt(
                plots.save, plots.widths_figure(found.trials.tolist(), found.usual, found.planned), plot
            )


def _planners(
    answers: Answers | None, stimuli: str | None, order: Order, kind: str | None, before: list[list[str]]
) -> Callable[[int], "Planner"]:
    """What is not given is as in the answers."""
    instance, items = answers and answers.instance, list[Hashable]()
    if stimuli:
        is_count = stimuli.isdecimal() and len(stimuli) < 7
        items += map(str, range(1, int(stimuli) + 1)) if is_count else comma_list(stimuli)
    elif isinstance(order, list) or instance:
        items += order if isinstance(order, list) else instance.labels if instance else ()
    else:
        raise InputError("give --stimuli, or a file of answers")
    if instance and order is None and (ranked := resolve_order(instance, None)) is not None:
        order = [instance.labels[item] for item in ranked]
        if len(order) < len(items):
            raise InputError("the answers so far give the order of only some stimuli; give --order")
    kind = kind or ("quadruples" if instance and not instance.is_triplets else "triplets")
    return lambda seed: lloc_opt.Planner(items, order, seed, kind=kind, before=before)


def _last_block(answers: Answers | None) -> int:
    blocks = set(answers.column("block")) if answers and places_named(answers.header, "block") else ()
    return max((int(number) for number in map(code_key, blocks) if not isinstance(number, str)), default=0)


def _show(found: "Forecast", width: float | None, block_size: int) -> None:
    rows = zip(found.trials, found.usual, found.planned, strict=True)
    cells = ([f"{count:,}", f"{usual:.3f}", f"{planned:.3f}"] for count, usual, planned in rows)
    say("The width to expect of a 95% interval, on the scale from 0 to 1:\n")
    say("\n".join(aligned([["trials", "usual", "planned"], *cells], ">>>")))
    if width:
        needs = "about {:,} trials of the usual design, or {:,} planned ones".format(*found.trials_for(width))
        say(f"\n{wrapped(f'A width of {width:g} takes {needs}.')}")
    each = f"Each width is the median of {found.simulations} simulated experiments"
    say_notes([f"{each}. Planned questions are chosen afresh after every {block_size} answers."])

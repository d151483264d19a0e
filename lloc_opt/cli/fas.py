"""`lloc fas`."""

import json
import sys

import click

import lloc_opt
from lloc_opt.arc_set.result import ArcSetResult
from lloc_opt.cli.main import EXIT_INTERRUPTED
from lloc_opt.cli.options import json_option, seed_option, time_limit_option
from lloc_opt.cli.printing import printable, say, say_notes
from lloc_opt.cli.progress import live_progress
from lloc_opt.formats.graphs import LAYOUTS, read_graph
from lloc_opt.formats.output import require_writable
from lloc_opt.runtime.run import Run

_MOST_NODES_SHOWN = 300
_MOST_ARCS_SHOWN = 20

layout_option = click.option(
    "--layout", type=click.Choice(LAYOUTS), help="What FILE holds.  [default: told from its contents]"
)


@click.command()
@click.argument("file")
@layout_option
@time_limit_option
@seed_option
@json_option
@click.option("--certificate", metavar="FILE", help="Write a proof that 'lloc verify' checks.")
def fas(
    file: str, layout: str | None, time_limit: float, seed: int, as_json: bool, certificate: str | None
) -> None:
    """Find a minimum feedback arc set or a Kemeny ranking, and prove it.

    FILE, or - for standard input, holds an edge list (tail, head and perhaps a weight on each line), a square
    matrix as in LOLIB, or rankings ("name: best ... worst" on each line).
    """
    clock = Run(time_limit)  # Reading counts against the limit.
    require_writable(certificate, file)
    graph = read_graph(file, layout)
    with live_progress() as show:
        result = lloc_opt.feedback_arc_set(graph, clock.remaining, seed, show, certificate=certificate)
    if as_json:
        say(json.dumps(result.to_json()))
    else:
        _show(result)
    if result.stopped_by == "interrupt":
        sys.exit(EXIT_INTERRUPTED)


def _show(result: ArcSetResult) -> None:
    nodes = [printable(node) for node in result.order[:_MOST_NODES_SHOWN]]
    arcs = [f"{printable(tail)} -> {printable(head)}" for tail, head in result.arcs[:_MOST_ARCS_SHOWN]]
    say(f"{result}\n")
    say(f"Order: {_listed(nodes, len(result.order))}")
    say(f"Backward arcs: {_listed(arcs, len(result.arcs))}")
    say_notes(result.notes)


def _listed(shown: list[str], total: int) -> str:
    rest = f" and {total - len(shown):,} more (--json lists all)" if total > len(shown) else ""
    return (", ".join(shown) or "none") + rest

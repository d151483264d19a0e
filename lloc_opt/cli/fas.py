"""`lloc fas`."""

import json

import click

import lloc_opt
from lloc_opt.arc_set.result import ArcSetResult
from lloc_opt.cli.delivery import Delivery
from lloc_opt.cli.options import InputFile, graph_options, json_option, seed_option, time_limit_option
from lloc_opt.cli.printing import printable, say, say_notes
from lloc_opt.cli.progress import live_progress
from lloc_opt.formats.output import require_writable, write_table
from lloc_opt.runtime.run import Run

_MOST_NODES_SHOWN = 300
_MOST_ARCS_SHOWN = 20


@click.command()
@time_limit_option
@seed_option
@json_option
@click.option("--output", metavar="CSV", help="Write the rank of each node.")
@click.option("--certificate", metavar="FILE", help="Write a proof that 'lloc verify' checks.")
@graph_options
def fas(
    file: InputFile,
    layout: str | None,
    time_limit: float,
    seed: int,
    as_json: bool,
    output: str | None,
    certificate: str | None,
) -> None:
    """Find a minimum feedback arc set or a Kemeny ranking, and prove it.

    FILE, or - for standard input, holds arcs (tail, head and perhaps a weight on each line; a table of
    results; DIMACS), a square matrix as in LOLIB, or rankings ("name: best ... worst"; PrefLib; ranks).
    """
    clock = Run(time_limit)  # Reading counts against the limit.
    require_writable(output, *file.paths)
    require_writable(certificate, *file.paths, output)
    graph = file.read_graph(layout)
    with Delivery() as delivery:
        with live_progress() as show:
            result = delivery.answer(
                lloc_opt.feedback_arc_set, graph, clock.remaining, seed, show, certificate=certificate
            )
        delivery.attempt(_show, result, as_json)
        if output:
            ranks = ([node, rank] for rank, node in enumerate(result.order, 1))
            delivery.attempt(write_table, output, ["node", "rank"], ranks)


def _show(result: ArcSetResult, as_json: bool) -> None:
    if as_json:
        say(json.dumps(result.to_json()))
        return
    nodes = [printable(node) for node in result.order[:_MOST_NODES_SHOWN]]
    arcs = [f"{printable(tail)} -> {printable(head)}" for tail, head in result.arcs[:_MOST_ARCS_SHOWN]]
    say(f"{result}\n")
    say(f"Order: {_listed(nodes, len(result.order))}")
    say(f"Backward arcs: {_listed(arcs, len(result.arcs))}")
    say_notes(result.notes)


def _listed(shown: list[str], total: int) -> str:
    rest = f" and {total - len(shown):,} more (--json lists all)" if total > len(shown) else ""
    return (", ".join(shown) or "none") + rest

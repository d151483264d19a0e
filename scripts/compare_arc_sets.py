"""Time `feedback_arc_set` beside igraph's two exact methods, in one run, and fail on any disagreement.

    python scripts/compare_arc_sets.py --reference DATA/fas/reference.csv --match 'lolib_io/*'
    python scripts/compare_arc_sets.py --tournaments 30,50 --noise 0.1 --sparse 200:500 --seeds 1,2

Both solvers get one thread, the same shuffled graph, already built, and an untimed warm-up. igraph has no
time limit, so it runs in a child process: first method ip_cg, up to the cap, and then ip_ti, up to the time
that ip_cg took. A run that proves nothing counts as its limit and is marked with ">".
"""

import csv
import multiprocessing
import time
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatch
from itertools import product
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import geometric_mean

import click
import numpy as np

import lloc_opt
from lloc_opt.arc_set.graph import Graph
from lloc_opt.formats.graphs import read_graph
from lloc_opt.problem.weights import Weight

# Short runs are noisy, so the fastest of a few counts.
_REPEATS = 3
_SHORT_SECONDS = 0.2

# Method ip_ti writes out every triangle, which takes gigabytes past this size.
_MAX_NODES_FOR_TRIANGLES = 250

Case = tuple[str, Graph, Weight | None]


def tournament(size: int, noise: float, seed: int) -> Graph:
    """A transitive tournament in which each arc is reversed with probability `noise`."""
    first, second = np.triu_indices(size, 1)
    flip = np.random.default_rng(seed).random(len(first)) < noise
    return Graph.from_indices(range(size), np.where(flip, second, first), np.where(flip, first, second))


def sparse(size: int, num_arcs: int, seed: int) -> Graph:
    return Graph.from_indices(range(size), *np.random.default_rng(seed).integers(size, size=(2, num_arcs)))


def shuffled(graph: Graph) -> Graph:
    rng = np.random.default_rng(0)
    nodes, arcs = rng.permutation(graph.num_nodes), rng.permutation(len(graph.weights))
    tails, heads = nodes[graph.tails[arcs]], nodes[graph.heads[arcs]]
    return replace(graph, tails=tails, heads=heads, weights=graph.weights[arcs])


def published(reference: Path, match: str) -> Iterator[Case]:
    with open(reference, encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if any(fnmatch(row["file"], pattern) for pattern in match.split(",")):
                yield row["file"], read_graph(reference.parent / row["file"]), int(row["min_weight"])


def ours(graph: Graph, limit: float) -> tuple[Weight, Weight, float]:
    times: list[float] = []
    while len(times) < _REPEATS and sum(times) < _SHORT_SECONDS:
        start = time.perf_counter()
        result = lloc_opt.feedback_arc_set(graph, limit)
        times.append(time.perf_counter() - start)
    return result.lower_bound, result.weight, min(times)


def _run_igraph(graph: Graph, method: str, parent: Connection) -> None:
    import igraph

    igraph.Graph([(0, 1), (1, 2), (2, 0)], directed=True).feedback_arc_set(method=method)
    built = igraph.Graph(graph.num_nodes, np.stack([graph.tails, graph.heads], 1).tolist(), directed=True)
    weights = graph.weights.tolist()
    parent.send("ready")
    for _ in range(_REPEATS):
        start = time.perf_counter()
        arcs = built.feedback_arc_set(weights, method)
        parent.send((graph.weight_of(graph.weights[arcs].sum()), time.perf_counter() - start))


def igraph_best(graph: Graph, cap: float) -> tuple[Weight | None, float]:
    weight, least = None, cap
    context = multiprocessing.get_context("spawn")
    for method in ["ip_cg", "ip_ti"] if graph.num_nodes <= _MAX_NODES_FOR_TRIANGLES else ["ip_cg"]:
        answers, child_end = context.Pipe(duplex=False)
        child = context.Process(target=_run_igraph, args=(graph, method, child_end), daemon=True)
        child.start()
        child_end.close()
        answers.recv()
        for _ in range(_REPEATS):
            if not answers.poll(1.1 * least if weight is not None else least):
                break
            weight, seconds = answers.recv()
            least = min(least, seconds)
            if seconds > _SHORT_SECONDS:
                break
        child.kill()
        child.join()
    return weight, least


def _words(text: str) -> list[str]:
    return [word for word in text.split(",") if word]


@click.command(help=__doc__.replace("\n\n    ", "\n\n\b\n    "))
@click.option("--reference", type=click.Path(exists=True, path_type=Path), help="Files and their optima.")
@click.option("--match", default="*", help="Only files whose name fits one of these patterns.")
@click.option("--tournaments", type=_words, default="", help="Generate tournaments of these sizes.")
@click.option("--noise", default=0.1, show_default=True, help="The share of their arcs that is reversed.")
@click.option("--sparse", "shapes", type=_words, default="", help="Generate random graphs: NODES:ARCS,...")
@click.option("--seeds", type=_words, default="0", help="One generated graph for each.")
@click.option("--time-limit", default=60.0, show_default=True, help="Ours, in seconds.")
@click.option("--cap", default=30.0, show_default=True, help="igraph's, in seconds; 0 leaves it out.")
def main(
    reference: Path | None,
    match: str,
    tournaments: list[str],
    noise: float,
    shapes: list[str],
    seeds: list[str],
    time_limit: float,
    cap: float,
) -> None:
    cases = list(published(reference, match)) if reference else []
    for size, seed in product(tournaments, seeds):
        cases.append(
            (f"tournament {size}, {noise}, seed {seed}", tournament(int(size), noise, int(seed)), None)
        )
    for shape, seed in product(shapes, seeds):
        cases.append((f"sparse {shape}, seed {seed}", sparse(*map(int, shape.split(":")), int(seed)), None))
    for graph in (tournament(10, 0.5, 0), tournament(20, 0.5, 0), sparse(100, 300, 0)):
        lloc_opt.feedback_arc_set(graph, None)
    click.echo(f"{'graph':<40}{'weight':>16}{'seconds':>10}{'igraph':>10}{'ratio':>10}")
    ratios, num_proved = [], 0
    for name, graph, optimum in cases:
        bound, weight, seconds = ours(shuffled(graph), time_limit)
        num_proved += bound == weight
        found, mark = (f"{weight}", "") if bound == weight else (f"{bound}..{weight}", ">")
        line, theirs = f"{name:<40}{found:>16}{f'{mark}{seconds:.4f}':>10}", None
        if cap:
            theirs, their_seconds = igraph_best(shuffled(graph), cap)
            ratios.append(their_seconds / seconds)
            line += f"{'>' * (theirs is None) + f'{their_seconds:.4f}':>10}{ratios[-1]:>9.1f}x"
        click.echo(line)
        for source, value in (("the reference", optimum), ("igraph", theirs)):
            if value is not None and not bound <= value <= weight:
                raise click.ClickException(f"{name}: {source} has {value}, outside {bound}..{weight}")
    click.echo(f"proved {num_proved} of {len(cases)}")
    if ratios:
        click.echo(
            f"igraph over ours: geometric mean {geometric_mean(ratios):.1f}x, least {min(ratios):.1f}x"
        )


if __name__ == "__main__":
    main()

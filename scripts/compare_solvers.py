"""Time our engines beside other solvers, in one run, and fail on any disagreement.

    python scripts/compare_solvers.py instances
    python scripts/compare_solvers.py --family flip,gauss --sizes 10,12 --seeds 1,2 --engines search,milp
    python scripts/compare_solvers.py --reference DATA/reference.csv --set small --order natural
    python scripts/compare_solvers.py instances --engines all --peers all --table runs.csv --plot runs.png

Every solver gets one thread, the same shuffled instance and an untimed warm-up. Its time covers netting the
rows, building its model and solving. A run that proves nothing counts as the cap and is marked with ">".
A ratio is the other solver's time over that of the first engine. Claims of big-M solvers that an exact
answer contradicts are counted, and under --margin they do not fail the run.
"""

from fnmatch import fnmatch
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import click
from cases import Case, from_files, generated, numbers, shuffled, words
from peers import PEERS, Answer, Solver, is_installed
from standings import Answers, aligned, line_of, plot_results, summary, write_results
from timing import timed, warm_runs

import lloc_opt
from lloc_opt.formats.output import require_writable
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.orders import Order
from lloc_opt.runtime.jit import running_as

_ENGINES = ["auto", "search", "maxsat", "milp", "cells", "anneal", "approx"]


def ours(engine: str, instance: Instance, order: Order, cap: float, margin: float | None = None) -> Answer:
    chosen = lloc_opt.Milp(margin=margin) if margin else engine
    result, seconds = timed(lambda: lloc_opt.solve(instance, None, chosen, order, cap, threads=1))
    return Answer(result.violated, result.lower_bound, seconds)


def measure(solver: Solver, case: Case, cap: float, repeats: int = 3) -> Answer | None:
    """The fastest of up to `repeats` warm runs, or None if the solver refuses the case."""
    try:
        runs = warm_runs(lambda: solver(case.instance, case.order, cap), repeats)
    except lloc_opt.InputError:
        return None
    fastest = min((run.answer for run in runs), key=lambda answer: answer.seconds)
    return fastest if fastest.proved else fastest._replace(seconds=cap)


def disagreement(case: Case, answers: Answers) -> str | None:
    """A bound that one source claims and another one's placement beats."""
    bounds = {name: answer.bound for name, answer in answers.items() if answer}
    reached = {name: answer.violated for name, answer in answers.items() if answer}
    bounds["the reference"] = case.optimum or 0
    reached["the reference"] = case.best_known if case.optimum is None else case.optimum
    for (claimant, bound), (finder, value) in product(bounds.items(), reached.items()):
        if value is not None and value < bound:
            return f"{case.name}: {claimant} claims at least {bound}, but {finder} reaches {value}"
    return None


def _exact(answers: Answers, *also: str) -> Answers:
    return {name: answer for name, answer in answers.items() if name in (*_ENGINES, "z3", *also)}


def _solvers(engines: list[str], peers: list[str], margin: float | None) -> dict[str, Solver]:
    engines, peers = _ENGINES if engines == ["all"] else engines, list(PEERS) if peers == ["all"] else peers
    if unknown := (set(engines) - set(_ENGINES)) | (set(peers) - set(PEERS)):
        raise click.UsageError(f"unknown engine or peer: {', '.join(sorted(unknown))}")
    if margin and set(engines) - {"auto", "milp"}:
        raise click.UsageError("of our engines, only auto and milp take a margin")
    solvers: dict[str, Solver] = {name: partial(ours, name) for name in engines}
    for name in peers:
        if is_installed(name):
            solvers[name] = PEERS[name]
        else:
            click.echo(f"{name} is not installed, so it is left out.", err=True)
    if not solvers:
        raise click.UsageError("there is no solver to run")
    return {name: partial(solver, margin=margin) for name, solver in solvers.items()} if margin else solvers


@click.command(help=__doc__.replace("\n\n    ", "\n\n\b\n    "))
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--reference", type=click.Path(exists=True, path_type=Path), help="A table of known optima.")
@click.option("--set", "sets", type=words, default="", help="Only files of these sets of the reference.")
@click.option("--match", default="*", help="Only instances whose name fits this pattern.")
@click.option("--family", "families", type=words, default="", help="Generate: flip, gauss or both.")
@click.option("--sizes", type=numbers, default="10", help="Numbers of items to generate.")
@click.option("--seeds", type=numbers, default="0", help="One generated instance for each.")
@click.option("--rows", "num_rows", type=int, help="Draw this many questions, and not each one once.")
@click.option("--noise", default=0.1, show_default=True)
@click.option("--heaviest", type=click.IntRange(1), default=1, help="Generate weights from 1 to this.")
@click.option("--quadruples", is_flag=True, help="Generate quadruples.")
@click.option("--order", type=click.Choice(["free", "natural"]), default="free", help="Generated: planted.")
@click.option("--margin", type=click.FloatRange(0, 1, min_open=True), help="Rows must hold by this much.")
@click.option("--engines", type=words, default="auto", show_default=True, help="Our engines, or all.")
@click.option("--peers", type=words, default="z3", show_default=True, help=f"{', '.join(PEERS)}, all or ''.")
@click.option("--time-limit", "cap", default=60.0, show_default=True, help="The cap on each run, in seconds.")
@click.option("--repeats", type=click.IntRange(1), default=3, show_default=True, help="For short runs.")
@click.option("--shuffle-seed", default=0, show_default=True)
@click.option("--table", type=Path, help="Write every run to this CSV file.")
@click.option("--plot", type=Path, help="Draw instances proved against time in this PNG, SVG or PDF file.")
def main(
    paths: tuple[Path, ...],
    reference: Path | None,
    sets: list[str],
    match: str,
    families: list[str],
    sizes: list[int],
    seeds: list[int],
    order: str,
    margin: float | None,
    engines: list[str],
    peers: list[str],
    cap: float,
    repeats: int,
    shuffle_seed: int,
    table: Path | None,
    plot: Path | None,
    **shape: Any,
) -> None:
    if plot and plot.suffix not in (".png", ".svg", ".pdf"):
        raise click.UsageError("--plot must end in .png, .svg or .pdf")
    require_writable(table, reference, *paths)
    require_writable(plot, table)
    solvers = _solvers(engines, peers, margin)
    click.get_current_context().with_resource(running_as("compiled"))  # As in a process that is warm.
    cases = list(from_files(paths, order == "natural", reference, sets))
    for family, size, seed in product(families, sizes, seeds):
        cases.append(generated(family, size, seed, order == "natural", **shape))
    cases = [shuffled(case, shuffle_seed) for case in cases if fnmatch(case.name, match)]
    cases = [case.without_known_values() if margin else case for case in cases]
    if not cases:
        raise click.UsageError("no instances: give files, folders, --reference or --family")
    names = list(solvers)
    header = ["instance", *(cell for name in names for cell in (name, "seconds"))]
    header += [f"{name}/{names[0]}" for name in names[1:]]
    click.echo(aligned(header, header))
    results = []
    for case in cases:
        results.append({name: measure(solver, case, cap, repeats) for name, solver in solvers.items()})
        click.echo(aligned(line_of(case, results[-1]), header))
    click.echo("\n".join(summary(names, results)))
    for name in sorted(set(names) - {*_ENGINES, "z3"}):
        wrong = [
            disagreement(case, _exact(answers, name)) for case, answers in zip(cases, results, strict=True)
        ]
        click.echo(f"{name}: {sum(map(bool, wrong))} of {len(cases)} claims contradicted")
    if table:
        write_results(table, cases, results)
    if plot:
        plot_results(plot, names, results, cap)
    if faults := [
        fault for fault in map(disagreement, cases, map(_exact, results) if margin else results) if fault
    ]:
        raise click.ClickException("solvers disagree\n" + "\n".join(faults))


if __name__ == "__main__":
    try:
        main()
    except (lloc_opt.InputError, lloc_opt.SolverError) as error:
        raise SystemExit(f"Error: {error}") from None

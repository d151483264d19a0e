"""How well the scales, their intervals and the verdicts do on simulated observers and on public data.

    python scripts/measure_coverage.py TABLE [--only PATTERN] [--experiments N] [--seed N] [--data FOLDER]

Each function in TABLES returns the rows of one table, the header first. Ends that are pinned at 0 and 1 are
not counted. Probit MLDS is always told the true order.
"""

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
from observers import AWKWARD, GROWING, USUAL, Design, answers_about, experiment, probit_mlds, shape

import lloc_opt
from lloc_opt.analysis.alignment import aligned
from lloc_opt.analysis.held_out import HeldOut, cross_validate
from lloc_opt.analysis.observed import Observed
from lloc_opt.analysis.solved import Solved
from lloc_opt.problem.arrays import Floats
from lloc_opt.runtime.run import Run

Rows = Iterator[list[Any]]

EGGS = ["30__RandomSampling", "30__CrowdKernel", "30__STE", "30__UncertaintySampling", "300__Random"]
EGGS += ["300__Uncertainty"]
# A simulation cannot wait for proofs, and needs none.
_SECONDS_TO_SOLVE = 0.1


class Options(NamedTuple):
    experiments: int = 100
    seed: int = 1000
    only: str = "*"
    data: Path | None = None


class Outcomes(NamedTuple):
    """A row for each experiment and a column for each item."""

    covered: Floats
    width: Floats
    error: Floats
    optimum_error: Floats
    mlds_width: Floats
    mlds_error: Floats


def simulate(design: Design, method: str, experiments: int, rng: np.random.Generator) -> Outcomes:
    ordered, outcomes = design.order == "natural", []
    for _ in range(experiments):
        truth, instance, observers = experiment(design, rng)
        options = {"order": design.order, "observer": observers, "seed": int(rng.integers(2**31))}
        if method == "probit":
            found = lloc_opt.probit(instance, time_limit=4 * _SECONDS_TO_SOLVE, **options)
        else:
            found = lloc_opt.bootstrap(instance, replicates=99, threads=1, **options)
        scale, optimum, intervals = (
            np.array([by_item[item] for item in range(design.size)])
            for by_item in (found.scale, found.result.positions, found.intervals)
        )
        target = aligned(truth[None], scale if method == "probit" else optimum, ordered)[0]
        (mlds, mlds_width), (low, high) = probit_mlds(instance.rows, design.size), intervals.T
        error, optimum_error, mlds_error = aligned(np.array([scale, optimum, mlds]), truth, ordered) - truth
        covered = (low <= target) & (target <= high)
        outcomes.append([covered, high - low, error, optimum_error, mlds_width, mlds_error])
    return Outcomes(*np.swapaxes(outcomes, 0, 1)[..., slice(1, -1) if ordered else slice(None)])


def _simulated(designs: dict[str, Design], method: str, options: Options) -> Iterator[tuple[str, Outcomes]]:
    for name, design in designs.items():
        if fnmatch(name, options.only):
            rng = np.random.default_rng([options.seed, *name.encode()])
            yield name, simulate(design, method, options.experiments, rng)


def _coverage(found: Outcomes) -> list[str]:
    by_item = found.covered.mean(axis=0)
    return [f"{by_item.mean():.1%}", f"{by_item.min():.1%}", f"{found.width.mean():.3f}"]


def probit_on_usual_designs(options: Options) -> Rows:
    yield ["Design", "Covered", "Worst item", "Width", "RMS error", "Optimum's", "Probit MLDS's", "Ratio"]
    for name, found in _simulated(USUAL, "probit", options):
        errors = [np.sqrt(np.mean(e**2)) for e in (found.error, found.optimum_error, found.mlds_error)]
        yield [name, *_coverage(found), *(f"{error:.3f}" for error in errors), f"{errors[0] / errors[2]:.2f}"]


def probit_on_awkward_designs(options: Options) -> Rows:
    yield ["Design", "Covered", "Worst item", "Width"]
    yield from ([name, *_coverage(found)] for name, found in _simulated(AWKWARD, "probit", options))


def probit_widths(options: Options) -> Rows:
    """Widths are medians over the experiments, since MLDS's is unbounded where its regression separates."""
    yield ["Design", "Covered", "Worst item", "Mean width", "Median width", "Probit MLDS's", "Ratio"]
    for name, found in _simulated(GROWING, "probit", options):
        ours, theirs = (np.median(width.mean(axis=1)) for width in (found.width, found.mlds_width))
        yield [name, *_coverage(found), f"{ours:.3f}", f"{theirs:.3f}", f"{ours / theirs:.2f}"]


def bootstrap_coverage(options: Options) -> Rows:
    """With 99 replicates."""
    yield ["Design", "Covered", "Worst item", "Width"]
    yield from (
        [name, *_coverage(found)] for name, found in _simulated(USUAL | AWKWARD, "bootstrap", options)
    )


def held_out_error(options: Options) -> Rows:
    yield ["Fitted on", "Least violation", "Probit"]
    errors = []
    for name in EGGS:
        unseen = _read(options, f"eggs{name.partition('__')[0]}__Test")
        fit = lloc_opt.probit(_read(options, f"eggs{name}"), seed=options.seed)
        scales = (
            dict.fromkeys(unseen.labels, 0.5) | scale for scale in (fit.result.positions, fit.positions)
        )
        errors.append([lloc_opt.score(unseen, scale) / len(unseen) for scale in scales])
        yield [f"eggs{name}", *(f"{error:.2%}" for error in errors[-1])]
    yield ["Mean", *(f"{error:.2%}" for error in np.mean(errors, axis=0))]


def dimension_on_shapes(options: Options) -> Rows:
    """Each experiment has 9 to 25 items, 20 to 60 triplets for each item, and noise from 0.03 to 0.15."""
    yield ["Shape", "Right verdicts", "Held-out error: line", "Plane"]
    for name in ("line", "circle", "grid"):
        rng, checks = np.random.default_rng([options.seed, *name.encode()]), []
        for _ in range(options.experiments):
            points = shape(name, rng.integers(9, 26))
            rows = answers_about(points, len(points) * rng.integers(20, 61), rng.uniform(0.03, 0.15), rng)
            checks.append(_cross_validated(rows, options.seed))
        right = np.mean([check.needs_second_dimension == (name != "line") for check in checks])
        yield [
            name,
            f"{right:.0%}",
            *(f"{e:.1%}" for e in np.mean([(c.line, c.plane) for c in checks], axis=0)),
        ]


def dimension_on_public_data(options: Options) -> Rows:
    yield ["File", "Held-out error: line", "Plane", "One dimension"]
    for name in [*(f"eggs{name}" for name in EGGS), "textures25__circle", "textures25__grid"]:
        check = _cross_validated(_read(options, name), options.seed)
        yield [
            name,
            f"{check.line:.1%}",
            f"{check.plane:.1%}",
            {True: "not enough", False: "enough", None: "unclear"}[check.needs_second_dimension],
        ]


def _cross_validated(data: Any, seed: int) -> HeldOut:
    run = Run(seed=seed)
    return cross_validate(Solved.of(Observed.of(data, None, None), None, run, _SECONDS_TO_SOLVE), run)


def _read(options: Options, name: str) -> lloc_opt.Instance:
    if options.data is None:
        raise click.UsageError("this table needs --data")
    return lloc_opt.read(options.data / "triplets" / f"{name}.csv")


TABLES = {
    table.__name__: table
    for table in (
        probit_on_usual_designs,
        probit_on_awkward_designs,
        probit_widths,
        bootstrap_coverage,
        held_out_error,
        dimension_on_shapes,
        dimension_on_public_data,
    )
}


@click.command(help=__doc__)
@click.argument("table", type=click.Choice(list(TABLES)))
@click.option("--only", default="*", help="A pattern for the names of the designs.")
@click.option("--experiments", type=click.IntRange(2), default=100)
@click.option("--seed", default=1000)
@click.option(
    "--data", type=click.Path(exists=True, file_okay=False, path_type=Path), help="The public data."
)
def main(table: str, **options: Any) -> None:
    for number, row in enumerate(TABLES[table](Options(**options))):
        click.echo("| " + " | ".join(row) + " |" + ("\n" + "|---" * len(row) + "|") * (number == 0))


if __name__ == "__main__":
    main()

"""How well the scales, their intervals and the verdict on dimension do, in simulation and on public data."""

from typing import Any

import numpy as np
from observers import AWKWARD, GROWING, SECONDS_TO_SOLVE, USUAL, answers_about, shape, simulate

import lloc_opt
from lloc_opt.analysis.held_out import cross_validate
from lloc_opt.analysis.observed import Observed
from lloc_opt.analysis.solved import Solved
from lloc_opt.runtime.run import Run
from tables.embedders import peer_fit
from tables.remote import remote
from tables.settings import Rows, Settings

_EGGS = ["eggs30__RandomSampling", "eggs30__CrowdKernel", "eggs30__STE", "eggs30__UncertaintySampling"]
_EGGS += ["eggs300__Random", "eggs300__Uncertainty"]
_SHAPES = ["line", "circle", "grid"]
_DESIGNS = {
    f"{method}, {group}: {name}": (method, name, design)
    for method in ("probit", "bootstrap")
    for group, designs in [("usual", USUAL), ("awkward", AWKWARD), ("growing", GROWING)]
    for name, design in designs.items()
}


def coverage(settings: Settings) -> Rows:
    """How often the intervals hold a simulated scale, and error and width beside probit MLDS."""
    yield "Design", "Covered", "Worst item", "Width", "RMS error", "Error over MLDS's", "Width over MLDS's"
    for row, (method, name, design) in settings.chosen(_DESIGNS):
        found = simulate(design, method, settings.experiments or 100, _rng(settings, name))
        by_item = found.covered.mean(axis=0)
        error, mlds_error = (np.sqrt(np.mean(errors**2)) for errors in (found.error, found.mlds_error))
        # Medians, since the width of MLDS is unbounded where its regression separates.
        width, mlds_width = (np.median(widths.mean(axis=1)) for widths in (found.width, found.mlds_width))
        figures = (f"{value:.3f}" for value in (width, error, error / mlds_error, width / mlds_width))
        yield row, f"{by_item.mean():.1%}", f"{by_item.min():.1%}", *figures


def held_out(settings: Settings) -> Rows:
    """The share of the eggs' test answers that our scales, SOE and STE get wrong."""
    yield "Fitted on", "Least violation", "Probit", "SOE", "STE"
    with remote(settings.path("cblearn")) as call:
        for name, _ in settings.chosen(dict.fromkeys(_EGGS)):
            data, unseen = _read(settings, name), _read(settings, name.partition("__")[0] + "__Test")
            fit = lloc_opt.probit(data, seed=_seed(settings))
            scales = [fit.result.positions, fit.positions]
            for peer in ("SOE", "STE"):
                x, _ = call(peer_fit, peer, data.rows[:, [0, 1, 3]].tolist(), data.num_items, _seed(settings))
                scales.append(dict(zip(data.labels, x.values(), strict=True)))
            errors = (lloc_opt.score(unseen, dict.fromkeys(unseen.labels, 0.5) | scale) for scale in scales)
            yield name, *(f"{error / len(unseen):.1%}" for error in errors)


def dimension(settings: Settings) -> Rows:
    """How often the report says that one dimension is not enough."""
    yield "Shape or file", "Not enough", "Enough", "Held-out error: line", "Plane"
    for name, _ in settings.chosen(
        dict.fromkeys([*_SHAPES, *_EGGS, "textures25__circle", "textures25__grid"])
    ):
        rng, checks = _rng(settings, name), []
        for _ in range(settings.experiments or 50) if name in _SHAPES else [0]:
            data, run = (
                _answers(name, rng) if name in _SHAPES else _read(settings, name),
                Run(seed=_seed(settings)),
            )
            checks.append(
                cross_validate(Solved.of(Observed.of(data, None, None), None, run, SECONDS_TO_SOLVE), run)
            )
        verdicts = (
            [check.needs_second_dimension == verdict for check in checks] for verdict in (True, False)
        )
        errors = np.transpose([(check.line, check.plane) for check in checks])
        yield name, *(f"{np.mean(values):.1%}" for values in (*verdicts, *errors))


def _answers(name: str, rng: np.random.Generator) -> Any:
    points = shape(name, rng.integers(9, 26))
    return answers_about(points, len(points) * rng.integers(20, 61), rng.uniform(0.03, 0.15), rng)


def _seed(settings: Settings) -> int:
    return settings.seeds[0] if settings.seeds else 1000


def _rng(settings: Settings, name: str) -> np.random.Generator:
    return np.random.default_rng([_seed(settings), *name.encode()])


def _read(settings: Settings, name: str) -> lloc_opt.Instance:
    return lloc_opt.read(settings.path("data") / "triplets" / f"{name}.csv")

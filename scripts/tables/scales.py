"""How well the scales, their intervals and the verdict on dimension do, in simulation and on public data."""

import re
from typing import Any
from unittest.mock import patch

import numpy as np
from observers import (
    AWKWARD,
    GROWING,
    PLAIN,
    REAL,
    SECONDS_TO_SOLVE,
    USUAL,
    answers_about,
    conditions,
    shape,
    simulate,
    triads,
)

import lloc_opt
from lloc_opt.analysis.data.observed import Observed
from lloc_opt.analysis.data.solved import Solved
from lloc_opt.analysis.model.fitted import Assumptions
from lloc_opt.analysis.model.held_out import cross_validate
from lloc_opt.analysis.model.probit import fit_probit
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
    for group, designs in [("usual", USUAL), ("awkward", AWKWARD), ("growing", GROWING), ("real", REAL)]
    for name, design in designs.items()
}
_VERDICTS = {
    "Bias": " lean ",
    "Growing noise": "noise grows",
    "Second dimension": "is not enough",
    "Poor observers": "at chance|are reversed",
    "Shape differs": r"The \w+ differ in shape",
    "Sensitivity differs": r"The \w+ differ in sensitivity",
}
_CROWD = PLAIN._replace(questions=triads(12), observers=6, exponents=0.2)
_STUDIES = {
    **{name: [REAL[name]] for name in ("no bias, fixed sides", "bias 1", "noise that grows with distance")},
    "8 sound observers": [_CROWD._replace(observers=8)],
    "two equal conditions": [PLAIN, PLAIN],
    "d' 12 and 4": [PLAIN._replace(noise=1 / 12), PLAIN._replace(noise=1 / 4)],
    "400 trials at noise 0.05, 60 at 0.4": [
        PLAIN._replace(each=400, noise=0.05),
        PLAIN._replace(each=60, noise=0.4),
    ],
    "880 and 110 trials, equal noise": [PLAIN, PLAIN._replace(each=110)],
    "exponents 0.6 and 0.8": [PLAIN, PLAIN._replace(scale=tuple(np.linspace(0, 1, 12) ** 0.8))],
    "4 and 9 observers, d' 5 and 10": [_CROWD._replace(observers=4, noise=0.2), _CROWD._replace(observers=9)],
    "6 observers, paired, equal": [_CROWD, _CROWD],
}


def coverage(settings: Settings) -> Rows:
    """How often the intervals hold a simulated scale, and error and width beside probit MLDS."""
    covered = "Covered", "Worst item", "Worst item in d'", "d' covered"
    yield "Design", *covered, "Width", "Error", "Error over MLDS's", "Width over MLDS's", "Correlates 0.95"
    for row, (method, name, design) in settings.chosen(_DESIGNS):
        found = simulate(design, method, settings.experiments or 200, _rng(settings, name))
        by_item = found.covered.mean(axis=0)
        error, mlds_error = (np.sqrt(np.mean(errors**2)) for errors in (found.error, found.mlds_error))
        # Medians, since the width of MLDS is unbounded where its regression separates.
        width, mlds_width = (np.median(widths.mean(axis=1)) for widths in (found.width, found.mlds_width))
        in_d_prime = (np.ma.masked_invalid(part).mean(axis=0).min() for part in found[-3:-1])
        shares = (by_item.mean(), by_item.min(), *in_d_prime)
        figures = (f"{value:.3f}" for value in (width, error, error / mlds_error, width / mlds_width))
        cells = ("" if share is np.ma.masked else f"{share:.1%}" for share in shares)
        yield row, *cells, *figures, f"{np.mean(found.correlation >= 0.95):.1%}"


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
                cross_validate(
                    fit_probit(
                        Solved.of(Observed.of(data, None, None), None, run, SECONDS_TO_SOLVE),
                        Assumptions(),
                        run,
                    ),
                    run,
                )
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


def verdicts(settings: Settings) -> Rows:
    """How often the report finds each kind of misfit, and each kind of difference between conditions."""
    yield "Design", *_VERDICTS
    for name, designs in settings.chosen(_STUDIES):
        rng, headlines = _rng(settings, name), []
        for _ in range(settings.experiments or 200):
            instance, condition, who = conditions(designs, rng, is_paired="paired" in name)
            by, observer = condition if designs[1:] else None, who if designs[0].observers > 1 else None
            if by is None:
                found = lloc_opt.diagnose(instance, order="natural", observer=observer)
            else:  # The checks of each group would take most of the time.
                with patch("lloc_opt.analysis.page.grouped.cross_validate", lambda *_: None):
                    found = lloc_opt.report(instance, order="natural", by=by, observer=observer)
            headlines.append("\n".join(verdict.headline for verdict in found.verdicts))
        shares = (
            np.mean([bool(re.search(words, text)) for text in headlines]) for words in _VERDICTS.values()
        )
        has_run = (True, True, not designs[1:], designs[0].observers > 1, designs[1:], designs[1:])
        yield name, *(f"{share:.1%}" * bool(ran) for share, ran in zip(shares, has_run, strict=True))

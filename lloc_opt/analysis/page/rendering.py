"""A report as one HTML page that needs no other file, no script and no network."""

import base64
import math
from collections.abc import Hashable
from importlib.metadata import version
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from lloc_opt.analysis.data.solved import Solved
from lloc_opt.analysis.data.stimuli import Stimuli
from lloc_opt.analysis.figures.drawing import rendered
from lloc_opt.analysis.figures.plots import Series
from lloc_opt.analysis.model.mean_scale import MeanScale
from lloc_opt.analysis.model.probit import Probit, with_interval
from lloc_opt.analysis.page.findings import listed
from lloc_opt.analysis.page.methods import describe_data
from lloc_opt.analysis.page.publishable import Publishable
from lloc_opt.analysis.page.settings import Settings
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.display import Columns
from lloc_opt.problem.result import format_weight
from lloc_opt.problem.weights import Weight

_MOST_ITEMS, _MOST_ROWS = 1000, 300


def render(
    template: str, title: str, report: Publishable, solved: Solved, settings: Settings, **more: Any
) -> str:
    environment = Environment(
        loader=PackageLoader("lloc_opt.analysis.page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "weight": format_weight,
        "number": _number,
        "span": _span,
        "share": _share,
        "image": _image,
        "listed": listed,
        "with_interval": with_interval,
        "named": settings.stimuli.name,
    }
    return environment.get_template(template).render(
        title=title,
        version=version("lloc-opt"),
        report=report,
        solved=solved,
        settings=settings,
        stimuli=settings.stimuli,
        data=describe_data(solved),
        level=f"{100 * settings.given.level:g}%",
        most_items=_MOST_ITEMS,
        **more,
    )


def scale_columns(scale: Probit | MeanScale, stimuli: Stimuli) -> Columns:
    """`d_prime` is the scale in units of the noise."""
    labels, positions = list(scale.positions), np.array(list(scale.positions.values()))
    columns: Columns = {"item": labels}
    if stimuli.names:
        columns["name"] = [stimuli.name(label) for label in labels]
    if stimuli.are_given:
        columns["value"] = [stimuli.values[label] for label in labels]
    columns["scale"] = positions.tolist()
    columns["scale_low"], columns["scale_high"] = zip(*scale.intervals.values(), strict=True)
    columns["d_prime"] = (scale.in_d_prime() if isinstance(scale, Probit) else np.nan * positions).tolist()
    spans = (
        scale.d_prime_intervals.values() if isinstance(scale, Probit) else [(np.nan, np.nan)] * len(labels)
    )
    columns["d_prime_low"], columns["d_prime_high"] = zip(*spans, strict=True)
    return columns


def series_of(name: str, scale: Probit, in_d_prime: bool) -> Series:
    if not in_d_prime:
        return Series(name, scale.positions, scale.intervals, scale.level)
    positions = dict(zip(scale.positions, scale.in_d_prime().tolist(), strict=True))
    return Series(name, positions, scale.d_prime_intervals, scale.level)


def worst_violations(solved: Solved, violated: Ints) -> list[tuple[str, list[Hashable], Weight, float]]:
    """The line or number of each row, its labels, its weight, and how far it is from holding."""
    instance = solved.instance
    a, b, c, d = solved.positions[instance.rows[violated]].T
    excess = abs(a - b) - abs(c - d)
    worst = np.argsort(-excess, kind="stable")[:_MOST_ROWS]
    columns = [0, 1, 3] if instance.is_triplets else [0, 1, 2, 3]
    return [
        (
            place,
            [instance.labels[item] for item in instance.rows[row, columns]],
            instance.weigh([row]),
            amount,
        )
        for row, amount, place in zip(
            violated[worst].tolist(),
            excess[worst].tolist(),
            solved.observed.places(violated[worst]),
            strict=True,
        )
    ]


def _image(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(rendered(figure, "svg")).decode()


def _number(value: float, digits: int = 3) -> str:
    return f"{value:z.{digits}f}" if math.isfinite(value) else ""


def _span(ends: tuple[float, float] | None, digits: int = 3) -> str:
    return "" if not ends or math.isnan(ends[0]) else " to ".join(_number(end, digits) for end in ends)


def _share(part: Any, whole: Any = 1) -> str:
    return f"{float(part / whole):.1%}" if whole else ""

"""The time that each public call takes, alone or beside another checkout."""

import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from cases import Case
from timing import Timed

from lloc_opt.formats.output import write_table
from tables.calls import measure
from tables.families import MIXED, NEARLY_CONSISTENT, Family, files, planted
from tables.graphs import GRAPHS, published
from tables.remote import remote
from tables.settings import Rows, Settings, duration, require

_FEATURES: dict[str, Family] = {
    "maxsat: flip and gauss 9": planted("flip,gauss", 9, 5),
    "anneal: flip 40, 1,000 rows": planted("flip", 40, 2, num_rows=1000),
    "approx: flip 30": planted("flip", 30),
    "cells: gauss 6, 20 rows": planted("gauss", 6, num_rows=20),
    "certify: set small": files("small"),
    "verify: set small": files("small"),
    "certify: flip and gauss 15": planted("flip,gauss", 15, 5),
    "verify: flip and gauss 15": planted("flip,gauss", 15, 5),
    "ranges: gauss 10, 300 rows": planted("gauss", 10, num_rows=300),
    "bootstrap: gauss 10, 300 rows": planted("gauss", 10, 1, num_rows=300),
    "report: gauss 10, 300 rows": planted("gauss", 10, 1, num_rows=300),
    "read: 100,000 rows": planted("flip", 3000, 2, num_rows=100_000),
}
_EVERYTHING: dict[str, Family] = {
    "auto: set small": files("small", shuffles=2),
    "auto: set small, natural order": files("small", ordered=True),
    "auto: set quadruples": files("quadruples"),
    "auto: set quadruples, natural order": files("quadruples", ordered=True),
    "auto: eggs30, natural order": files("eggs30__[CSU]*", ordered=True),
    "auto: kernels, 16 items": files("kernels__sizecolor_s0[2-5]", shuffles=3),
    "auto: gauss 16": planted("gauss", 16, 12),
    "auto: gauss 18": planted("gauss", 18, 8),
    "auto: flip 20": planted("flip", 20, 8),
    "auto: flip 30": planted("flip", 30, 1),
    **{f"auto: {name}": family for name, family in MIXED.items()},
    **{f"check: {name}": family for name, family in NEARLY_CONSISTENT.items()},
    **{f"fas: {name}": family for name, family in GRAPHS.items()},
    "fas: LOLIB SGB": published("lolib_sgb/*"),
    "milp: flip and gauss 9": planted("flip,gauss", 9, 5),
    "milp: lightness": files("lightness__*"),
    "maxsat: flip 25, 200 rows, noise 0.03": planted("flip", 25, 8, num_rows=200, noise=0.03),
    "start-up: lloc solve": planted("gauss", 8),
    **_FEATURES,
}


def features(settings: Settings) -> Rows:
    """The calls that no other table times."""
    yield "Call and family", "Cases", "Time"
    with tempfile.TemporaryDirectory() as folder:
        for name, family in settings.chosen(_FEATURES):
            runs = [measure(*_task(name, case, folder, settings)) for case in family(settings)]
            yield name, len(runs), duration(runs)


def regression(settings: Settings) -> Rows:
    """The same calls in this checkout and in that of --against, in turn."""
    yield "Call and family", "Cases", "Here", "There", "Ratio", "Least", "Most", "Extra violated"
    with remote() as here, remote(settings.path("against")) as there, tempfile.TemporaryDirectory() as folder:
        for name, family in settings.chosen(_EVERYTHING):
            ours: list[Timed] = []
            theirs: list[Timed] = []
            extra = 0
            for number, case in enumerate(family(settings)):
                task = _task(name, case, folder, settings)
                for call, runs in [(here, ours), (there, theirs)][:: -1 if number % 2 else 1]:
                    runs.append(call(measure, *task))
                bounds, values = zip(ours[-1].answer, theirs[-1].answer, strict=True)
                require(max(bounds) <= min(values), f"{name}: the checkouts disagree on {case.name}")
                extra += values[0] - values[1]
            each = [one.seconds / other.seconds for one, other in zip(ours, theirs, strict=True)]
            ratios = (f"{summary(each):.2f}" for summary in (geometric_mean, min, max))
            yield name, len(each), duration(ours), duration(theirs), *ratios, extra


def _task(row: str, case: Case, folder: str, settings: Settings) -> tuple[str, Any, dict[str, Any], bool]:
    """The arguments of `measure`, in types that any checkout knows."""
    job, data, options = row.partition(":")[0], case.instance, {"time_limit": settings.time_limit or 10}
    if job in ("read", "start-up"):
        data = Path(folder, "data.csv")
        write_table(data, ["anchor", "near", "far"], case.instance.label_rows())
    elif job != "fas":
        data, options["order"] = (data.labels, data.rows, data.weights), case.order
    return job, data, options, settings.cpu

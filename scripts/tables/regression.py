"""This checkout beside another."""

import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from cases import Case

from lloc_opt.formats.output import write_table
from tables.calls import measure
from tables.families import MIXED, NEARLY_CONSISTENT, Family, Files, Generated, seeds
from tables.graphs import GRAPHS, Digraph, Published
from tables.remote import remote
from tables.settings import Rows, Settings, duration, require

_SMALL = Files("small")
_CERTIFIED = Generated("flip,gauss", 15, seeds=seeds(5))

_FAMILIES: dict[str, dict[str, Family]] = {
    "auto": {
        "set small": Files("small", shuffles=2),
        "set small, natural order": Files("small", ordered=True),
        "set quadruples": Files("quadruples"),
        "set quadruples, natural order": Files("quadruples", ordered=True),
        "eggs30, natural order": Files("eggs30__[CSU]*", ordered=True),
        "kernels, 16 items": Files("kernels__sizecolor_s0[2-5]"),
        "gauss 16": Generated("gauss", 16, seeds=seeds(12)),
        "gauss 18": Generated("gauss", 18, seeds=seeds(8)),
        "flip 20": Generated("flip", 20, seeds=seeds(8)),
        "flip 30": Generated("flip", 30, seeds=seeds(1)),
        **{name: family._replace(seeds=seeds(6)) for name, family in MIXED.items()},
    },
    "maxsat": {
        "flip and gauss 9": Generated("flip,gauss", 9, seeds=seeds(5)),
        "flip 25, 200 rows, noise 0.03": Generated("flip", 25, 200, 0.03, seeds=seeds(8)),
    },
    "milp": {
        "flip and gauss 9": Generated("flip,gauss", 9, seeds=seeds(5)),
        "lightness": Files("lightness__*"),
    },
    "cells": {"gauss 6, 20 rows": Generated("gauss", 6, 20)},
    "anneal": {"flip 40, 1,000 rows": Generated("flip", 40, 1000, seeds=seeds(2))},
    "approx": {"flip 30": Generated("flip", 30)},
    "check": NEARLY_CONSISTENT,
    "fas": GRAPHS
    | {"LOLIB SGB": Published("lolib_sgb/*"), "Imase-Itoh, 100 nodes": Published("Imase*_100_*")},
    "certify": {"set small": _SMALL, "flip and gauss 15": _CERTIFIED},
    "verify": {"set small": _SMALL, "flip and gauss 15": _CERTIFIED},
    "read": {"100,000 rows": Generated("flip", 3000, 100_000, seeds=seeds(2))},
    "start-up": {"lloc solve": Generated("gauss", 8)},
}


def regression(settings: Settings) -> Rows:
    """The same cases in this checkout and in that of --against, in turn, on one thread."""
    rows = {f"{job}: {name}": (job, family) for job in _FAMILIES for name, family in _FAMILIES[job].items()}
    yield "Call and family", "Cases", "Here", "There", "Ratio", "Range of ratios", "Violated here, there"
    with remote() as here, remote(settings.path("against")) as there, tempfile.TemporaryDirectory() as folder:
        for name, (job, family) in settings.chosen(rows):
            ours, theirs = [], []
            for number, case in enumerate(family(settings)):
                arguments = _arguments(job, case, Path(folder, "data.csv"), settings.time_limit or 10)
                for call, runs in [(here, ours), (there, theirs)][:: -1 if number % 2 else 1]:
                    runs.append(call(measure, job, *arguments, settings.cpu))
                if ours[-1].answer:
                    bounds, values = zip(ours[-1].answer, theirs[-1].answer, strict=True)
                    require(max(bounds) <= min(values), f"{name}: the checkouts disagree on {case.name}")
            each = [one.seconds / other.seconds for one, other in zip(ours, theirs, strict=True)]
            times = [duration(*(run.seconds for run in runs)) for runs in (ours, theirs)]
            totals = [str(sum(run.answer[1] for run in runs if run.answer)) for runs in (ours, theirs)]
            violated = "same" if totals[0] == totals[1] else ", ".join(totals)
            yield (
                name,
                len(each),
                *times,
                f"{geometric_mean(each):.2f}",
                f"{min(each):.2f} to {max(each):.2f}",
                violated,
            )


def _arguments(job: str, case: Case | Digraph, path: Path, time_limit: float) -> tuple[Any, dict[str, Any]]:
    """The data and the options, in types that any checkout knows."""
    if isinstance(case, Digraph):
        return case.matrix, {"time_limit": time_limit}
    instance = case.instance
    if job in ("read", "start-up"):
        write_table(path, ["anchor", "near", "far"], instance.label_rows())
        return path, {}
    return (instance.labels, instance.rows, instance.weights), {"order": case.order, "time_limit": time_limit}

"""Hard cases under the default settings, each in a process of its own."""

import re
import resource
import sys
from pathlib import Path

import click
import numpy as np
from cases import Case, generated, shuffled
from compare_solvers import disagreement
from peers import Answer

import lloc_opt
from tables.families import Family, files, planted
from tables.graphs import published, tournament
from tables.remote import remote
from tables.settings import Rows, Settings, figure, require

_NAMES = """
    eggs30__STE eggs30__CrowdKernel eggs30__RandomSampling eggs30__Test eggs30__UncertaintySampling
    textures25__circle textures25__grid textures25__axes icons32__one faces36__pooled faces36__one
    animals37__texture animals37__words zappos85__pooled food100__grid12 material__test_pooled
"""


def _file(name: str) -> Family:
    return lambda settings: [without_an_item(case, settings.drop) for case in files(name)(settings)]


def without_an_item(case: Case, seed: int | None) -> Case:
    if seed is None:
        return case
    item = np.random.default_rng(seed).integers(case.instance.num_items)
    kept = case.instance.select((case.instance.rows != item).all(axis=1))
    return Case(case.name, lloc_opt.Instance.from_rows(kept.label_rows(), kept.weights))


def _blocks(settings: Settings) -> list[Case]:
    parts = [generated("gauss", 8, 300 * settings.seeds_or(1)[0] + k, ordered=True) for k in range(300)]
    rows = np.vstack([part.instance.rows + 8 * k for k, part in enumerate(parts)])
    order = [item + 8 * k for k, part in enumerate(parts) for item in part.order]
    return [shuffled(Case("blocks", lloc_opt.Instance.from_indices(range(2400), rows), order), 0)]


def _lognormal(settings: Settings) -> list[Case]:
    return [
        case._replace(instance=case.instance.reweighted(rng.lognormal(0, 2, len(case.instance))))
        for case, rng in zip(
            planted("flip", 22)(settings), map(np.random.default_rng, settings.seeds_or(3)), strict=True
        )
    ]


_FAMILIES = {name: _file(name) for name in _NAMES.split()} | {
    "known order: the five eggs30": files("eggs30__*", ordered=True),
    "flip 30": planted("flip", 30, 4),
    "gauss 24": planted("gauss", 24, 10),
    "flip 40": planted("flip", 40, 4),
    "flip 22": planted("flip", 22),
    "flip 22, lognormal weights": _lognormal,
    "flip 62, 3,000 rows, 3 reversed": planted("flip", 62, 3, 3, num_rows=3000, noise=0),
    "flip 62, 8,000 rows": planted("flip", 62, 1, num_rows=8000),
    "flip 63, 8,000 rows": planted("flip", 63, 1, num_rows=8000),
    "blocks: 300 of gauss 8, known order": _blocks,
    "flip 10,000, a million rows": planted("flip", 10_000, 1, num_rows=1_000_000),
    "graphs: LOLIB": published("lolib_*/*"),
    "graphs: de Bruijn and Imase-Itoh": published("baharev/*"),
}


def reach(settings: Settings) -> Rows:
    """What the default call proves or bounds on hard cases."""
    yield "Family", "Proved", "Best", "Bound", "Widest gap", "Seconds", "Peak memory"
    for name, family in settings.chosen(_FAMILIES):
        answers, peak = [], 0
        for case in family(settings):
            with remote() as call:
                answer = call(_solve, case, settings.time_limit or 60)
                peak = max(peak, call(_peak_bytes))
            click.echo(
                "{}: best {:.8g}, bound {:.8g}, {:.2f} s".format(case.name, *map(float, answer)), err=True
            )
            require(not (fault := disagreement(case, {"lloc-opt": answer})), fault)
            answers.append(answer)
        values, bounds, times = np.array(answers, float).T[:3]
        gap = max((values - bounds) / np.where(values, values, 1))
        seconds = " to ".join(dict.fromkeys([figure(min(times)), figure(max(times))]))
        proved = f"{sum(answer.proved for answer in answers)} of {len(answers)}"
        yield (
            name,
            proved,
            f"{sum(values):,.0f}",
            f"{sum(bounds):,.0f}",
            f"{gap:.1%}",
            seconds,
            f"{peak / 1e6:,.0f} MB",
        )


def _solve(case: Case, time_limit: float) -> Answer:
    """A small call comes first, to load the usual kernels."""
    if isinstance(case.instance, lloc_opt.Instance):
        lloc_opt.solve(generated("gauss", 16, 0).instance)
        result = lloc_opt.solve(case.instance, order=case.order, time_limit=time_limit)
        return Answer(result.violated, result.lower_bound, result.seconds, bool(result.digits))
    lloc_opt.feedback_arc_set(tournament(20, 0.5, 0))
    arcs = lloc_opt.feedback_arc_set(case.instance, time_limit)
    return Answer(arcs.weight, arcs.lower_bound, arcs.seconds)


def _peak_bytes() -> int:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # On Linux, getrusage would count the peak of the parent too.
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])

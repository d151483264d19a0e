"""Our exact calls beside other solvers and beside each other, on one thread."""

from functools import partial
from statistics import geometric_mean
from typing import Any, NamedTuple

from cases import Case
from compare_solvers import disagreement, measure, ours
from peers import PEERS, Answer, Solver, is_installed, z3_check, z3_optimise
from timing import timed

import lloc_opt
from tables.families import MIXED, NEARLY_CONSISTENT, Family, files, planted
from tables.graphs import GRAPHS, igraph_best
from tables.settings import Rows, Settings, duration, figure, require


class Contest(NamedTuple):
    own: Solver
    peers: dict[str, Solver]
    family: Family
    cap: float = 3


def _check(instance: lloc_opt.Instance, order: Any, cap: float) -> Answer:
    result, seconds = timed(lambda: lloc_opt.check(instance, order=order, time_limit=cap))
    fails = int(result.status == "conflict")
    return Answer(None if result.stopped_by else fails, fails, seconds)


def _arc_set(matrix: Any, _: object, cap: float) -> Answer:
    result, seconds = timed(lambda: lloc_opt.feedback_arc_set(matrix, cap))
    return Answer(result.weight, result.lower_bound, seconds)


_BIG_M = ["textbook-highs", "textbook-scip", "textbook-gurobi", "strengthened-highs"]
Z3 = {"Z3": z3_optimise}
_solving = partial(Contest, partial(ours, "auto"), Z3)
_margin = partial(Contest, partial(ours, "milp", margin=0.05), {"Z3": partial(z3_optimise, margin=0.05)})


def exact(settings: Settings) -> Rows:
    """`solve`, `check` and `feedback_arc_set` against the exact peers."""
    big_m = {name: PEERS[name] for name in _BIG_M if is_installed(name)} | Z3
    contests = {
        "solve: set small, five shuffles": _solving(files("small", shuffles=5)),
        "solve: set small, natural order": _solving(files("small", ordered=True)),
        "solve: set quadruples": _solving(files("quadruples")),
        "solve: set quadruples, natural order": _solving(files("quadruples", ordered=True)),
        "solve: flip and gauss 12": _solving(planted("flip,gauss", 12)),
        "milp: flip and gauss 9": Contest(partial(ours, "milp"), big_m, planted("flip,gauss", 9, 2)),
        "margin 0.05: flip and gauss 8": _margin(planted("flip,gauss", 8)),
        "margin 0.05: flip and gauss 10": _margin(planted("flip,gauss", 10, 2)),
    }
    for name, family in NEARLY_CONSISTENT.items():
        contests[f"check: {name}"] = Contest(_check, {"Z3": z3_check}, family)
    for name, family in GRAPHS.items():
        contests[f"fas: {name}"] = Contest(_arc_set, {"igraph": igraph_best}, family, cap=1)
    return _versus(contests, settings)


def small(settings: Settings) -> Rows:
    """`solve` against Z3 on each file of set small, under five shuffles."""
    names = [case.name for case in files("small")(settings)]
    return _versus({name: _solving(files(name, shuffles=5)) for name in names}, settings)


def auto(settings: Settings) -> Rows:
    """Engine `auto` beside the exact engines."""
    engines = {name: partial(ours, name) for name in ("auto", "search", "maxsat", "milp")}
    yield "Family", *engines
    for name, family in settings.chosen(MIXED):
        answers = _race(engines, family(settings), settings.time_limit or 1)
        yield name, *(_time(runs) for runs in answers.values())


def _versus(contests: dict[str, Contest], settings: Settings) -> Rows:
    yield "Call and family", "Cases", "Ours", "Peer", "Its time", "Ratio", "Least ratio"
    for name, (own, peers, family, cap) in settings.chosen(contests):
        cases = family(settings)
        answers = _race({"ours": own, **peers}, cases, settings.time_limit or cap)
        for peer in peers:
            ratios = [
                slow.seconds / quick.seconds
                for slow, quick in zip(answers[peer], answers["ours"], strict=True)
            ]
            least = f"{figure(min(ratios))}x (`{cases[ratios.index(min(ratios))].name}`)"
            mean = f"**{figure(geometric_mean(ratios))}x**"
            yield name, len(cases), _time(answers["ours"]), peer, _time(answers[peer]), mean, least


def _race(solvers: dict[str, Solver], cases: list[Case], cap: float) -> dict[str, list[Answer]]:
    results = []
    for case in cases:
        results.append({name: measure(solver, case, cap) for name, solver in solvers.items()})
        require(all(results[-1].values()), f"a solver refuses {case.name}: {results[-1]}")
        require(not (fault := disagreement(case, results[-1])), fault)
    return {name: [answers[name] for answers in results] for name in solvers}


def _time(answers: list[Answer]) -> str:
    num_capped = sum(not answer.proved for answer in answers)
    return duration(answers) + f" ({num_capped} capped)" * bool(num_capped)

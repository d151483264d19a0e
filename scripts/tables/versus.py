"""Our exact calls beside other solvers and beside each other, on one thread."""

from functools import partial
from statistics import geometric_mean
from typing import Any

from cases import Case
from compare_solvers import disagreement, measure, ours
from peers import PEERS, Answer, Solver, is_installed, z3_check
from timing import timed

import lloc_opt
from tables.families import MIXED, NEARLY_CONSISTENT, Family, files, planted
from tables.graphs import GRAPHS, igraph_best
from tables.settings import Rows, Settings, duration, figure, require


def z3(settings: Settings) -> Rows:
    """The default `solve` against Z3."""
    families = {
        "set small, five shuffles": files("small", shuffles=5),
        "set small, natural order": files("small", ordered=True),
        "set quadruples": files("quadruples"),
        "set quadruples, natural order": files("quadruples", ordered=True),
        "flip and gauss 12": planted("flip,gauss", 12),
    }
    return _versus(partial(ours, "auto"), {"Z3": PEERS["z3"]}, families, 3, settings)


def small(settings: Settings) -> Rows:
    """The same for each file of set small, under five shuffles."""
    families = {case.name: files(case.name, shuffles=5) for case in files("small")(settings)}
    return _versus(partial(ours, "auto"), {"Z3": PEERS["z3"]}, families, 3, settings)


def check(settings: Settings) -> Rows:
    """`check` against Z3."""
    return _versus(_check, {"Z3": z3_check}, NEARLY_CONSISTENT, 3, settings)


def milp(settings: Settings) -> Rows:
    """Engine `milp` against big-M models and Z3."""
    names = ["textbook-highs", "textbook-scip", "textbook-gurobi", "strengthened-highs", "z3"]
    families = {"flip and gauss 9": planted("flip,gauss", 9, 2), "lightness": files("lightness__sub[1-4]")}
    peers = {name: PEERS[name] for name in names if is_installed(name)}
    return _versus(partial(ours, "milp"), peers, families, 1.5, settings)


def margin(settings: Settings) -> Rows:
    """Engine `milp` against Z3, with margin 0.05."""
    families = {f"flip and gauss {size}": planted("flip,gauss", size, 2) for size in (8, 10)}
    families["numerosity"] = lambda _: [
        case.without_known_values() for case in files("numerosity*")(settings)
    ]
    peers = {"Z3": partial(PEERS["z3"], margin=0.05)}
    return _versus(partial(ours, "milp", margin=0.05), peers, families, 3, settings)


def arc_sets(settings: Settings) -> Rows:
    """`feedback_arc_set` against igraph."""
    return _versus(_arc_set, {"igraph": igraph_best}, GRAPHS, 1, settings)


def auto(settings: Settings) -> Rows:
    """Engine `auto` beside the exact engines."""
    engines = {name: partial(ours, name) for name in ("auto", "search", "maxsat", "milp")}
    yield "Family", *engines
    for name, family in settings.chosen(MIXED):
        answers = _race(engines, family(settings), settings.time_limit or 1)
        yield name, *(_time(runs) for runs in answers.values())


def _versus(
    own: Solver, peers: dict[str, Solver], families: dict[str, Family], cap: float, settings: Settings
) -> Rows:
    yield "Family", "Cases", "Ours", "Peer", "Its time", "Ratio", "Least ratio"
    for name, family in settings.chosen(families):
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


def _check(instance: lloc_opt.Instance, order: Any, cap: float) -> Answer:
    result, seconds = timed(lambda: lloc_opt.check(instance, order=order, time_limit=cap))
    fails = int(result.status == "conflict")
    return Answer(None if result.stopped_by else fails, fails, seconds)


def _arc_set(matrix: Any, _: object, cap: float) -> Answer:
    result, seconds = timed(lambda: lloc_opt.feedback_arc_set(matrix, cap))
    return Answer(result.weight, result.lower_bound, seconds)

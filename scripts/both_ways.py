"""Solve the campaign's instances in plain Python and in machine code, and fail on any difference.

    python scripts/both_ways.py --start 0 --count 2000 --jobs 8

Every third instance has its weights scaled up to a limit: the total at which tables of costs change from 32
to 64 bits, or the largest total that an engine takes. Each is solved by `auto` and by one other call. The
placements must be the same to the digit, and each certificate is checked in the other way than it was made.
"""

import random
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from campaign import Problem, command_for, engines_for, problem_of

import lloc_opt
from lloc_opt.problem.limits import MAX_TOTAL_WEIGHT
from lloc_opt.runtime.jit import running_as

_TOTALS = 2**30 - 1, 2**30, 2**31, MAX_TOTAL_WEIGHT // 2, MAX_TOTAL_WEIGHT - 1, MAX_TOTAL_WEIGHT
_WAYS = ("python", "compiled"), ("compiled", "python")
_MAX_ITEMS_FOR_OTHERS = 7


def heavy(problem: Problem, seed: int) -> Problem:
    """Whole weights that add up to a limit exactly."""
    rng = random.Random(seed)
    total, shares = rng.choice(_TOTALS), [rng.random() ** rng.choice([0, 1, 8]) for _ in problem.rows]
    weights = [int(0.999 * total * share / sum(shares)) for share in shares]
    return problem._replace(weights=[weights[0] + total - sum(weights), *weights[1:]])


def trial(seed: int) -> tuple[Counter[str], list[str]]:
    """What was run on this instance, and the faults."""
    is_heavy = seed % 3 == 0
    problem = heavy(problem_of(seed), seed) if is_heavy else problem_of(seed)
    engines, faults = {"auto": "auto"}, []
    if problem.largest_group <= _MAX_ITEMS_FOR_OTHERS:
        others = engines_for(problem, seed) | {"margin": lloc_opt.Milp(margin=0.05)}
        engines.update([random.Random(seed).choice([*others.items()][1:])])
    for name, engine in engines.items():
        try:
            fault = _difference(problem, engine, seed)
        except Exception as error:
            fault = repr(error)
        faults += [f"instance {seed}, {name}: {fault}"] if fault else []
    return Counter([*engines, *["weights at a limit"] * is_heavy]), faults


def _difference(problem: Problem, engine: Any, seed: int) -> str | None:
    rows, weights, order, _ = problem
    answers = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "certificate")
        for solving, checking in _WAYS:
            with running_as(solving):
                result = lloc_opt.solve(rows, weights, engine, order, None, seed, threads=1, certificate=path)
            with running_as(checking):
                verdict = lloc_opt.verify(rows, path, weights, order or "free")
            if result.status != "optimal" or not verdict or verdict.value != result.violated:
                return f"{solving} gives {result.status} {result.violated}, and the checker says: {verdict}"
            answers.append((result.violated, result.lower_bound, result.exact_positions))
    return None if answers[0] == answers[1] else f"Python gives {answers[0]}, and machine code {answers[1]}"


main = command_for(trial, __doc__, 2000)

if __name__ == "__main__":
    main()

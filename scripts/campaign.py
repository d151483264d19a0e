"""Solve seeded awkward instances with every engine, check the certificates, and fail on any disagreement.

    python scripts/campaign.py --start 0 --count 20000 --jobs 8

Instances have 3 to 9 items, or two groups of up to 6. They mix triplets and quadruples, any and known order,
ties, near-degenerate spacing, degenerate and opposing rows, and whole, decimal, float and widely spread
weights. Small ones are also solved under a margin, against Z3. Instance k is the same in every run, so
`--start k --count 1` repeats a fault.
"""

import json
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import click
from joblib import Parallel, delayed
from peers import z3_optimise

import lloc_opt
from lloc_opt.engines.scheduler import take_turns
from lloc_opt.engines.search.all_orders.method import TreeOverAllOrders
from lloc_opt.engines.search.engine import Search
from lloc_opt.engines.search.gaps import GapProblem, shared_by_gaps
from lloc_opt.engines.search.order_by_order import OrderByOrder
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.runtime.run import Run

_TIME_LIMIT = 20
_MAX_ITEMS_FOR_CELLS = 5
_MAX_ITEMS_WITHOUT_HEURISTIC = 7
_MAX_ITEMS_WITH_MARGIN = 6
_MARGINS = [1e-6, 0.01, 0.05, 0.1, 0.125, 0.25, 0.5]

# Each engine takes one instance in this many.
_TURNS = {"auto": 1, "search": 1, "maxsat": 1, "milp": 1, "anneal": 10, "approx": 10}
_DECIMALS = [Fraction("0.1"), Fraction("0.2"), Fraction("0.35")]
_EXACT_WEIGHTS = [[1], [1], [0, 1, 2, 3], _DECIMALS, range(1, 1000), [1, 10**6, 10**6 + 1]]
_COLD_SEARCH = "search from a poor incumbent"
_COLD_TREE = "tree over all orders from a poor incumbent"
_COLD_SHIFTS = "shifted cuts from a poor incumbent"
_HEURISTICS = ("anneal", "approx")


class TreeAlone(Search):
    """On instances this small, `search` would finish before the tree had its first turn."""

    def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
        return take_turns([TreeOverAllOrders(best, run)], best, run)


class _Shifting(OrderByOrder):
    def problems(self) -> Callable[[Ints], GapProblem]:
        shared = shared_by_gaps(self.best.net, self.run, always_share=True)
        return partial(GapProblem, self.best, run=self.run, shared=shared)


class ShiftedCuts(Search):
    """`search` shifts cuts only on denser data than most of these instances have."""

    def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
        return take_turns([_Shifting(best, run, guesses=False)], best, run)


class Problem(NamedTuple):
    rows: list[tuple[int, ...]]
    weights: list[Fraction | float]
    order: list[int] | None = None
    largest_group: int = 0

    def violated(self, x: Mapping[Hashable, int], margin: float = 0) -> Fraction:
        least = Fraction(str(margin)) * (max(x.values()) - min(x.values()))
        distances = (
            (abs(x[row[0]] - x[row[1]]), abs(x[row[-1]] - x[row[0 if len(row) == 3 else 2]]))
            for row in self.rows
        )
        failing = compress(self.weights, (near >= far or far - near < least for near, far in distances))
        # A float means the decimal that it prints as.
        return sum(map(Fraction, map(str, failing)), Fraction())


def problem_of(seed: int) -> Problem:
    rng = random.Random(seed)
    width, ordered = rng.choice([(3, False), (3, False), (3, False), (3, True), (4, True), (4, False)])
    two_groups = rng.random() < 0.1
    largest = 6 if two_groups or (width == 4 and not ordered) else 9
    rows: list[tuple[int, ...]] = []
    points: dict[int, int] = {}
    sizes = [rng.randint(width, largest) for _ in range(1 + two_groups)]
    for group, size in enumerate(sizes):
        own = dict(
            zip(rng.sample(range(20 * group, 20 * group + 20), size), _spacing(rng, size), strict=True)
        )
        rows += _answers(rng, own, width)
        points |= own
    rng.shuffle(rows)
    order = sorted(points, key=points.__getitem__)
    if rng.random() < 0.2:
        rng.shuffle(order)
    choices = rng.choice([*_EXACT_WEIGHTS, [rng.lognormvariate(0, 2) for _ in rows]])
    return Problem(rows, rng.choices(choices, k=len(rows)), order if ordered else None, max(sizes))


def _spacing(rng: random.Random, size: int) -> list[int]:
    return rng.choice(
        [
            [rng.randrange(10**9) for _ in range(size)],
            [rng.randrange(size) for _ in range(size)],
            [10**12 * k + rng.randrange(3) for k in range(size)],
            [2**k + rng.randrange(2) for k in range(size)],
            [3**k for k in range(size)],
        ]
    )


def _answers(rng: random.Random, points: dict[int, int], width: int) -> Iterator[tuple[int, ...]]:
    items, noise = list(points), rng.choice([0, 0.03, 0.1, 0.1, 0.2, 0.5])
    # Noise and many rows together would take the slow engines minutes.
    for _ in range(rng.randint(1, len(items) * (6 if noise > 0.1 else 12))):
        row = tuple(rng.choices(items, k=width) if rng.random() < 0.04 else rng.sample(items, width))
        if Problem([row], [1]).violated(points) != (rng.random() < noise):
            row = (row[0], row[2], row[1]) if width == 3 else row[2:] + row[:2]
        yield row


def trial(seed: int) -> tuple[Counter[str], list[str]]:
    """What was run on this instance, and the faults."""
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        try:
            faults = list(_faults(problem_of(seed), seed, Path(folder, "certificate"), counts))
        except Exception as error:
            faults = [repr(error)]
    return counts, [f"instance {seed}: {fault}" for fault in faults]


def engines_for(problem: Problem, seed: int) -> dict[str, Any]:
    engines: dict[str, Any] = {name: name for name, turn in _TURNS.items() if seed % turn == 0}
    if seed % 2 and (problem.order or problem.largest_group <= _MAX_ITEMS_WITHOUT_HEURISTIC):
        engines[_COLD_SEARCH] = Search(warm_start=False)
    if len(problem.rows[0]) == 3 and (problem.order or _COLD_SEARCH in engines):
        engines[_COLD_SHIFTS] = ShiftedCuts()
    if len({item for row in problem.rows for item in row}) <= _MAX_ITEMS_FOR_CELLS:
        engines["cells"] = "cells"
    if problem.order or len(problem.rows[0]) == 4:
        engines.pop("approx", None)
    else:
        engines[_COLD_TREE] = TreeAlone()
    return engines


def _faults(problem: Problem, seed: int, path: Path, counts: Counter[str]) -> Iterator[str]:
    rows, weights, order, _ = problem
    common: dict[str, Any] = {"weights": weights, "order": order, "seed": seed, "time_limit": _TIME_LIMIT}
    engines = engines_for(problem, seed)
    provers = _COLD_SEARCH if _COLD_SEARCH in engines else "search", _COLD_TREE, _COLD_SHIFTS, "maxsat"
    results = {}
    for name, engine in engines.items():
        certificate = path if name in provers else None
        result = lloc_opt.solve(rows, engine=engine, threads=1, certificate=certificate, **common)
        results[name], positions = result, result.exact_positions
        counts[name] += 1
        if problem.violated(positions) != result.violated:
            yield f"{name} miscounts its placement"
        if order and sorted(positions, key=positions.get) != [item for item in order if item in positions]:
            yield f"{name} does not keep the order"
        slack = result.violated / 10**result.digits if result.digits else 0
        if result.status == "optimal" and result.violated - result.lower_bound > slack:
            yield f"{name} says optimal, but has not closed its gap"
        if result.status != "optimal" and name not in _HEURISTICS:
            counts[f"{name}, not proved"] += 1
        elif certificate:
            yield from _certificate_faults(problem, path, result.violated, counts)
    least = min(result.violated for result in results.values())
    for name, result in results.items():
        if result.lower_bound > least:
            yield f"{name} claims at least {result.lower_bound}, but {least} is reached"

    answer = lloc_opt.check(rows, certificate=path, **common)
    counts["check"] += 1
    if answer.status != ("conflict" if least else "satisfiable"):
        yield f"check says {answer.status}, but the optimum is {least}"
    verdict = lloc_opt.verify(rows, path, weights, order or "free")
    counts["certificates of check"] += 1
    if verdict.kind != ("conflict" if least else "optimum"):
        yield f"the certificate of check: {verdict}"
    if problem.largest_group <= _MAX_ITEMS_WITH_MARGIN:
        yield from _margin_faults(problem, _MARGINS[seed % len(_MARGINS)], path, common, counts)


def _margin_faults(
    problem: Problem, margin: float, path: Path, common: dict[str, Any], counts: Counter[str]
) -> Iterator[str]:
    result = lloc_opt.solve(
        problem.rows, engine=lloc_opt.Milp(margin=margin), threads=1, certificate=path, **common
    )
    instance = lloc_opt.Instance.from_rows(problem.rows, problem.weights)
    optimum = z3_optimise(instance, problem.order or "free", _TIME_LIMIT, margin).violated
    counts["margins" if result.status == "optimal" and optimum is not None else "margins, not proved"] += 1
    if problem.violated(result.exact_positions, margin) != result.violated:
        yield f"milp miscounts its placement under margin {margin}"
    verdict = lloc_opt.verify(instance, path)
    if not verdict or (result.status == "optimal" and verdict.value != result.violated):
        yield f"the certificate under margin {margin}: {verdict}"
    if optimum is not None and not result.lower_bound <= optimum <= result.violated:
        yield f"under margin {margin}, Z3 has {optimum}, outside {result.lower_bound}..{result.violated}"


def _certificate_faults(
    problem: Problem, path: Path, optimum: Fraction, counts: Counter[str]
) -> Iterator[str]:
    rows, weights, order, _ = problem
    verdict = lloc_opt.verify(rows, path, weights, order or "free")
    counts["certificates of optima"] += 1
    if verdict.value != optimum:
        yield f"the certificate for {optimum}: {verdict}"
    if _false_claim(problem, path):
        counts["false claims"] += 1
        if verdict := lloc_opt.verify(rows, path, weights):
            yield f"the optimum is {optimum}, but: {verdict}"


def _false_claim(problem: Problem, path: Path) -> bool:
    """Rewrite a certificate to claim that a slightly worse placement, if one is found, is optimal."""
    first_line, *proof = path.read_text().splitlines()
    header = json.loads(first_line)
    items, unit = list(map(int, header["items"])), Fraction(*header["unit"])
    rng, worse = random.Random(0), []
    ranked = sorted(range(len(items)), key=header["positions"].__getitem__)
    for _ in range(4):
        positions = [1000 * position for position in header["positions"]]
        rank = rng.randrange(len(items))
        shift = rng.randint(1, max(positions) - min(positions) + 1)
        for item in ranked[rank:]:
            positions[item] += shift
        value = int(problem.violated(dict(zip(items, positions, strict=True))) / unit)
        if value > header["value"]:
            worse.append((value, positions))
    if worse:
        optimum, (header["value"], header["positions"]) = header["value"], min(worse)
        if proof:  # The sections still add up, so that only their proofs stand against the claim.
            section = json.loads(proof[0])
            proof[0] = json.dumps(section | {"bound": section["bound"] + header["value"] - optimum})
        path.write_text("\n".join([json.dumps(header), *proof]))
    return bool(worse)


def command_for(trial: Callable[[int], tuple[Counter[str], list[str]]], text: str, default_count: int) -> Any:
    @click.command(help=text.replace("\n\n    ", "\n\n\b\n    "))
    @click.option("--start", type=click.IntRange(0), default=0, show_default=True, help="The first instance.")
    @click.option("--count", type=click.IntRange(1), default=default_count, show_default=True)
    @click.option("--jobs", type=click.IntRange(1), default=1, show_default=True, help="Processes.")
    def main(start: int, count: int, jobs: int) -> None:
        totals: Counter[str] = Counter()
        num_faults = 0
        trials = Parallel(jobs, return_as="generator")(map(delayed(trial), range(start, start + count)))
        for counts, faults in trials:
            totals += counts
            num_faults += len(faults)
            for fault in faults:
                click.echo(fault)
        click.echo(f"instances {start} to {start + count - 1}: {num_faults} disagreements")
        click.echo("\n".join(f"{number:>8}  {name}" for name, number in sorted(totals.items())))
        if num_faults:
            raise SystemExit(1)

    return main


main = command_for(trial, __doc__, 20_000)

if __name__ == "__main__":
    main()

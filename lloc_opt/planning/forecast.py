"""How wide the intervals will be, found by running the experiment on a simulated observer."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lloc_opt.analysis.data.observed import Observed
from lloc_opt.analysis.data.solved import Solved
from lloc_opt.analysis.model.fitted import Assumptions
from lloc_opt.analysis.model.likelihood import Model, Traits
from lloc_opt.analysis.model.probit import Probit, fit_probit
from lloc_opt.planning.planner import Planner
from lloc_opt.planning.questions import Questions
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.display import Columns, Tabular
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.limits import require_at_most
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run, Stopped

MAX_ITEMS = 100
_TRIALS_PER_ITEM = np.array([10, 20, 40, 80, 160])
_SIMULATIONS = 21


class Expected(NamedTuple):
    """The observer to plan for. `lines` are plausible scales, in d'."""

    lines: Floats
    traits: Traits = Traits()

    @classmethod
    def of_length(cls, num_items: int, d_prime: float) -> "Expected":
        """Power laws, from the square root to the square."""
        exponents = np.geomspace(0.5, 2, _SIMULATIONS)[
            np.argsort(abs(np.arange(_SIMULATIONS) - _SIMULATIONS // 2))
        ]
        return cls(d_prime * np.linspace(0, 1, num_items) ** exponents[:, None])

    @classmethod
    def like(cls, pilot: Probit, planner: Planner) -> "Expected":
        if set(pilot.positions) != set(planner.items) or not np.isfinite(pilot.d_prime_interval).all():
            raise InputError(
                "the pilot lacks some stimuli, or cannot measure the noise; give --d-prime instead"
            )
        own = dict(zip(pilot.positions, pilot.in_d_prime(), strict=True))
        traits = Traits(pilot.lapse, pilot.bias or 0, pilot.band or 0)
        return cls(np.tile([own[item] for item in planner.items], (_SIMULATIONS, 1)), traits)


@dataclass(frozen=True)
class Forecast(Tabular):
    """The mean width of an item's 95% interval on the scale from 0 to 1: the median of some `simulations`."""

    trials: Ints
    usual: Floats
    planned: Floats
    simulations: int

    def trials_for(self, width: float) -> tuple[int, int]:
        """Usual ones and planned ones. Past the table, widths fall as the root of the trials."""

        def needed(widths: Floats) -> int:
            widths = np.minimum.accumulate(widths)
            nearest = np.clip(width, widths[-1], widths[0])
            within = np.exp(np.interp(-np.log(nearest), -np.log(widths), np.log(self.trials)))
            return int(np.ceil(within * (nearest / width) ** 2))

        return needed(self.usual), needed(self.planned)

    def _columns(self) -> Columns:
        return {
            "trials": self.trials.tolist(),
            "usual": self.usual.tolist(),
            "planned": self.planned.tolist(),
        }


def forecast(
    new_planner: Callable[[int], Planner], expected: Expected, block_size: int, run: Run
) -> Forecast:
    """Planned questions are chosen afresh for each block. The first simulation is not cut short."""
    require_at_most(expected.lines.shape[1], MAX_ITEMS, "stimuli for a forecast")
    trials, widths = _TRIALS_PER_ITEM * expected.lines.shape[1], list[Floats]()
    with suppress(Stopped):
        for number, line in enumerate(expected.lines):
            rng, planner = np.random.default_rng([run.seed, number]), new_planner(run.seed + number)
            one = run if number else run.without_limit()
            widths.append(_simulated(planner, Expected(line, expected.traits), trials, block_size, rng, one))
    usual, planned = np.median(widths, axis=0)
    return Forecast(trials, usual, planned, len(widths))


def _simulated(
    planner: Planner, observer: Expected, trials: Ints, block_size: int, rng: np.random.Generator, run: Run
) -> Floats:
    kind = "triads" if planner.is_ordered and planner.kind == "triplets" else planner.kind
    rows = Questions(kind, len(planner.items), planner.is_ordered).dealt(trials[-1], rng)
    usual = _answered(
        np.where(rng.random((len(rows), 1)) < 0.5, rows, rows[:, [2, 3, 0, 1]]), planner, observer, rng
    )
    done = 0
    while done < trials[-1]:
        run.check()
        size = max(block_size, done // 8)  # Later on, one block hardly changes what is best to ask.
        planner.add(_answered(planner.next_rows(size), planner, observer, rng))
        done += size
    studies = usual, planner.answers
    return np.array(
        [[_width(study.select(slice(count)), planner, run) for count in trials] for study in studies]
    )


def _answered(rows: Ints, planner: Planner, observer: Expected, rng: np.random.Generator) -> Instance:
    (x, traits), never = observer, np.zeros(len(rows), bool)
    model = Model.of(len(x), rows, np.ones(len(rows)), False, never, ~never if traits.band else None)
    near, far = model.distances(x[:, None])
    evidence, luck = model.evidence(near, far, traits)[model.of_row], rng.random(len(rows))
    first, second = (model.chances(sign * evidence, traits, never).value for sign in (1, -1))
    swapped, same = luck > 1 - second, (first < luck) & (luck <= 1 - second)
    instance = Instance.from_indices(planner.items, np.where(swapped[:, None], rows[:, [2, 3, 0, 1]], rows))
    return replace(instance, swapped=swapped, same=same).scaled(np.ones(len(rows), np.int64))


def _width(answers: Instance, planner: Planner, run: Run) -> float:
    run.check()
    solved = Solved.of(Observed(answers), planner.items if planner.is_ordered else "free", run.share(0))
    spans = np.array(list(fit_probit(solved, Assumptions(), run.without_limit()).intervals.values()))
    widths = np.nan_to_num(spans[:, 1] - spans[:, 0], nan=1)  # With no interval, an item may lie anywhere.
    return float(widths[1:-1].mean() if planner.is_ordered else widths.mean())

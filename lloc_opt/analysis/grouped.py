"""The report on several observers or conditions: a scale for each, their mean, and whether they differ."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lloc_opt.analysis import methods
from lloc_opt.analysis.findings import Finding, listed
from lloc_opt.analysis.group_findings import group_findings
from lloc_opt.analysis.held_out import HeldOut, cross_validate
from lloc_opt.analysis.laws import Law, fit_laws
from lloc_opt.analysis.mean_scale import MeanScale, mean_of
from lloc_opt.analysis.observed import Factor
from lloc_opt.analysis.page import render, scale_columns
from lloc_opt.analysis.permutation import MAX_ANSWERS, PERMUTATIONS, Difference, permutation_test
from lloc_opt.analysis.plots import Series, scales_figure
from lloc_opt.analysis.probit import Probit, fit_probit
from lloc_opt.analysis.publishable import Publishable
from lloc_opt.analysis.settings import Settings, Show
from lloc_opt.analysis.solved import BRIEF_SOLVE_SECONDS, SHARE_FOR_THE_SOLVE, Solved
from lloc_opt.api.batches import solve_each
from lloc_opt.problem.display import Columns
from lloc_opt.problem.result import Result, describe_stop
from lloc_opt.runtime.run import Run
from lloc_opt.runtime.tasks import map_in_time

_SHARE_FOR_HELD_OUT = 0.5
_MOST_SOLVING_SECONDS = 10


class Group(NamedTuple):
    scale: Probit
    laws: dict[str, Law]
    held_out: HeldOut | None

    @property
    def result(self) -> Result:
        return self.scale.result


@dataclass(frozen=True, eq=False)
class GroupReport(Publishable):
    """`mean` is None where the groups have different units, and `difference` where it could not be tested."""

    groups: dict[Hashable, Group] = field(repr=False)
    mean: MeanScale | None = field(repr=False)
    difference: Difference | None
    guessers: tuple[Hashable, ...]
    notes: tuple[str, ...]
    interrupted: bool
    _pooled: Solved = field(repr=False)
    _settings: Settings = field(repr=False)

    @property
    def verdicts(self) -> tuple[Finding, ...]:
        checks = {name: group.held_out for name, group in self.groups.items()}
        falling = [name for name, group in self.groups.items() if group.scale.d_prime < 0]
        return tuple(group_findings(self._pooled.observed, self.difference, checks, falling, self.guessers))

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        return " ".join(self._methods())

    def figure(self, ax: Axes | None = None) -> Figure:
        """Every scale and their mean, drawn on `ax` or in a new matplotlib figure."""
        mean, level = self.mean, self._settings.level
        groups = [Series(str(name), g.scale.positions, g.scale.intervals) for name, g in self.groups.items()]
        lead = Series("Mean", mean.positions, mean.intervals, level) if mean else None
        return scales_figure(lead, groups, self._settings.stimuli, ax=ax)

    def _columns(self) -> Columns:
        """The mean comes last, and its group is empty."""
        stimuli, tables = self._settings.stimuli, []
        for name, group in self.groups.items():
            exponent = group.laws["power"] if group.laws else None
            own = {"sigma": group.scale.sigma, "lapse": group.scale.lapse}
            if any(other.laws for other in self.groups.values()):
                low, high = (exponent and exponent.interval) or (np.nan, np.nan)
                own |= {
                    "exponent": exponent.exponent if exponent else np.nan,
                    "exponent_low": low,
                    "exponent_high": high,
                }
            tables.append((name, scale_columns(group.scale, stimuli), own))
        if self.mean:
            tables.append(("", scale_columns(self.mean, stimuli), dict.fromkeys(own, np.nan)))
        columns: dict[str, list] = {}
        for name, table, constants in tables:
            size = len(table["item"])
            for heading, cells in ({"group": [name] * size} | table).items():
                columns.setdefault(heading, []).extend(cells)
            for heading, value in constants.items():
                columns.setdefault(heading, []).extend([value] * size)
        return dict(columns)

    def _methods(self) -> Iterator[str]:
        pooled, test = self._pooled, self.difference
        noun = pooled.observed.group_noun
        yield f"The data were {methods.describe_data(pooled)}."
        yield f"A perceptual scale was estimated for each of the {len(self.groups):,} {noun}."
        by_observer = any(group.scale.unit == "observer" for group in self.groups.values())
        yield from methods.fitting_sentences(pooled, self._settings, by_observer)
        if self.mean and self.mean.is_across_groups:
            yield f"The intervals of the mean scale are t intervals across {noun}."
        if test:
            how = "proved by exact search" if test.proved else "found by simulated annealing"
            yield (
                f"To test whether the scales differ, we added up the fewest comparisons that a scale for "
                f"each can contradict ({how}), and compared that with {test.permutations} random "
                f"reassignments of {test.shuffled} (p = {test.p_value:.3f})."
            )

    def _page(self, title: str) -> str:
        items = dict.fromkeys(self.mean.positions if self.mean else self._pooled.result.positions)
        return render("grouped.html", title, self, self._pooled, self._settings, items=list(items))


def report_on_groups(pooled: Solved, factor: Factor, settings: Settings, run: Run, show: Show) -> GroupReport:
    pooled = pooled.rising(settings.stimuli.values)
    units = fit_probit(pooled, settings.lapse, settings.level, run).positions
    settings = replace(settings, stimuli=settings.stimuli.completed(list(units)))
    values = settings.stimuli.values if settings.stimuli.are_physical else {}
    parts = {name: pooled.observed.select(factor.of_row == code) for code, name in enumerate(factor.names)}
    seconds = min(
        SHARE_FOR_THE_SOLVE * run.remaining, BRIEF_SOLVE_SECONDS * len(parts), _MOST_SOLVING_SECONDS
    )
    instances = {name: replace(part.instance, notes=()) for name, part in parts.items()}
    results = solve_each(instances, "auto", pooled.order, run.share(seconds))
    solved = {name: Solved(part, results[name]).rising(units) for name, part in parts.items()}
    show("fitting the scales")
    scales = {
        name: fit_probit(one, settings.lapse, settings.level, run, units) for name, one in solved.items()
    }
    show("cross-validating")
    checks = map_in_time(
        lambda name, one: cross_validate(solved[name], one, settings.lapse),
        factor.names,
        run.share(_SHARE_FOR_HELD_OUT * run.remaining),
    )
    guessers = _guessers(pooled, checks, settings, run.share(_SHARE_FOR_HELD_OUT * run.remaining))
    difference = permutation_test(pooled, factor.of_row, run, show) if len(parts) > 1 else None
    groups = {
        name: Group(scale, fit_laws(scale, values) if values else {}, checks.get(name))
        for name, scale in scales.items()
    }
    mean = mean_of(list(scales.values()), list(units), settings.level)
    notes = [*pooled.instance.notes, *_notes_by_group(scales), *_shortfalls(pooled, groups, difference, run)]
    if mean is None:
        notes.append("There is no mean scale: the groups have different end stimuli, and so different units.")
    return GroupReport(
        groups, mean, difference, guessers, tuple(notes), run.stopped_by == "interrupt", pooled, settings
    )


def _guessers(
    pooled: Solved, checks: dict[Hashable, HeldOut | None], settings: Settings, run: Run
) -> tuple[Hashable, ...]:
    if pooled.observed.group_noun != "observers":
        return tuple(dict.fromkeys(name for check in checks.values() if check for name in check.guessers))
    sound = {name for name, check in checks.items() if check and check.beats_chance}
    if len(sound) == pooled.observed.num_observers:
        return ()
    # An observer may only have too few answers for a scale of their own, but then they agree with the others.
    together = cross_validate(pooled, run, settings.lapse)
    return tuple(name for name in together.guessers if name not in sound) if together else ()


def _notes_by_group(scales: dict[Hashable, Probit]) -> Iterator[str]:
    concerned: dict[str, list[Hashable]] = {}
    for name, scale in scales.items():
        for note in scale.result.notes + scale.notes:
            concerned.setdefault(note, []).append(name)
    return (f"For {listed(names)}: {note}" for note, names in concerned.items())


def _shortfalls(
    pooled: Solved, groups: dict[Hashable, Group], difference: Difference | None, run: Run
) -> Iterator[str]:
    reason = describe_stop(run.stopped_by or "time_limit")
    yield from run.notes
    if unchecked := [name for name, group in groups.items() if group.held_out is None]:
        yield f"The fit was not checked for {listed(unchecked)}: {reason}."
    if len(groups) == 1:
        yield "There is only one group, so there is nothing to compare."
    elif pooled.trials.repeats.sum() > MAX_ANSWERS:
        yield f"The test of a difference takes at most {MAX_ANSWERS:,} answers."
    elif not (difference and difference.finished):
        done = difference.permutations if difference else 0
        yield f"Only {done} of {PERMUTATIONS} permutations were fitted: {reason}."

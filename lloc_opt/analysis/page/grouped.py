"""The report on several observers or conditions: a scale for each, their mean, and whether they differ."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lloc_opt.analysis.data.observed import Factor
from lloc_opt.analysis.data.solved import BRIEF_SOLVE_SECONDS, SHARE_FOR_THE_SOLVE, Solved
from lloc_opt.analysis.figures.plots import Series, scales_figure
from lloc_opt.analysis.model.comparison import MAX_ITEMS, Difference, sensitivity_difference, shape_difference
from lloc_opt.analysis.model.held_out import HeldOut, cross_validate
from lloc_opt.analysis.model.laws import Law, fit_laws
from lloc_opt.analysis.model.mean_scale import MeanScale, mean_of
from lloc_opt.analysis.model.probit import ObserverFit, Probit, fit_probit
from lloc_opt.analysis.page import methods
from lloc_opt.analysis.page.findings import Finding, listed, on_mirrors, on_observers
from lloc_opt.analysis.page.group_findings import format_p, group_findings, on_differences
from lloc_opt.analysis.page.publishable import Publishable
from lloc_opt.analysis.page.rendering import render, scale_columns, series_of
from lloc_opt.analysis.page.settings import Settings, Show
from lloc_opt.api.batches import solve_each
from lloc_opt.problem.display import Columns
from lloc_opt.problem.result import Result, describe_stop
from lloc_opt.runtime.run import Run
from lloc_opt.runtime.tasks import map_in_time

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
    """`difference` is in shape. It and `sensitivity` are None where they could not be tested.

    `mean` is None where the groups have different units. `observers` come from one fit to all answers.
    """

    groups: dict[Hashable, Group] = field(repr=False)
    mean: MeanScale | None = field(repr=False)
    difference: Difference | None
    sensitivity: Difference | None
    observers: dict[Hashable, ObserverFit] = field(repr=False)
    verdicts: tuple[Finding, ...] = field(repr=False)
    notes: tuple[str, ...]
    interrupted: bool
    _pooled: Solved = field(repr=False)
    _settings: Settings = field(repr=False)

    @property
    def guessers(self) -> tuple[Hashable, ...]:
        return tuple(name for name, observer in self.observers.items() if observer.kind != "sound")

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        return " ".join(self._methods())

    def figure(self, ax: Axes | None = None, in_d_prime: bool = False) -> Figure:
        """Every scale, in d' or else with their mean, drawn on `ax` or in a new matplotlib figure."""
        mean, level = None if in_d_prime else self.mean, self._settings.given.level
        groups = [series_of(str(name), group.scale, in_d_prime) for name, group in self.groups.items()]
        lead = Series("Mean", mean.positions, mean.intervals, level) if mean else None
        return scales_figure(lead, groups, self._settings.stimuli_in(in_d_prime), ax=ax)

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
        pooled, noun = self._pooled, self._pooled.observed.group_noun
        yield f"The data were {methods.describe_data(pooled)}."
        yield f"A perceptual scale was estimated for each of the {len(self.groups):,} {noun}."
        yield from methods.fitting_sentences(
            pooled, self._settings, [one.scale for one in self.groups.values()]
        )
        if self.mean and self.mean.is_across_groups:
            yield f"The intervals of the mean scale are t intervals across {noun}."
        for what, test in (("shape", self.difference), ("sensitivity", self.sensitivity)):
            if test:
                how = "a Wald test on the fits" + " that left each its own sensitivity" * (what == "shape")
                if test.unit == "observer":
                    how = f"flipping the signs of the observers' {'paired ' * test.is_paired}contributions"
                yield f"A difference in {what} was tested by {how} ({format_p(test.p_value)})."

    def _page(self, title: str) -> str:
        items = dict.fromkeys(self.mean.positions if self.mean else self._pooled.result.positions)
        return render("grouped.html", title, self, self._pooled, self._settings, items=list(items))


def report_on_groups(pooled: Solved, factor: Factor, settings: Settings, run: Run, show: Show) -> GroupReport:
    pooled = pooled.rising(settings.stimuli.values)
    units = (whole := fit_probit(pooled, settings.given, run)).positions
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
    scales = {name: fit_probit(one, settings.given, run, units) for name, one in solved.items()}
    show("cross-validating")
    checks = map_in_time(
        lambda name, one: cross_validate(scales[name], one),
        factor.names,
        run,
    )
    groups = {
        name: Group(scale, fit_laws(scale, values) if values else {}, checks.get(name))
        for name, scale in scales.items()
    }
    mean = mean_of(list(scales.values()), list(units), settings.given.level)
    shape = shape_difference(scales, mean is not None, run.seed) if len(scales) > 1 else None
    sensitivity = sensitivity_difference(scales, run.seed) if len(scales) > 1 and mean else None
    observers = _observers(pooled, whole, groups)
    notes = [*pooled.instance.notes, *_notes_by_group(scales), *_shortfalls(groups, shape, sensitivity, run)]
    if mean is None:
        notes.append("There is no mean scale: the groups have different end stimuli, and so different units.")
    noun, held_out = pooled.observed.group_noun, {name: group.held_out for name, group in groups.items()}
    verdicts = (
        *on_mirrors(whole),
        *on_differences(shape, sensitivity, noun),
        *group_findings(scales, held_out, noun),
        *on_observers(observers, len(observers)),
    )
    interrupted = run.stopped_by == "interrupt"
    return GroupReport(
        groups, mean, shape, sensitivity, observers, verdicts, tuple(notes), interrupted, pooled, settings
    )


def _observers(pooled: Solved, whole: Probit, groups: dict[Hashable, Group]) -> dict[Hashable, ObserverFit]:
    """One who disagrees with the common scale is no guesser if the scale of their own group predicts them."""
    if not whole.basis.fitted.fit.converged:
        return {}
    sound = {name for name, group in groups.items() if group.held_out and group.held_out.beats_chance}
    if pooled.observed.group_noun != "observers":
        fits = (one for name in sound for one in groups[name].scale.observers.items())
        sound = {name for name, one in fits if one.kind == "sound" and one.interval[0] > 0}
    return {
        name: one._replace(kind="sound") if one.kind == "guesses" and name in sound else one
        for name, one in whole.observers.items()
    }


def _notes_by_group(scales: dict[Hashable, Probit]) -> Iterator[str]:
    concerned: dict[str, list[Hashable]] = {}
    for name, scale in scales.items():
        for note in scale.result.notes + scale.notes:
            concerned.setdefault(note, []).append(name)
    return (f"For {listed(names)}: {note}" for note, names in concerned.items())


def _shortfalls(
    groups: dict[Hashable, Group], shape: Difference | None, sensitivity: Difference | None, run: Run
) -> Iterator[str]:
    yield from run.notes
    if unchecked := [name for name, group in groups.items() if group.held_out is None]:
        reason = describe_stop(run.stopped_by) if run.stopped_by else "no answer has any weight"
        yield f"The fit was not checked for {listed(unchecked)}: {reason}."
    if len(groups) == 1:
        yield "There is only one group, so there is nothing to compare."
        return
    if not shape:
        yield f"A test of shape needs intervals for every group, and 3 to {MAX_ITEMS} stimuli that all share."
    if not sensitivity:
        yield "A test of sensitivity needs an interval of d' for every group, between the same two ends."

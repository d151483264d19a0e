"""The report on one set of answers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lloc_opt.analysis.data.solved import Solved
from lloc_opt.analysis.figures.plots import map_figure, scales_figure
from lloc_opt.analysis.model.laws import Law, fit_laws
from lloc_opt.analysis.model.probit import Probit, fit_probit
from lloc_opt.analysis.page import methods
from lloc_opt.analysis.page.diagnostics import Diagnosis, diagnosis_of, refit_variants
from lloc_opt.analysis.page.findings import Finding
from lloc_opt.analysis.page.publishable import Publishable
from lloc_opt.analysis.page.rendering import render, scale_columns, series_of, worst_violations
from lloc_opt.analysis.page.settings import Settings, Show
from lloc_opt.analysis.violations.optima import MAX_ORDERS, Optima, find_ranges
from lloc_opt.analysis.violations.resampling import Bootstrap, resample
from lloc_opt.api.scoring import score
from lloc_opt.api.solving import solve_in
from lloc_opt.problem.display import Columns
from lloc_opt.problem.evaluate import integer_positions
from lloc_opt.problem.result import Result
from lloc_opt.runtime.run import Run

# Each of the time that is left. What the verdicts need comes first.
_SHARE_FOR_REFITS, _SHARE_FOR_THE_PROOF, _SHARE_BEFORE_REPLICATES = 0.7, 0.85, 0.4
_SECONDS_FOR_RANGES, _PROOF_SECONDS = 5, 10.0
# Past these sizes no proof would end, and the measures that no verdict needs would take most of the time.
_MOST_ITEMS_FOR_A_PROOF, _MOST_ROWS_FOR_EVERY_MEASURE = 128, 20_000


@dataclass(frozen=True, eq=False)
class Report(Publishable):
    """`scale` is the one to quote. `result` is the best that any line can do, and the rest describes it."""

    scale: Probit
    laws: dict[str, Law]
    result: Result
    ranges: Optima
    diagnosis: Diagnosis
    verdicts: tuple[Finding, ...] = field(repr=False)
    interrupted: bool
    _solved: Solved = field(repr=False)
    _settings: Settings = field(repr=False)
    _resampled: Bootstrap | Callable[[], Bootstrap] = field(repr=False)

    @cached_property
    def bootstrap(self) -> Bootstrap:
        """Intervals for `result`. Unless the report was given `replicates`, they are made on first use."""
        return self._resampled() if callable(self._resampled) else self._resampled

    @property
    def notes(self) -> tuple[str, ...]:
        parts = (self.result, self.scale, self.diagnosis, self._resampled, self.ranges)
        return tuple(dict.fromkeys(note for part in parts for note in getattr(part, "notes", ())))

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        return " ".join(self._methods())

    def figure(self, ax: Axes | None = None, in_d_prime: bool = False) -> Figure:
        """The scale with its intervals, from 0 to 1 or in d', drawn on `ax` or in a new matplotlib figure."""
        laws = {} if in_d_prime else self.laws
        stimuli = self._settings.stimuli_in(in_d_prime)
        return scales_figure(series_of("Scale", self.scale, in_d_prime), (), stimuli, laws, ax)

    @property
    def summary(self) -> list[str]:
        return list(map(str, [*self.verdicts, self.scale, *self.laws.values(), self.result]))

    def _shown_columns(self) -> Columns:
        columns = scale_columns(self.scale, self._settings.stimuli)
        if points := self.diagnosis.map:
            columns["map_x"], columns["map_y"] = zip(
                *map(points.__getitem__, self.scale.positions), strict=True
            )
        return columns

    def _columns(self) -> Columns:
        """The least-violation placement is there only if its replicates were asked for."""
        columns = self._shown_columns()
        if callable(self._resampled):
            return columns
        resampled = self._resampled._columns()
        if not len(self._resampled.replicates):
            resampled["mean"] = [np.nan] * len(self.result.positions)
        rank = {label: place for place, label in enumerate(self.result.positions)}
        for name, column in ({"position": ()} | resampled | self.ranges._columns()).items():
            columns.setdefault(name, [column[rank[label]] for label in self.scale.positions])
        return columns

    def _methods(self) -> Iterator[str]:
        solved, scale, held_out = self._solved, self.scale, self.diagnosis.held_out
        yield f"A perceptual scale was estimated from {methods.describe_data(solved)}."
        yield from methods.fitting_sentences(solved, self._settings, [scale])
        lapse = f", and the lapse rate was {scale.lapse:.1%}" * (self._settings.given.lapse is None)
        if np.isfinite(scale.d_prime_interval).all():
            yield f"The whole scale spanned d' = {scale.d_prime:z.2f} (sigma = {scale.sigma:.3f}){lapse}."
        yield from methods.law_sentences(self.laws)
        if held_out:
            folds = solved.trials.num_folds
            done = f" ({held_out.folds} of them tested)" * (held_out.folds < folds)
            yield (
                f"In {folds}-fold cross-validation over {scale.unit}s{done}, the scale predicted "
                f"{1 - held_out.line:.1%} of held-out answers, and a two-dimensional fit "
                f"{1 - held_out.plane:.1%}."
            )
        yield methods.optimum_sentence(solved)

    def _page(self, title: str) -> str:
        solved, stimuli, points = self._solved, self._settings.stimuli, self.diagnosis.map
        return render(
            "single.html",
            title,
            self,
            solved,
            self._settings,
            later_notes=self.ranges.notes,
            columns=self._shown_columns(),
            violations=worst_violations(solved, self.diagnosis.violated_rows),
            map_figure=points and map_figure(points, stimuli),
        )


def report_on(
    solved: Solved,
    settings: Settings,
    replicates: int | None,
    proof_limit: float | None,
    run: Run,
    show: Show,
) -> Report:
    show("fitting the scale")
    scale = fit_probit(solved := solved.rising(settings.stimuli.values), settings.given, run)
    share = _SHARE_BEFORE_REPLICATES if replicates else 1
    is_large = len(solved.net) > _MOST_ROWS_FOR_EVERY_MEASURE
    refits = refit_variants(
        solved, scale, run.share(share * _SHARE_FOR_REFITS * run.remaining), show, is_large
    )
    if solved.result.stopped_by == "time_limit":
        show("solving")
        if proof_limit is None:
            proof_limit = _PROOF_SECONDS * (solved.instance.num_items <= _MOST_ITEMS_FOR_A_PROOF)
        solved = _solved_again(
            solved, run.share(min(share * _SHARE_FOR_THE_PROOF * run.remaining, proof_limit))
        )
    solved = _no_worse_than(scale, solved, run).rising(scale.positions)
    show("listing optimal placements")
    optima = find_ranges(solved, MAX_ORDERS, run.share(min(share * run.remaining, _SECONDS_FOR_RANGES)))
    resampler = partial(resample, solved, optima.overall or optima.in_cell, replicates, settings.given.level)
    later = partial(_in_new_run, resampler, run.remaining, run.seed, run.threads)
    resampled = resampler(run, show) if replicates else later
    settings = replace(settings, stimuli=settings.stimuli.completed(list(scale.positions)))
    stimuli = settings.stimuli
    return Report(
        scale=replace(scale, result=solved.result),
        laws=fit_laws(scale, stimuli.values) if stimuli.values and stimuli.are_physical else {},
        result=solved.result,
        ranges=optima,
        diagnosis=(diagnosis := diagnosis_of(solved, scale, refits)),
        verdicts=diagnosis.verdicts,
        interrupted=run.stopped_by == "interrupt",
        _solved=solved,
        _settings=settings,
        _resampled=resampled,
    )


def _solved_again(solved: Solved, run: Run) -> Solved:
    """With the time that the other steps have left over. The better placement is kept, and its own bound."""
    if not run.remaining:
        return solved
    result = solve_in(run, solved.observed.instance, "auto", solved.order)
    is_better = (result.violated, -result.lower_bound) < (solved.result.violated, -solved.result.lower_bound)
    return replace(solved, result=result) if is_better else solved


def _no_worse_than(scale: Probit, solved: Solved, run: Run) -> Solved:
    instance, result = solved.observed.instance, solved.result
    if result.status == "optimal" or score(instance, scale.positions) >= result.violated:
        return solved
    start = integer_positions(instance, scale.positions)
    found = replace(
        solve_in(run.share(0), instance, "auto", solved.order, start=start), lower_bound=result.lower_bound
    )
    is_proved = found.violated == found.lower_bound
    return replace(solved, result=replace(found, status="optimal", stopped_by=None) if is_proved else found)


def _in_new_run(resampler: Callable[[Run], Bootstrap], seconds: float, seed: int, threads: int) -> Bootstrap:
    with Run(seconds, seed, threads=threads) as run:
        return resampler(run)

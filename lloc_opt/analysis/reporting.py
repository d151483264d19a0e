"""Every analysis under one time limit, and the files that show them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from matplotlib.figure import Figure

from lloc_opt.analysis.diagnostics import Diagnosis, measure_fit
from lloc_opt.analysis.optima import MAX_ORDERS, Ranges, find_ranges
from lloc_opt.analysis.page import page
from lloc_opt.analysis.plots import save, scale_figure
from lloc_opt.analysis.resampling import Bootstrap, require_settings, resample
from lloc_opt.analysis.solved import Observer, Solved
from lloc_opt.api.solving import default_threads
from lloc_opt.formats.output import whole_file, write_table
from lloc_opt.formats.text import FilePath
from lloc_opt.problem.orders import Order
from lloc_opt.problem.result import Result, format_weight
from lloc_opt.runtime.run import Progress, Run

# Each of the time that is left. The intervals matter most, so they come before the rest.
_SHARE_FOR_THE_FIT, _SHARE_FOR_REPLICATES, _SHARE_FOR_RANGES = 0.3, 0.6, 0.4
_COLUMNS = ("item", "position", "mean", "low", "high", "cell_low", "cell_high", "optima_low", "optima_high")


@dataclass(frozen=True, eq=False)
class Report:
    result: Result
    bootstrap: Bootstrap
    ranges: Ranges
    diagnosis: Diagnosis
    interrupted: bool
    _solved: Solved = field(repr=False)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.result.notes + self.diagnosis.notes + self.bootstrap.notes + self.ranges.notes

    def figure(self) -> Figure:
        """The scale with its intervals, for matplotlib to restyle or save."""
        return scale_figure(self.result, self.bootstrap)

    def write_plot(self, path: FilePath) -> None:
        """PNG, PDF or SVG, by the end of the name."""
        save(self.figure(), path)

    def write_html(self, path: FilePath, title: str = "Scale report") -> None:
        text = page(self._solved, self.bootstrap, self.ranges, self.diagnosis, self.notes, title)
        with whole_file(path) as file:
            file.write(text)

    def write_csv(self, path: FilePath) -> None:
        """A row for each item. What is not known is left empty, and so are ranges that are incomplete."""
        overall = self.ranges.overall if self.ranges.all_placements else None
        rows = []
        for label, position in self.result.positions.items():
            mean = self.bootstrap.mean[label] if len(self.bootstrap.replicates) else None
            spans = (self.bootstrap.intervals, self.ranges.in_cell, overall)
            numbers = [mean, *(end for span in spans for end in (span[label] if span else (None, None)))]
            rows.append(
                [label, position, *("" if x is None or x != x else round(x, 9) + 0.0 for x in numbers)]
            )
        write_table(path, _COLUMNS, rows)


def report(
    data: Any,
    weights: Iterable[Any] | None = None,
    *,
    order: Order = None,
    observer: Observer = None,
    replicates: int | None = None,
    level: float = 0.95,
    time_limit: float | None = 60,
    seed: int = 0,
    threads: int | None = None,
    on_status: Callable[[str], object] = lambda _: None,
) -> Report:
    """Solve once, then do what `bootstrap`, `ranges` and `diagnose` do. `on_status` is told what is going on.

    At the time limit, or at Ctrl-C, the report holds what is finished and its notes say what is not.
    """
    require_settings(replicates, level)
    stage = "solving"

    def show(text: str) -> None:
        nonlocal stage
        on_status(stage := text)

    def on_progress(now: Progress) -> None:
        standing = f"   best {format_weight(now.best)}   bound {format_weight(now.bound)}"
        on_status(stage + standing * (stage == "solving"))

    with Run(time_limit, seed, on_progress, default_threads() if threads is None else threads) as run:
        solved = Solved.of(data, weights, order, observer, run.share(_SHARE_FOR_THE_FIT * run.remaining))
        run.standing = lambda: (solved.result.violated, solved.result.lower_bound)
        show("resampling")
        resampled = resample(
            solved, replicates, level, run.share(_SHARE_FOR_REPLICATES * run.remaining), show
        )
        show("listing optimal placements")
        spans = find_ranges(solved, MAX_ORDERS, run.share(_SHARE_FOR_RANGES * run.remaining))
        diagnosis = measure_fit(solved, run, show)
        return Report(solved.result, resampled, spans, diagnosis, run.stopped_by == "interrupt", solved)
    raise KeyboardInterrupt  # Only a handler that is not ours can end the block early.

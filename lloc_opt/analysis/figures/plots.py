"""The figures: scales with their intervals, and a map in two dimensions."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from lloc_opt.analysis.data.stimuli import Stimuli
from lloc_opt.analysis.figures.drawing import plot_format as plot_format
from lloc_opt.analysis.figures.drawing import save as save
from lloc_opt.analysis.figures.drawing import styled
from lloc_opt.problem.arrays import Floats
from lloc_opt.problem.result import Result

_INK, _ACCENT, _GREY = "#14304d", "#c2571a", "#8b96a5"
# Okabe and Ito's colours, which readers with colour blindness can tell apart.
_GROUP_COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#d55e00", "#cc79a7", "#0072b2", "#999933", "#777777")
_GROUP_MARKERS = "os^vDP<>"
_MOST_NAMED, _MOST_DRAWN, _LONGEST_LABEL = 60, 2000, 32
# An interval that reaches further than this share past the scale runs off the figure.
_MOST_OVERHANG = 0.35


class Curve(Protocol):
    """A law that gives the scale from the values of the stimuli."""

    @property
    def exponent(self) -> float: ...

    def __call__(self, values: Floats) -> Floats: ...


class Series(NamedTuple):
    name: str
    positions: Mapping[Hashable, float]
    intervals: Mapping[Hashable, tuple[float, float]] | None = None
    level: float = 0.95


def scale_figure(result: Result) -> Figure:
    name = "Proved optimum" if result.status == "optimal" else "Best placement found"
    return scales_figure(Series(name, result.positions))


def scales_figure(
    lead: Series | None,
    groups: Sequence[Series] = (),
    stimuli: Stimuli | None = None,
    laws: Mapping[str, Curve] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Against the values of the stimuli where they have any; otherwise with a row for each item."""
    every = [lead, *groups] if lead else list(groups)
    labels = list(dict.fromkeys(label for series in every for label in series.positions))
    stimuli = (stimuli or Stimuli()).completed(labels)
    labels = labels[:: len(labels) // _MOST_DRAWN + 1]
    if stimuli.values:
        labels.sort(key=stimuli.values.__getitem__)
    across = np.array([stimuli.values.get(label, rank) for rank, label in enumerate(labels)], float)
    in_rows = not stimuli.values and len(labels) <= _MOST_NAMED
    with styled():
        row_height = 0.22 + 0.03 * min(len(groups), len(_GROUP_COLOURS))
        height = 1.3 + row_height * max(len(labels), 5) if in_rows else 4.4
        axes = ax or Figure((6.4, height), layout="constrained").subplots()
        canvas = _Canvas(axes, labels, across, in_rows)
        canvas.draw_groups(groups, is_joined=bool(stimuli.values))
        if lead:
            name = lead.name + f", with {100 * lead.level:g}% intervals" * canvas.has_intervals(lead)
            line = "-" if groups and stimuli.values else "none"
            canvas.draw(lead, across, 1.8, color=_INK, marker="o", linestyle=line, label=name, zorder=4)
        _draw_laws(axes, across, laws or {})
        canvas.label(stimuli, every)
        figure = cast(Figure, axes.figure)
        # Given by hand, as matplotlib would drop a name that starts with an underscore.
        named = [line for line in axes.lines if line.get_gid() == "named"]
        legend = (named, [str(line.get_label()) for line in named])
        if ax:
            axes.legend(*legend)
        else:
            figure.legend(*legend, loc="outside upper center", ncols=min(len(named), 4 if groups else 3))
    return figure


class _Canvas(NamedTuple):
    """`across` places the items on the axis that is not the scale's. It is the upright one if `in_rows`."""

    axes: Axes
    labels: list[Hashable]
    across: Floats
    in_rows: bool

    def draw(self, series: Series, across: Floats, linewidth: float, **style: Any) -> None:
        positions = np.array([series.positions.get(label, np.nan) for label in self.labels])
        is_crowded, known = len(self.labels) > _MOST_NAMED, np.isfinite(positions)
        points = (positions[known], across[known]) if self.in_rows else (across[known], positions[known])
        style = {"linestyle": "none", "markersize": 2 if is_crowded else 5, "linewidth": linewidth} | style
        self.axes.plot(*points, gid="named" if "label" in style else None, **style)
        if series.intervals and self.has_intervals(series):
            bars = self.axes.hlines if self.in_rows else self.axes.vlines
            look: Any = {"linewidth": 0.6, "alpha": 0.35} if is_crowded else {"linewidth": linewidth}
            bars(across, *self._ends(series).T, color=style["color"], zorder=style["zorder"], **look)

    def draw_groups(self, groups: Sequence[Series], is_joined: bool) -> None:
        """Side by side, so that their intervals do not hide each other. Too many to name are all grey."""
        line = "-" if is_joined else "none"
        for place, series in enumerate(groups):
            if len(groups) > len(_GROUP_COLOURS):
                name = {} if place else {"label": f"Each of {len(groups):,}"}
                look = {
                    "color": _GREY,
                    "marker": ".",
                    "markersize": 3,
                    "alpha": 0.5,
                    "linestyle": line,
                    **name,
                }
                self.draw(series._replace(intervals=None), self.across, 0.5, **look)
                continue
            shift = (place - (len(groups) - 1) / 2) / len(groups) * (0.7 if self.in_rows else 0)
            colour, marker = _GROUP_COLOURS[place], _GROUP_MARKERS[place]
            look = {"color": colour, "marker": marker, "markersize": 3.5, "linestyle": line, "zorder": 3}
            self.draw(series, self.across + shift, 0.7, label=_shortened(series.name), **look)

    def label(self, stimuli: Stimuli, every: Sequence[Series]) -> None:
        axes = self.axes
        positions = [position for series in every for position in series.positions.values()]
        low, high = axes.get_xlim() if self.in_rows else axes.get_ylim()
        overhang = _MOST_OVERHANG * (np.ptp(positions) or 1)
        limits = max(low, min(positions) - overhang), min(high, max(positions) + overhang)
        if self.in_rows:
            axes.set(xlabel=stimuli.scale_label, xlim=limits, ylim=(len(self.labels) - 0.4, -0.6))
            names = [_shortened(stimuli.name(label)) for label in self.labels]
            axes.set_yticks(self.across, names, parse_math=False)
            axes.grid(axis="y", color="#eeeeee")
            axes.set_axisbelow(True)
            return
        axes.set_xlabel(
            stimuli.value_label if stimuli.values else "Items from left to right", parse_math=False
        )
        axes.set_ylabel(stimuli.scale_label, parse_math=False)
        axes.set_ylim(limits)
        if not stimuli.values:
            axes.set_xticks([])
        elif not stimuli.are_physical:
            axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
        elif _is_geometric(self.across):
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_locator(NullLocator())

    def has_intervals(self, series: Series) -> bool:
        return bool(np.isfinite(self._ends(series)).any())

    def _ends(self, series: Series) -> Floats:
        return np.array([(series.intervals or {}).get(label, (np.nan, np.nan)) for label in self.labels])


def _draw_laws(axes: Axes, values: Floats, laws: Mapping[str, Curve]) -> None:
    for kind, law in laws.items():
        fine = np.interp(np.linspace(0, len(values) - 1, 300), np.arange(len(values)), values)
        name = f"Power law, exponent {law.exponent:z.2f}" if kind == "power" else "Logarithm"
        colour, dashes = (_ACCENT, "-") if kind == "power" else (_GREY, "--")
        axes.plot(fine, law(fine), color=colour, linestyle=dashes, linewidth=1.2, label=name, gid="named")


def map_figure(points: Mapping[Hashable, tuple[float, float]], stimuli: Stimuli) -> Figure:
    with styled():
        figure = Figure((6.4, 5.2), layout="constrained")
        axes = figure.subplots()
        axes.plot(*zip(*points.values(), strict=True), "o", color=_INK, markersize=4)
        for label, point in points.items() if len(points) <= _MOST_NAMED else ():
            name = _shortened(stimuli.name(label))
            axes.annotate(name, point, (4, 4), textcoords="offset points", fontsize=8, parse_math=False)
        axes.set(xlabel="First dimension (d')", ylabel="Second dimension (d')")
        axes.set_aspect("equal", "datalim")
        axes.margins(0.1)
    return figure


def widths_figure(trials: Sequence[int], usual: Floats, planned: Floats) -> Figure:
    with styled():
        figure = Figure((6.4, 4.0), layout="constrained")
        axes = figure.subplots()
        axes.loglog(trials, usual, "s-", color=_GREY, label="Usual design")
        axes.loglog(trials, planned, "o-", color=_INK, label="Planned")
        axes.set(xlabel="Trials", ylabel="Width of a 95% interval, on the scale from 0 to 1")
        axes.set_xticks(trials, [f"{count:,}" for count in trials])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")
        figure.legend(loc="outside upper center", ncols=2)
    return figure


def _is_geometric(values: Floats) -> bool:
    """Whether the values are far more evenly spaced on a logarithmic axis."""
    if values.min() <= 0 or values.max() < 10 * values.min():
        return False
    linear, logarithmic = (np.diff(np.sort(spaced)) for spaced in (values, np.log(values)))
    return bool(logarithmic.std() / logarithmic.mean() < 0.5 * linear.std() / linear.mean())


def _shortened(label: str) -> str:
    """Without its middle if it is long, since labels such as file names differ at either end."""
    text = "".join(char if char.isprintable() else " " for char in label)
    half = _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"

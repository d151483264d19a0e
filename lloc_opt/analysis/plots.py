"""The figures: the scale with its intervals, and how agreement rises with the predicted difference."""

import warnings
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import NullLocator, PercentFormatter

from lloc_opt.analysis.resampling import Bootstrap
from lloc_opt.analysis.solved import Solved
from lloc_opt.formats.output import whole_file
from lloc_opt.formats.text import FilePath
from lloc_opt.problem.arrays import Floats
from lloc_opt.problem.net import degenerate_rows
from lloc_opt.problem.orders import numeric_labels
from lloc_opt.problem.result import Result
from lloc_opt.runtime.errors import InputError

FORMATS = ("png", "pdf", "svg")

# For scripts that matplotlib's own font lacks, where they are installed.
_WIDE_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Hiragino Sans", "Microsoft YaHei", "Malgun Gothic")
_STYLE: Any = {
    "font.family": ["sans-serif", *sorted(set(_WIDE_FONTS) & set(fontManager.get_font_names()))],
    "text.parse_math": False,  # A label such as $x$ is text.
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "lloc",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_UNDATED: dict[str, Any] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
_INK, _TINT, _ACCENT = "#17456e", "#9fc3e3", "#c2571a"
_MOST_NAMED, _MOST_DRAWN, _LONGEST_LABEL = 60, 2000, 32
_BINS = 12

# Numbers that follow the scale less than this are taken for names, not for physical values.
_LEAST_RANK_CORRELATION = 0.5


def plot_format(path: FilePath) -> str:
    if (kind := Path(path).suffix.lower().lstrip(".")) not in FORMATS:
        raise InputError(f"{path}: the name of a plot must end in .png, .pdf or .svg")
    return kind


def save(figure: Figure, path: FilePath) -> None:
    content = rendered(figure, plot_format(path))
    with whole_file(path, binary=True) as file:
        file.write(content)


def rendered(figure: Figure, kind: str) -> bytes:
    with _styled():
        figure.savefig(content := BytesIO(), format=kind, dpi=200, metadata=_UNDATED[kind])
    return content.getvalue()


def scale_figure(result: Result, resampled: Bootstrap | None = None) -> Figure:
    """Against the labels' values where they are physical ones; otherwise a row for each item."""
    labels = list(result.positions)[:: len(result.positions) // _MOST_DRAWN + 1]
    positions = _of(result.positions, labels)
    values = _physical_values(labels)
    is_named = values is None and len(labels) <= _MOST_NAMED
    across = np.arange(1.0, len(labels) + 1) if values is None else values
    size = 5 if len(labels) <= _MOST_NAMED else 2
    with _styled():
        figure = Figure((6.4, 1.3 + 0.22 * max(len(labels), 5) if is_named else 4.4), layout="constrained")
        axes = figure.subplots()

        def dots(scale: Floats, **style: Any) -> None:
            axes.plot(*((scale, across) if is_named else (across, scale)), linestyle="none", **style)

        name = "Proved optimum" if result.status == "optimal" else "Best placement found"
        dots(positions, marker="o", markersize=size, color=_INK, label=name, zorder=3)
        if resampled and len(resampled.replicates):
            style = {
                "marker": "|" if is_named else "_",
                "markersize": 2 * size + 1,
                "markeredgewidth": size / 3,
            }
            dots(_of(resampled.mean, labels), color=_ACCENT, label="Mean of replicates", zorder=4, **style)
            low, high = _of(resampled.intervals, labels).T
            if np.isfinite(low).any():
                bars, name = axes.hlines if is_named else axes.vlines, f"{100 * resampled.level:g}% interval"
                bars(across, low, high, color=_TINT, linewidth=0.8 * size, label=name)
        if is_named:
            axes.set(xlabel="Position on the scale", ylim=(len(labels) + 0.6, 0.4))
            axes.set_yticks(across, [_shortened(label) for label in labels])
            axes.grid(axis="y", color="#eeeeee")
            axes.set_axisbelow(True)
        else:
            axes.set(xlabel="Items from left to right" if values is None else "Stimulus value")
            axes.set(ylabel="Position on the scale")
            if values is None:
                axes.set_xticks([])
            elif _is_geometric(values):
                axes.set_xscale("log")
                axes.xaxis.set_major_formatter("{x:g}")
                axes.xaxis.set_minor_locator(NullLocator())
        figure.legend(loc="outside upper center", ncols=3)
    return figure


def agreement_figure(solved: Solved) -> Figure:
    """If a line and noise explain the answers, agreement rises from a half towards all of them."""
    instance = solved.instance
    counted = ~np.logical_or(*degenerate_rows(instance.rows)) & (instance.weights > 0)
    a, b, c, d = solved.positions[instance.rows[counted]].T
    slack, weights = abs(c - d) - abs(a - b), instance.weights[counted]
    edges = np.quantile(abs(slack), np.arange(1, _BINS) / _BINS) if len(slack) else np.empty(0)
    bins = np.searchsorted(edges, abs(slack))
    total, difference, agreeing = (np.bincount(bins, weights * part) for part in (1, abs(slack), slack > 0))
    with _styled():
        figure = Figure((6.4, 3.2), layout="constrained")
        axes = figure.subplots()
        axes.axhline(0.5, color="#888888", linewidth=1, linestyle="--", label="Chance")
        used = total > 0
        axes.plot(
            difference[used] / total[used], agreeing[used] / total[used], "o-", color=_INK, markersize=4
        )
        axes.set(xlabel="Difference of the two distances on the scale", ylabel="Answers that agree")
        axes.set(xlim=(0, None), ylim=(0, 1.04))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(loc="lower right")
    return figure


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # SVG keeps text, for the viewer's own fonts.
        yield


def _of(by_label: Mapping[Hashable, Any], labels: list[Hashable]) -> Floats:
    return np.array([by_label[label] for label in labels], float)


def _physical_values(labels: list[Hashable]) -> Floats | None:
    """Of labels that run from left to right."""
    values = np.array(numeric_labels(labels) or [], float)
    if len(values) < 3 or len(set(values.tolist())) < len(values) or not abs(values).max() < 1e100:
        return None
    agreement = np.corrcoef(values.argsort(), np.arange(len(values)))[0, 1]
    return values if abs(agreement) >= _LEAST_RANK_CORRELATION else None


def _is_geometric(values: Floats) -> bool:
    """Whether the values are far more evenly spaced on a logarithmic axis."""
    if values.min() <= 0 or values.max() < 10 * values.min():
        return False
    linear, logarithmic = (np.diff(np.sort(spaced)) for spaced in (values, np.log(values)))
    return bool(logarithmic.std() / logarithmic.mean() < 0.5 * linear.std() / linear.mean())


def _shortened(label: Hashable) -> str:
    """Without its middle if it is long, since labels such as file names differ at either end."""
    text = "".join(char if char.isprintable() else " " for char in str(label))
    half = _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"

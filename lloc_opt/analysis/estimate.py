"""What every scale with intervals offers: a table, its replicates and a figure."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

from lloc_opt.analysis.data.solved import Spans
from lloc_opt.problem.arrays import Floats
from lloc_opt.problem.display import Columns, Tabular, pandas
from lloc_opt.problem.result import Result
from lloc_opt.runtime.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Estimate(Tabular):
    """`replicates` has a scale in each row, with the items in the order of `intervals`.

    An interval is NaN where it cannot be had, and a note says why.
    """

    result: Result
    intervals: Spans = field(repr=False)
    level: float
    unit: Literal["answer", "observer"]
    replicates: Floats = field(repr=False)
    notes: tuple[str, ...]

    _NAME: ClassVar[str]
    _COLUMN: ClassVar[str]

    @property
    def scale(self) -> dict[Hashable, float]:
        raise NotImplementedError

    def replicates_frame(self) -> Any:
        """The replicates as a pandas DataFrame, with a column for each item."""
        return pandas().DataFrame(self.replicates, columns=list(self.intervals)).rename_axis("replicate")

    def figure(self, ax: "Axes | None" = None) -> "Figure":
        """The scale with its intervals, drawn on `ax` or in a new matplotlib figure."""
        from lloc_opt.analysis.figures.plots import (
            Series,
            scales_figure,
        )  # Only here, as it loads matplotlib.

        return scales_figure(Series(self._NAME, self.scale, self.intervals, self.level), ax=ax)

    def _columns(self) -> Columns:
        low, high = zip(*self.intervals.values(), strict=True)
        return {"item": list(self.scale), self._COLUMN: list(self.scale.values()), "low": low, "high": high}


def require_level(level: float) -> None:
    if not (isinstance(level, float | np.floating) and 0 < level < 1):
        raise InputError(f"the level must lie between 0 and 1, such as 0.95, not {level!r}")

"""The mean of several groups' scales."""

import warnings
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from lloc_opt.analysis.data.solved import Spans
from lloc_opt.analysis.data.trials import FEWEST_OBSERVERS
from lloc_opt.analysis.model.probit import Probit


class MeanScale(NamedTuple):
    """Where `is_across_groups` is set, the intervals also hold for other groups like these."""

    positions: dict[Hashable, float]
    intervals: Spans
    is_across_groups: bool


def mean_of(scales: Sequence[Probit], labels: Sequence[Hashable], level: float) -> MeanScale | None:
    """Each item's mean over the groups that have it. None if given orders end at different items."""
    ends = {(next(iter(scale.positions)), next(reversed(scale.positions))) for scale in scales}
    if len(ends) > 1 and scales[0].result.order == "fixed":
        return None
    positions = np.array([[scale.positions.get(label, np.nan) for label in labels] for scale in scales])
    limits = np.array([[scale.intervals.get(label, (np.nan,) * 2) for label in labels] for scale in scales])
    is_present = np.isfinite(positions)
    mean, count = np.nanmean(positions, axis=0), is_present.sum(axis=0)
    # The groups' errors are independent, so their distances to each end add as squares.
    squares = np.where(is_present[..., None], (limits - positions[..., None]) ** 2, 0)
    reach = np.sqrt(squares.sum(axis=0)) / count[:, None]
    if is_across_groups := len(scales) >= FEWEST_OBSERVERS:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # For an item of one group.
            across = (
                stdtrit(count - 1, (1 + level) / 2) * np.nanstd(positions, axis=0, ddof=1) / np.sqrt(count)
            )
        reach = np.maximum(reach, np.nan_to_num(across)[:, None])
    spans = mean[:, None] + reach * [-1, 1]
    return MeanScale(
        dict(zip(labels, mean.tolist(), strict=True)),
        dict(zip(labels, map(tuple, spans.tolist()), strict=True)),
        is_across_groups,
    )

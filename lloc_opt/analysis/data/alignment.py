"""Put scales into the same units, which comparisons leave open."""

import warnings

import numpy as np

from lloc_opt.problem.arrays import Floats


def aligned(scales: Floats, reference: Floats, ordered: bool, by: Floats | None = None) -> Floats:
    """Each row in the reference's units. With `by`, each row moves as the same row of `by` would.

    In a fixed order the ends go to 0 and 1. In a free one any item may be an end, so a row is mirrored if it
    runs against the reference, and gets its mean and standard deviation. A least-squares fit would instead
    shrink the rows that differ most.
    """
    by = scales if by is None else by
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Unplaced items stay NaN.
        if ordered:
            return np.asarray((scales - by[:, :1]) / (by[:, -1:] - by[:, :1]))
        target = np.where(np.isnan(by), np.nan, reference)
        middle = np.nanmean(by, axis=1, keepdims=True)
        direction = np.where(np.nansum((by - middle) * target, axis=1, keepdims=True) < 0, -1, 1)
        stretch = np.nanstd(target, axis=1, keepdims=True) / np.nanstd(by, axis=1, keepdims=True)
        return np.asarray(np.nanmean(target, axis=1, keepdims=True) + direction * stretch * (scales - middle))


def hull(*spans: Floats) -> Floats:
    """For each item, the least interval that holds all of these, where they are not NaN."""
    stacked = np.stack(spans)
    return np.stack([np.fmin.reduce(stacked[..., 0]), np.fmax.reduce(stacked[..., 1])], axis=-1)


def extent(scales: Floats) -> Floats:
    """Each item's least and greatest position in these scales."""
    return np.stack([end.reduce(scales, initial=np.nan) for end in (np.fmin, np.fmax)], axis=-1)

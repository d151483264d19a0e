"""Remove shift, scale, rotation and mirroring before two placements are compared."""

import numpy as np
from numpy.typing import ArrayLike

from lloc_opt.problem.arrays import Floats
from lloc_opt.runtime.errors import InputError
from lloc_opt.studies.points import as_points, on_line, require_same_count


def procrustes(x: ArrayLike, y: ArrayLike) -> Floats:
    """The similar copy of `y` that is nearest to `x` in the sum of squares, in the shape of `x`.

    >>> procrustes([0, 1, 3], [7, 5, 1]).round(9) + 0
    array([0., 1., 3.])
    """
    target, moved = as_points(x), as_points(y)
    if target.shape != moved.shape:
        raise InputError(f"the two sets have the shapes {target.shape} and {moved.shape}")
    centre = target.mean(axis=0)
    moved -= moved.mean(axis=0)
    left, singular_values, right = np.linalg.svd(moved.T @ (target - centre))
    scale = singular_values.sum() / ((moved**2).sum() or 1)
    return np.reshape(scale * moved @ left @ right + centre, np.shape(x))


def least_max_displacement(x: ArrayLike, y: ArrayLike) -> float:
    """On the line, the least value of `max |x - (a y + b)|` over all `a` and `b`.

    >>> least_max_displacement([0, 1, 3], [0, 1, 2])
    0.25
    """
    target, moved = on_line(x), on_line(y)
    require_same_count(target, moved)
    target, moved = target - target[0], moved - moved[0]
    # The narrowest strip around the pairs (y, x) lies along an edge of their convex hull.
    slopes = [0.0, *_lower_hull_slopes(moved, target), *_lower_hull_slopes(-moved, -target)]
    return float(min(np.ptp(target - slope * moved) for slope in slopes)) / 2


def _lower_hull_slopes(across: Floats, up: Floats) -> list[float]:
    corners: list[tuple[float, float]] = []
    slopes: list[float] = []
    for right, height in sorted(zip(across.tolist(), up.tolist(), strict=True)):
        if corners and right == corners[-1][0]:
            continue
        while corners:
            slope = (height - corners[-1][1]) / (right - corners[-1][0])
            if not slopes or slope > slopes[-1]:
                slopes.append(slope)
                break
            del corners[-1], slopes[-1]
        corners.append((right, height))
    return slopes


def pinned(x: Floats, y: Floats) -> Floats:
    """`y`, with the items at the two ends of `x` brought to 0 and 1."""
    left, right = y[x.argmin()], y[x.argmax()]
    return np.asarray((y - left) / (right - left))

"""Seeded families of instances with a planted placement."""

import numpy as np

from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.limits import MAX_ITEMS, MAX_ROWS, require_at_most
from lloc_opt.runtime.errors import InputError

FAMILIES = ("flip", "gauss")


def generate(
    family: str,
    num_items: int,
    num_rows: int | None = None,
    noise: float = 0.1,
    seed: int = 0,
    quadruples: bool = False,
) -> tuple[Instance, Floats]:
    """An instance with labels 0, 1, ... in no spatial order, and the planted position of each.

    Points are uniform in [0, 1]. Every question is asked once, or `num_rows` are drawn at random. "flip"
    reverses each answer with probability `noise`; "gauss" adds noise of that standard deviation to the
    difference of the two distances.
    """
    width = 4 if quadruples else 3
    if family not in FAMILIES:
        raise InputError(f"unknown family {family!r}; choose from {', '.join(FAMILIES)}")
    if num_items < width:
        raise InputError(f"these comparisons need at least {width} items")
    if not 0 <= noise <= (1 if family == "flip" else 1e300):
        raise InputError(f"noise {noise} is out of range for {family}")
    require_at_most(num_items, MAX_ITEMS, "items")
    rng = np.random.default_rng(seed)
    points = rng.random(num_items)
    if num_rows is None:
        rows = _all_quadruples(num_items) if quadruples else _all_triplets(num_items)
    else:
        rows = _random_questions(num_items, num_rows, width, rng)
    ends = points[rows]
    advantage = abs(ends[:, 2] - ends[:, 3]) - abs(ends[:, 0] - ends[:, 1])
    if family == "flip":
        reverse = (advantage < 0) ^ (rng.random(len(rows)) < noise)
    else:
        reverse = advantage + rng.normal(0, noise, len(rows)) < 0
    rows[reverse] = rows[reverse][:, [2, 3, 0, 1]]
    return Instance.from_indices(range(num_items), rows), points


def true_triplets(points: list[int]) -> Ints:
    """Every triplet `(anchor, near, far)` that these integer points satisfy."""
    rows = _all_triplets(len(points))[:, [0, 1, 3]]
    ends = np.array(points, dtype=object)[rows]
    advantage = abs(ends[:, 0] - ends[:, 2]) - abs(ends[:, 0] - ends[:, 1])
    return np.where((advantage > 0)[:, None], rows, rows[:, [0, 2, 1]])[advantage != 0]


def _all_triplets(num_items: int) -> Ints:
    require_at_most(num_items * (num_items - 1) * (num_items - 2) // 2, MAX_ROWS, "comparisons")
    first, second = (np.tile(side, num_items) for side in np.triu_indices(num_items, 1))
    anchor = np.repeat(np.arange(num_items), num_items * (num_items - 1) // 2)
    return np.stack([anchor, first, anchor, second], axis=1)[(anchor != first) & (anchor != second)]


def _all_quadruples(num_items: int) -> Ints:
    num_pairs = num_items * (num_items - 1) // 2
    require_at_most(num_pairs * (num_items - 2) * (num_items - 3) // 4, MAX_ROWS, "comparisons")
    pairs = np.stack(np.triu_indices(num_items, 1), axis=1)
    rows = np.hstack([pairs[side] for side in np.triu_indices(num_pairs, 1)])
    return rows[_all_distinct(rows)]


def _random_questions(num_items: int, num_rows: int, width: int, rng: np.random.Generator) -> Ints:
    require_at_most(num_rows, MAX_ROWS, "comparisons")
    rows = np.zeros((max(num_rows, 0), width), np.int64)
    while (redraw := ~_all_distinct(rows)).any():
        rows[redraw] = rng.integers(num_items, size=(int(redraw.sum()), width))
    return rows[:, [0, 1, 0, 2]] if width == 3 else rows


def _all_distinct(rows: Ints) -> np.ndarray:
    return np.asarray(np.diff(np.sort(rows, axis=1), axis=1).all(axis=1))

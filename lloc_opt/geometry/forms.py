"""Linear forms: `(p, q, r, s)` stands for `x[p] + x[q] - x[r] - x[s]`, which a cell keeps positive."""

import numpy as np

from lloc_opt.problem.arrays import Ints, Positions


def form_values(forms: Ints, positions: Positions) -> Positions:
    return positions[forms[:, 0]] + positions[forms[:, 1]] - positions[forms[:, 2]] - positions[forms[:, 3]]


def negated(forms: Ints) -> Ints:
    return forms[:, [2, 3, 0, 1]]


def left_of(left: Ints, right: Ints) -> Ints:
    """The forms `x[right] - x[left]`."""
    return np.array([right, left, left, left]).T.copy()


def chain(order: Ints) -> Ints:
    """The forms that keep the items in this order."""
    return left_of(order[:-1], order[1:])


def comparison_forms(rows: Ints) -> tuple[Ints, Ints]:
    """Two forms per row `(a, b, c, d)`. It holds exactly when both are positive or both are negative."""
    return rows[:, [3, 0, 2, 1]], rows[:, [3, 1, 2, 0]]


def forms_in_order(rows: Ints, positions: Positions) -> Ints:
    """One form per row, far distance less near distance, for placements in the same order as this one."""
    a, b, c, d = rows.T
    near_rises, far_rises = positions[a] < positions[b], positions[c] < positions[d]
    near_left, near_right = np.where(near_rises, a, b), np.where(near_rises, b, a)
    far_left, far_right = np.where(far_rises, c, d), np.where(far_rises, d, c)
    return np.stack([far_right, near_left, far_left, near_right], axis=1)

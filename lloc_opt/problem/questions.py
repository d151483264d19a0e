"""Refuse too many distinct questions before the time and memory of netting them are spent."""

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.limits import MAX_QUESTIONS, require_at_most

_ROWS_AT_A_TIME = 2**14
_ODD_MULTIPLIER = 0x2545F4914F6CDD1D


def require_few_questions(rows: Ints, num_items: int) -> None:
    if len(rows) <= MAX_QUESTIONS:
        return
    keys = np.empty(len(rows), np.int64)
    for start in range(0, len(rows), _ROWS_AT_A_TIME):
        a, b, c, d = rows[start : start + _ROWS_AT_A_TIME].T
        near = np.minimum(a, b) * num_items + np.maximum(a, b)
        far = np.minimum(c, d) * num_items + np.maximum(c, d)
        # The product wraps around. Keys that then collide can only lower the count.
        keys[start : start + _ROWS_AT_A_TIME] = np.minimum(near, far) * _ODD_MULTIPLIER + np.maximum(
            near, far
        )
    keys.sort()
    require_at_most(1 + int(np.count_nonzero(keys[1:] != keys[:-1])), MAX_QUESTIONS, "distinct questions")

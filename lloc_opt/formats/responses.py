"""Questions with a separate array of responses, as cblearn keeps them."""

from dataclasses import replace
from typing import Any

import numpy as np

from lloc_opt.problem.instance import Instance
from lloc_opt.runtime.errors import InputError


def from_responses(questions: Any, responses: Any) -> Instance:
    """Each question `(anchor, first, second)`, or two pairs, with its response. Rows keep their places.

    True or a positive count says that the first is the closer, False or a negative count that the second
    is. A count's size is the weight of its row, so 0 is an undecided question.

    >>> from_responses([("a", "b", "c"), ("b", "a", "c")], [True, False]).label_rows()
    [('a', 'b', 'c'), ('b', 'c', 'a')]
    """
    instance, votes = Instance.from_rows(questions), np.asarray(responses)
    if votes.dtype == object:
        votes = np.array(votes.tolist())
    if votes.shape != (len(instance),):
        raise InputError(f"there are {len(instance)} questions, but the responses have shape {votes.shape}")
    if votes.dtype.kind not in "biuf":
        raise InputError("responses must be True and False, or signed counts such as 1 and -1")
    if votes.dtype.kind != "b":
        if set(np.unique(votes).tolist()) in ({0}, {0, 1}, {1, 2}):
            raise InputError(
                "responses that are all 0 or 1, or all 1 or 2, may be codes or counts; pass booleans that "
                "are True where the first is the closer, or pass counts as weights"
            )
        instance = instance.reweighted(abs(votes.astype(np.int64) if votes.dtype.kind == "i" else votes))
    second_closer = ~votes if votes.dtype.kind == "b" else votes < 0
    return replace(
        instance, rows=np.where(second_closer[:, None], instance.rows[:, [2, 3, 0, 1]], instance.rows)
    )

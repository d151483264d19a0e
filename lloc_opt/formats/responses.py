"""Questions with a separate array of responses, and tensors of counts, as cblearn keeps them."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.instance import Instance
from lloc_opt.runtime.errors import InputError


def from_responses(questions: Any, responses: Any) -> Instance:
    """Each question `(anchor, first, second)`, or two pairs, with its response. Rows keep their places.

    True or a positive count says that the first is the closer, False or a negative count that the second
    is. A count's size says how often, so 0 is an undecided question.

    >>> from_responses([("a", "b", "c"), ("b", "a", "c")], [True, False]).label_rows()
    [('a', 'b', 'c'), ('b', 'c', 'a')]
    """
    votes = np.asarray(responses)
    if votes.dtype == object:
        votes = np.array(votes.tolist())
    if votes.shape != (len(questions),):
        raise InputError(f"there are {len(questions)} questions, but the responses have shape {votes.shape}")
    if votes.dtype.kind not in "biuf":
        raise InputError("responses must be True and False, or signed counts such as 1 and -1")
    if votes.dtype.kind != "b" and set(np.unique(votes).tolist()) in ({0}, {0, 1}, {1, 2}):
        raise InputError(
            "responses that are all 0 or 1, or all 1 or 2, may be codes or counts; pass booleans that are "
            "True where the first is the closer, or read counts with lloc_opt.read(table, count=...)"
        )
    votes = np.where(votes, 1, -1) if votes.dtype.kind == "b" else votes
    return replace(from_counts(questions, votes), swapped=votes < 0 if (votes < 0).any() else None)


def from_counts(questions: Any, votes: np.ndarray) -> Instance:
    """Sizes that are not whole cannot be counts, so they are weights."""
    instance, sizes = Instance.from_rows(questions), abs(votes.astype(float))
    if not ((sizes == np.rint(sizes)) & (sizes < 2**53)).all():
        instance = instance.reweighted(abs(votes))
    elif (sizes != 1).any():
        instance = instance.repeated(sizes.astype(np.int64))
    return replace(instance, rows=np.where(votes[:, None] < 0, instance.rows[:, [2, 3, 0, 1]], instance.rows))


def tensor_entries(data: Any) -> tuple[Ints, np.ndarray] | None:
    """The questions and signed counts of a tensor in which `[i, j, k]` counts "i is closer to j than to k".

    It may be dense, sparse, or a scipy matrix reshaped from a cube. Anything else gives None.
    """
    if isinstance(data, np.ndarray) and data.ndim in (3, 4) and len(set(data.shape)) == 1:
        return np.argwhere(data), data[data != 0]
    if not hasattr(data, "nnz"):
        return None
    entries = data.asformat("coo")
    coords, shape = tuple(np.asarray(entries.coords, np.int64)), tuple(map(int, entries.shape))
    if (
        len(shape) == 2
        and (size := round(math.prod(shape) ** (1 / 3))) ** 3 == math.prod(shape)
        and size in shape
    ):
        coords = np.unravel_index(coords[0] * shape[1] + coords[1], (size,) * 3)
    elif len(shape) not in (3, 4):
        raise InputError(f"a sparse tensor of comparisons has shape (n, n, n), not {shape}")
    given = entries.data != 0
    return np.stack(coords, axis=1)[given], entries.data[given]

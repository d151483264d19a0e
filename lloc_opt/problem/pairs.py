"""Numbers for unordered pairs of items, and for the questions that compare two such pairs."""

import numpy as np

from lloc_opt.problem.arrays import Bools, Ints


def pair_keys(first: Ints, second: Ints, num_items: int) -> Ints:
    """`divmod(key, num_items)` gives the lower item and the higher."""
    return np.minimum(first, second) * num_items + np.maximum(first, second)


def question_keys(rows: Ints, num_items: int) -> tuple[Ints, Bools]:
    """For each row a key that its opposite shares, under 2**62, and which of the two answers it gives."""
    pairs, num_pairs = pair_keys(rows[:, ::2], rows[:, 1::2], num_items), num_items**2
    if num_pairs**2 > 2**62:
        pairs, num_pairs = np.unique(pairs.ravel(), return_inverse=True)[1].reshape(pairs.shape), pairs.size
    near, far = pairs.T
    return pair_keys(near, far, num_pairs), near < far

"""Random triplets that fit a line, but for the first few."""

from dataclasses import replace

import lloc_opt


def sparse_instance(num_items, num_rows, num_reversed, seed):
    instance, _ = lloc_opt.generate("flip", num_items, num_rows, noise=0, seed=seed)
    rows = instance.rows.copy()
    rows[:num_reversed] = rows[:num_reversed, [2, 3, 0, 1]]
    return replace(instance, rows=rows)

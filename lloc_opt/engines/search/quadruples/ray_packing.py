"""Raise the pairing bound with larger conflicts among the rows that still have weight to give."""

import numpy as np

from lloc_opt.engines.search.quadruples.conflict_log import log_conflict, log_term
from lloc_opt.engines.search.quadruples.pairing import Workspace
from lloc_opt.geometry.simplex import find_ray
from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.jit import kernel, lean_kernel


@kernel
def farkas_gain(order: np.ndarray, start: int, stop: int, needed: int, space: Workspace) -> int:
    """Continues from the last pairing bound, for the same order, of which both ends must be placed."""
    size, rows, spare, ranks = len(order), space.rows, space.spare, space.ranks
    places, ray, multipliers = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    forms = np.empty((3 * size + len(rows), 4), np.int64)
    sources, floors = np.empty(len(forms), np.int64), np.zeros(len(forms))
    # The unknowns are the positions by place. First the rows of the starting basis, then the known order.
    count = size - 1
    for place in range(size):
        places[order[place]] = place
        if place:
            _write(forms, place - 1, place, 0, 0, 0)
            left = start - 1 if start <= place < stop else place - 1
            _write(forms, count, place, left, left, left)
            count += 1
        if start <= place < stop:
            _write(forms, count, stop, place, place, place)
            count += 1
    first_row = count
    for row in range(space.num_open[0]):
        a, b, c, d = rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]
        if spare[row] and ranks[a] != ranks[b]:
            # An unplaced far pair is no longer than the stretch that holds it.
            left, right = (start - 1, stop) if ranks[c] == ranks[d] else (places[c], places[d])
            _write(forms, count, right, places[a], left, places[b])
            sources[count], floors[count] = row, 1.0
            count += 1
    gained = 0
    while gained < needed:
        length = find_ray(forms[:count], floors, size - 1, False, ray, multipliers)
        if not length:
            break
        amount = needed - gained
        for form in ray[:length]:
            if form >= first_row:
                amount = min(amount, spare[sources[form]])
        log_conflict(space.log, amount)
        for entry, form in enumerate(ray[:length]):
            if form >= first_row:
                log_term(space.log, space.origins[sources[form]], multipliers[entry])
                spare[sources[form]] -= amount
                floors[form] = 1.0 if spare[sources[form]] else -np.inf
        gained += amount
    return gained


@lean_kernel
def _write(forms: Ints, row: int, p: int, q: int, r: int, s: int) -> None:
    forms[row, 0], forms[row, 1], forms[row, 2], forms[row, 3] = p, q, r, s

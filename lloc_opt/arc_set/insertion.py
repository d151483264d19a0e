"""Iterated local search on a matrix: move one node at a time to its best place."""

from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.jit import kernel


@kernel
def iterated_insertion(margin: Ints, best: Ints, kicks: Ints, max_moves: int) -> None:
    """Improve the order `best` in place. `margin[i, j]` is the weight from i to j less that from j to i.

    Each row of `kicks` shakes the order for one more descent: it lists pairs of places to move from and to.
    A descent ends at a local optimum, or after `max_moves`.
    """
    size = len(best)
    order, excess = best.copy(), 0
    for attempt in range(-1, len(kicks)):
        for move in range(0, kicks.shape[1] if attempt >= 0 else 0, 2):
            excess += _move(margin, order, kicks[attempt, move], kicks[attempt, move + 1])
        place = since_gain = 0
        for _ in range(max_moves):
            if since_gain == size:
                break
            row = margin[order[place]]
            # A move that costs nothing is taken too: it crosses the plateaus of unweighted graphs.
            change, least, target = 0, 0, place
            for other in range(place - 1, -1, -1):
                change -= row[order[other]]
                if change <= least:
                    least, target = change, other
            change = 0
            for other in range(place + 1, size):
                change += row[order[other]]
                if change <= least:
                    least, target = change, other
            excess += _move(margin, order, place, target)
            since_gain = 0 if least else since_gain + 1
            place = place + 1 if place + 1 < size else 0
        source, destination = (order, best) if excess <= 0 else (best, order)
        for place in range(size):
            destination[place] = source[place]
        excess = 0


@kernel
def _move(margin: Ints, order: Ints, place: int, target: int) -> int:
    """Returns the change in the backward weight."""
    node, step, change = order[place], 1 if target > place else -1, 0
    for other in range(place, target, step):
        order[other] = order[other + step]
        change += step * margin[node, order[other]]
    order[target] = node
    return change

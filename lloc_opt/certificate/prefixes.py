"""The sets of items with which an order can begin, if its order bound is to stay under a limit.

The order bound is the weight of the triplets whose far item lies between the other two. Charged to that
middle item, it depends only on the set of items before it. Sets are bit masks.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lloc_opt.certificate.records import require
from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.jit import kernel

_MAX_SETS = 2**23
_BATCH = 20_000


class Prefixes(NamedTuple):
    """Every order under the limit has all its prefixes here. The sets rise, so the empty one is first."""

    sets: Ints
    before: Ints  # No such order pays less for the items of the set.
    after: Ints  # Nor for the other items.
    following: np.ndarray  # [set, item]: the place of the set with this item added, or -1.


def prefixes_under(between: Ints, limit: int, tell: Callable[[str], None]) -> Prefixes:
    """`between[end, middle, other end]` is what three items cost when they lie so."""
    size, everything = len(between), (1 << len(between)) - 1
    layers: list[np.ndarray] = [np.zeros((2, 1), np.int64)]  # Each has sets above their costs.

    def completed(layer: np.ndarray, placed: int) -> np.ndarray:
        """Mirrored, an order costs the same, and begins with the items that were its rest."""
        rests, costs = layers[size - placed]
        return layer.compress(layer[1] + _look_up(rests, costs, layer[0] ^ everything, limit) < limit, axis=1)

    for placed in range(1, size + 1):
        layer = _next_layer(between, layers[-1][0], layers[-1][1], limit, tell)
        layers.append(completed(layer, placed) if 2 * placed > size else layer)
    for placed in range(size // 2 + 1):
        layers[placed] = completed(layers[placed], placed)
    sets, before = _cheapest(np.concatenate(layers, axis=1))
    following, places = np.empty((len(sets), size), np.int32), np.arange(len(sets))
    for item in range(size):
        following[:, item] = np.where(sets >> item & 1, -1, _look_up(sets, places, sets | 1 << item, -1))
    return Prefixes(sets, before, _look_up(sets, before, sets ^ everything, limit), following)


def _next_layer(between: Ints, sets: Ints, costs: Ints, limit: int, tell: Callable[[str], None]) -> Ints:
    found, room = [np.empty((2, 0), np.int64)], np.empty((2, min(len(sets), _BATCH) * len(between)), np.int64)
    for start in range(0, len(sets), _BATCH):
        tell("listing sets of items")
        count = _extend(between, sets[start : start + _BATCH], costs[start : start + _BATCH], limit, room)
        found.append(_cheapest(room[:, :count]))
        if sum(part.shape[1] for part in found) > 2 * _MAX_SETS:
            found[1:] = [_cheapest(np.concatenate(found, axis=1))]
            require(found[1].shape[1] <= _MAX_SETS, "too many sets of items stay under the bound")
    return found[1] if len(found) == 2 else _cheapest(np.concatenate(found, axis=1))


def _cheapest(offers: Ints) -> Ints:
    """Each set once, in rising order, above the least cost offered for it."""
    sets, costs = offers.take(offers[0].argsort(), axis=1)
    is_first = np.ones(len(sets), bool)
    is_first[1:] = sets[1:] != sets[:-1]
    return np.array([sets[is_first], np.minimum.reduceat(costs, is_first.nonzero()[0])])


def _look_up(sets: Ints, values: Ints, wanted: Ints, otherwise: int) -> Ints:
    if not len(sets):
        return np.full_like(wanted, otherwise)
    places = sets.searchsorted(wanted)
    return np.where(sets.take(places, mode="clip") == wanted, values.take(places, mode="clip"), otherwise)


@kernel
def _extend(between: Ints, sets: Ints, costs: Ints, limit: int, found: Ints) -> int:
    """Add an item to each set in every way that may stay under the limit."""
    size = len(between)
    by_end = between.reshape(size, size * size)
    # `ahead[u * size + v]` is what the items of the set `held` cost with u and v, if u comes before v.
    ahead, held, count = np.zeros(size * size, np.int64), 0, 0
    rest, step, excess = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    for place in range(len(sets)):
        num_left = 0
        for item in range(size):
            is_inside = sets[place] >> item & 1
            if is_inside != held >> item & 1:
                own = by_end[item]
                for pair in range(size * size):
                    ahead[pair] += own[pair] if is_inside else -own[pair]
            if not is_inside:
                rest[num_left], step[num_left], excess[num_left] = item, 0, 0
                num_left += 1
        held, least = sets[place], costs[place]
        # Each two of the rest pay at least for their cheaper order. The next item precedes all the others.
        for i in range(num_left):
            for j in range(i):
                forward, backward = ahead[rest[i] * size + rest[j]], ahead[rest[j] * size + rest[i]]
                least += min(forward, backward)
                step[i] += forward
                step[j] += backward
                excess[i] += max(0, forward - backward)
                excess[j] += max(0, backward - forward)
        for i in range(num_left):
            if least + excess[i] < limit:
                found[0, count], found[1, count] = held | 1 << rest[i], costs[place] + step[i]
                count += 1
    return count

"""Find short Farkas rays among forms that are wholly or mostly held positive.

A ray of the whole system has about as many forms as there are items, and so long a clause excludes little.
One among k items has at most k. So we take a set of items that holds a ray, and drop items for as long as
one remains.

Under a margin the items lie in order on a line of limited length. A ray then adds the forms up to some
multiple of that line at most, and their margins to more.
"""

import math
from typing import NamedTuple

import numpy as np

from lloc_opt.geometry.simplex import find_ray
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.randomness import uniform
from lloc_opt.runtime.jit import lean_kernel

NO_RAY = -1  # The sample had all the items, so another try would find none either.

# A finder counts its steps in `work`. Each takes about this many nanoseconds.
WORK_PER_STEP = 2

FIRST_SAMPLE = 10
_FEWEST_ITEMS = 4
_MOST_ORDERED_ITEMS = 16
_FAILED_DROPS = 6
_WORK_PER_CALL = 100_000_000

# A ray is found when the mean slack of its forms is under this.
_MEAN_SLACK = 0.11

# Slack that each form is taken to have, so that of two rays the shorter one wins.
_LENGTH_PENALTY = 0.01

# A clause is worth adding if its literals add up to less than this.
_MOST_SLACK = 0.97


class Finder(NamedTuple):
    """Work space. The caller fills the first rows of `forms` and `slack`."""

    forms: np.ndarray
    slack: Floats  # How far each form's literal falls short of true.
    ordered: bool  # The items lie in the order of their numbers, which a ray may use freely.
    length: float  # Of the line in margins, rounded up. Infinite where there is no margin.
    mean_slack: Floats
    ray: Ints  # The result, as indices into `forms`.
    multipliers: Ints
    random_state: Ints
    sample_size: Ints
    work: Ints
    items: Ints  # The sample comes first.
    place: Ints  # For each item, its number in the small system, or -1.
    among: Ints  # The forms on the items that are left.
    trial: Ints  # The forms on the items that would be left.
    system: Ints
    floors: Floats
    trial_ray: Ints
    trial_multipliers: Ints


def new_finder(num_items: int, num_forms: int, ordered: bool, seed: int, length: float = math.inf) -> Finder:
    by_item, by_form = np.empty((5, num_items + 1), np.int64), np.empty((2, num_forms), np.int64)
    return Finder(
        forms=np.empty((num_forms, 4), np.uint32),
        slack=np.zeros(num_forms),
        ordered=ordered,
        length=length,
        mean_slack=np.array([_MEAN_SLACK]),
        ray=by_item[0],
        multipliers=by_item[1],
        random_state=np.array([seed % 2**31]),
        sample_size=np.array([min(num_items, FIRST_SAMPLE)]),
        work=np.zeros(1, np.int64),
        items=np.arange(num_items),
        place=by_item[2, :num_items],
        among=by_form[0],
        trial=by_form[1],
        system=np.empty((num_forms + num_items + 1, 4), np.int64),
        floors=np.zeros(num_forms + num_items + 1),
        trial_ray=by_item[3],
        trial_multipliers=by_item[4],
    )


def work_of(finder: Finder) -> int:
    return WORK_PER_STEP * int(finder.work[0])


@lean_kernel
def sample_ray(finder: Finder, num_forms: int) -> int:
    """One try on random items. Returns the length of a ray whose clause is violated, or 0, or `NO_RAY`."""
    items, size = finder.items, finder.sample_size[0]
    for at in range(size):
        other = at + int(uniform(finder.random_state) * (len(items) - at))
        items[at], items[other] = items[other], items[at]
    length, slack = shorten(finder, num_forms, size), 0.0
    if not length and size == len(items):
        return NO_RAY
    # Keep the samples near the size at which half of them succeed.
    step = 1 + size // 16
    finder.sample_size[0] = min(len(items), max(_FEWEST_ITEMS, size - step) if length else size + step)
    for entry in range(length):
        slack += finder.slack[finder.ray[entry]]
    return length if slack < _MOST_SLACK else 0


@lean_kernel
def shorten(finder: Finder, num_forms: int, size: int) -> int:
    """The length of the best ray met while the first `size` of the items are dropped in turn, or 0."""
    items, place = finder.items, finder.place
    for item in range(len(place)):
        place[item] = -1
    for at in range(size):
        place[items[at]] = 0
    for form in range(num_forms):
        finder.among[form] = form
    least, best, failures, num_left = np.inf, 0, 0, size
    last_work = finder.work[0] + _WORK_PER_CALL
    for turn in range(-1, size):
        if turn >= 0:
            if place[items[turn]] < 0:
                continue
            place[items[turn]] = -1
        count, length = _solve_among(finder, num_forms)
        if not length:
            failures += 1
            if turn < 0 or (failures == _FAILED_DROPS and not finder.ordered):
                break
            place[items[turn]] = 0
            continue
        slack = length * _LENGTH_PENALTY
        for entry in range(length):
            slack += finder.slack[finder.trial_ray[entry]]
        if slack <= least:
            least, best = slack, length
            for entry in range(length):
                finder.ray[entry] = finder.trial_ray[entry]
                finder.multipliers[entry] = finder.trial_multipliers[entry]
        for entry in range(count):
            finder.among[entry] = finder.trial[entry]
        num_forms, failures, num_left = count, 0, num_left - (turn >= 0)
        if not finder.ordered and turn >= 0:
            num_left = _keep_items_of_ray(finder, length)
        is_too_large = finder.ordered and num_left > _MOST_ORDERED_ITEMS
        if is_too_large or num_left <= _FEWEST_ITEMS + finder.ordered or finder.work[0] > last_work:
            break
    return best


@lean_kernel
def _keep_items_of_ray(finder: Finder, length: int) -> int:
    place, count = finder.place, 0
    for item in range(len(place)):
        place[item] = -1
    for entry in range(length):
        for term in range(4):
            item = finder.forms[finder.trial_ray[entry], term]
            count += place[item] < 0
            place[item] = 0
    return count


@lean_kernel
def _solve_among(finder: Finder, num_among: int) -> tuple[int, int]:
    """Look for a ray on the items that have a place. Returns the numbers of their forms and of the ray's."""
    place, system, floors, forms = finder.place, finder.system, finder.floors, finder.forms
    # In a free order, place 0 is an origin that all items lie right of.
    size = -1 if finder.ordered else 0
    for item in range(len(place)):
        if place[item] >= 0:
            size += 1
            place[item] = size
    for row in range(size):
        system[row, 0], floors[row] = row + 1, 0.0
        system[row, 1] = system[row, 2] = system[row, 3] = row if finder.ordered else 0
    count, mean_slack = 0, finder.mean_slack[0]
    for index in range(num_among):
        form, row = finder.among[index], size + count
        p, q, r, s = (
            place[forms[form, 0]],
            place[forms[form, 1]],
            place[forms[form, 2]],
            place[forms[form, 3]],
        )
        system[row, 0], system[row, 1], system[row, 2], system[row, 3] = p, q, r, s
        floors[row], finder.trial[count] = mean_slack - finder.slack[form], form
        count += (p | q | r | s) >= 0
    finder.work[0] += num_among + size * (count + size * size)
    ray, multipliers, length = finder.trial_ray, finder.trial_multipliers, 0
    line, margins, lines = size + count, 0, 0
    system[line, 0] = system[line, 1] = system[line, 2] = 0
    system[line, 3], floors[line] = size, -mean_slack * finder.length
    for entry in range(find_ray(system[: line + 1], floors, size, finder.ordered, ray, multipliers)):
        if ray[entry] == line:
            lines = multipliers[entry]
        elif ray[entry] >= size:
            ray[length], multipliers[length] = finder.trial[ray[entry] - size], multipliers[entry]
            margins, length = margins + multipliers[length], length + 1
    return count, length if not lines or margins > lines * finder.length else 0

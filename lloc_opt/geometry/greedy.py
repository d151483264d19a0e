"""Place items in a known order so that as many forms hold as can, taking them in turn."""

import numpy as np

from lloc_opt.geometry.forms import chain
from lloc_opt.geometry.simplex import FEASIBLE, Tableau, pivot_until_decided, start_tableau
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import lean_kernel

_PIVOTS_PER_ITEM = 20


def greedy_point(forms: Ints, num_items: int) -> Floats:
    """Rising positions. A form is given up only if it cannot hold together with those kept before it."""
    system = np.concatenate([chain(np.arange(num_items)), forms])
    floors = np.ones(len(system))
    tableau, spare = (start_tableau(floors[: num_items - 1], True) for _ in range(2))
    _add_in_turn(system, floors, tableau, spare)
    return tableau.point


@lean_kernel
def _add_in_turn(system: Ints, floors: Floats, tableau: Tableau, spare: Tableau) -> None:
    x = tableau.point
    for row in range(len(system)):
        if x[system[row, 0]] + x[system[row, 1]] - x[system[row, 2]] - x[system[row, 3]] < 0.999:
            _copy(tableau, spare)
            if pivot_until_decided(system[: row + 1], floors, tableau, _PIVOTS_PER_ITEM * len(x)) != FEASIBLE:
                floors[row] = -np.inf
                _copy(spare, tableau)


@lean_kernel
def _copy(source: Tableau, target: Tableau) -> None:
    for item in range(len(source.point)):
        target.point[item] = source.point[item]
        for k in range(len(source.basis)):
            target.edges[item, k] = source.edges[item, k]
    for k in range(len(source.basis)):
        target.basis[k], target.prices[k] = source.basis[k], source.prices[k]

"""Place items in a known order so that as many forms hold as can, taking them in turn."""

import numpy as np

from lloc_opt.geometry.simplex import FEASIBLE, Tableau, pivot_until_decided, start_tableau
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.runtime.jit import kernel, lean_kernel

_PIVOTS_PER_ITEM = 20


@kernel
def greedy_point(forms: Ints, signs: Ints, num_items: int) -> Floats:
    """Rising positions. A form is given another sign than it asks for only if those before it force that."""
    num_gaps = num_items - 1
    system, floors = np.empty((num_gaps + len(forms), 4), np.int64), np.ones(num_gaps + len(forms))
    tableau, spare = start_tableau(floors[:num_gaps], True), start_tableau(floors[:num_gaps], True)
    x = tableau.point
    for gap in range(num_gaps):
        system[gap, 0] = gap + 1
        system[gap, 1] = system[gap, 2] = system[gap, 3] = gap
    for row in range(num_gaps, len(system)):
        for term in range(4):
            system[row, term] = forms[row - num_gaps, term if signs[row - num_gaps] > 0 else term ^ 2]
        if x[system[row, 0]] + x[system[row, 1]] - x[system[row, 2]] - x[system[row, 3]] < 0.999:
            _copy(tableau, spare)
            if pivot_until_decided(system[: row + 1], floors, tableau, _PIVOTS_PER_ITEM * len(x)) != FEASIBLE:
                floors[row] = -np.inf
                _copy(spare, tableau)
    return x


@lean_kernel
def _copy(source: Tableau, target: Tableau) -> None:
    for item in range(len(source.point)):
        target.point[item] = source.point[item]
        for k in range(len(source.basis)):
            target.edges[item, k] = source.edges[item, k]
    for k in range(len(source.basis)):
        target.basis[k], target.prices[k] = source.basis[k], source.prices[k]

"""Move a placement, within its order, so that its comparisons hold by a margin."""

import math
from fractions import Fraction

import numpy as np
from scipy import sparse

from lloc_opt.backends.highs import LinearProgram
from lloc_opt.geometry.forms import chain, forms_in_order
from lloc_opt.models.margin import holds_by
from lloc_opt.problem.arrays import Bools, Floats, Positions, as_positions
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import to_integers
from lloc_opt.runtime.run import Run

_TOLERANCE = 1e-9
_MAX_DENOMINATOR = 10**7
_MAX_SPAN = 2**52


def violated_by_margin(net: Net, margin: float, positions: Positions) -> int:
    return int(net.weights @ ~holds_by(margin, net.rows, positions))


def widened(
    net: Net, margin: float, positions: Positions, run: Run, wanted: Bools | None = None
) -> Positions:
    """The best, under the margin, of these positions and of what two LPs make of them.

    The first LP lets the wanted rows, by default those that hold, fall short of the margin as little as it
    can. The second gives those that reach it the most room, so that they survive rounding.
    """
    wanted = ~violated_rows(net.rows, positions) if wanted is None else wanted
    if not wanted.any():
        return positions
    size = net.num_items
    order = np.arange(size) if net.ordered else np.argsort(positions, kind="stable")
    forms = np.concatenate([forms_in_order(net.rows[wanted], np.argsort(order)), chain(order)])
    count = int(wanted.sum())
    # The columns are the positions, the margin, and each wanted row's shortfall.
    terms = np.tile([1.0, 1.0, -1.0, -1.0], len(forms)), (np.arange(forms.size) // 4, forms.ravel())
    shortfalls = sparse.eye_array(len(forms), count)
    blocks = [sparse.csr_array(terms, (len(forms), size)), -shortfalls @ np.ones((count, 1)), shortfalls]
    matrix = sparse.hstack([sparse.coo_array(block) for block in blocks], format="csr")
    lower, upper = np.zeros(size + 1 + count), np.append(np.ones(size + 1), np.full(count, 2.0))
    lower[size] = margin
    lp = LinearProgram(lower, upper, primal_feasibility_tolerance=_TOLERANCE)
    lp.add_rows(matrix.indptr, matrix.indices, matrix.data, np.zeros(len(forms)), np.full(len(forms), np.inf))
    lp.set_costs(np.append(np.zeros(size + 1), net.weights[wanted] / net.weights.max()))
    if lp.solve(run) != "optimal":
        return positions
    reached = size + 1 + np.flatnonzero(lp.values[size + 1 :] <= _TOLERANCE)
    lp.set_bounds(reached, np.zeros(len(reached)), np.zeros(len(reached)))
    lp.set_costs(-np.eye(1, len(lower), size)[0])
    if lp.solve(run) != "optimal":
        return positions
    x = lp.values[:size]
    x[order] = np.maximum.accumulate(x[order])
    candidates = [*_as_vertex(x), to_integers(x), positions]
    return min(candidates, key=lambda candidate: violated_by_margin(net, margin, candidate))


def _as_vertex(x: Floats) -> list[Positions]:
    """Where there is no room to spare, only the LP's exact vertex keeps the margin."""
    fractions = [Fraction(value).limit_denominator(_MAX_DENOMINATOR) for value in x.tolist()]
    scale = math.lcm(*(fraction.denominator for fraction in fractions))
    return [as_positions([int(fraction * scale) for fraction in fractions])] if scale <= _MAX_SPAN else []

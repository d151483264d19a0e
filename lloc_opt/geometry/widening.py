"""Move a placement, within its order, to where some comparisons hold by the widest margin."""

from fractions import Fraction

import numpy as np

from lloc_opt.geometry.farkas import Ray, widest_point
from lloc_opt.geometry.forms import forms_in_order
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.runtime.run import Run


def widened(rows: Ints, positions: Positions, run: Run, margin: Fraction = Fraction(0)) -> Positions | None:
    """None if the rows cannot all hold by `margin` in that order. Items that coincide keep theirs."""
    ranks = np.argsort(np.argsort(positions, kind="stable"))
    found = widest_point(forms_in_order(ranks[rows], np.arange(len(ranks))), len(ranks), run, margin)
    return None if isinstance(found, Ray) else found[ranks]

from fractions import Fraction

import numpy as np
import pytest
import z3

from lloc_opt.geometry.forms import chain, form_values
from lloc_opt.geometry.ranges import PinnedCell
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Run, Stopped


def z3_extreme(forms, equations, num_items, ends, item, side):
    x = [z3.FreshReal() for _ in range(num_items)]
    optimiser = z3.Optimize()
    optimiser.add(x[ends[0]] == 0, x[ends[1]] == 1, *(z3.And(each >= 0, each <= 1) for each in x))
    optimiser.add([x[p] + x[q] >= x[r] + x[s] for p, q, r, s in forms.tolist()])
    optimiser.add([x[p] + x[q] == x[r] + x[s] for p, q, r, s in equations.tolist()])
    optimiser.maximize(side * x[item])
    assert optimiser.check() == z3.sat
    return Fraction(str(optimiser.model().eval(x[item])))


@pytest.mark.parametrize("seed", range(8))
def test_ranges_enclose_the_exact_ones_tightly(seed):
    rng = np.random.default_rng(seed)
    points = rng.choice(14, 6, replace=False)
    ends = int(points.argmin()), int(points.argmax())
    drawn = rng.integers(6, size=(60, 4))
    forms, equations = drawn[form_values(drawn, points) > 0], drawn[form_values(drawn, points) == 0]
    ranges = PinnedCell(forms, 6, ends, Run(), equations).ranges()
    for item, bounds in enumerate(ranges):
        for side, bound in zip((-1, 1), bounds, strict=True):
            assert 0 <= side * (bound - float(z3_extreme(forms, equations, 6, ends, item, side))) < 1e-9


def test_the_extreme_point_lies_in_the_cell_and_reaches_the_bound():
    forms = np.concatenate([chain(np.arange(4)), [[3, 1, 2, 2], [2, 0, 1, 1]]])  # The gaps grow.
    bound, point = PinnedCell(forms, 4, (0, 3), Run()).extreme(2, 1)
    assert bound == pytest.approx(2 / 3)
    assert point == pytest.approx([0, 1 / 3, 2 / 3, 1])


def test_with_no_forms_the_inner_items_are_free():
    assert PinnedCell(np.empty((0, 4), np.int64), 3, (2, 0), Run()).ranges().tolist() == [
        [1, 1],
        [0, 1],
        [0, 0],
    ]


def test_an_empty_cell_and_a_finished_run_give_no_answer():
    with pytest.raises(SolverError):
        PinnedCell(chain(np.arange(3)), 3, (2, 0), Run()).ranges()
    with pytest.raises(Stopped):
        PinnedCell(chain(np.arange(3)), 3, (0, 2), Run(time_limit=0)).ranges()

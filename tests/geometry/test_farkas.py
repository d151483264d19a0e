import numpy as np
import pytest

from lloc_opt.geometry.exact_simplex import solve_exactly
from lloc_opt.geometry.farkas import Ray, find_point
from lloc_opt.geometry.forms import chain, forms_in_order
from lloc_opt.problem.generate import true_triplets
from lloc_opt.runtime.run import Run


def assert_settles(forms, num_items, answer):
    if isinstance(answer, Ray):
        answer = dict(zip(answer.rows.tolist(), answer.multipliers.tolist(), strict=True))
    if isinstance(answer, dict):
        total = [0] * num_items
        for row, multiplier in answer.items():
            assert multiplier > 0
            for item, sign in zip(forms[row], (1, 1, -1, -1), strict=True):
                total[item] += sign * multiplier
        assert answer
        assert not any(total)
    else:
        x = answer.tolist()
        assert all(x[p] + x[q] > x[r] + x[s] for p, q, r, s in forms.tolist())


@pytest.mark.parametrize("decide", [find_point, solve_exactly])
def test_every_answer_is_a_point_or_a_proof(decide):
    rng = np.random.default_rng(0)
    points = 0
    for _ in range(200):
        num_items = int(rng.integers(3, 25))
        forms = rng.integers(num_items, size=(rng.integers(1, 3 * num_items), 4))
        answer = decide(forms, num_items, Run())
        assert_settles(forms, num_items, answer)
        points += isinstance(answer, np.ndarray)
    assert 20 < points < 180


def test_gaps_that_doubles_cannot_hold():
    rows = true_triplets([3**i for i in range(60)])[:, [0, 1, 0, 2]]
    forms = np.concatenate([chain(np.arange(60)), forms_in_order(rows, np.arange(60))])
    answer = find_point(forms, 60, Run())
    assert not isinstance(answer, Ray)
    assert_settles(forms, 60, answer)

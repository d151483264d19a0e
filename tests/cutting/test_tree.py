from itertools import product

import numpy as np
import pytest

from lloc_opt.backends.highs import LinearProgram
from lloc_opt.cutting.clause_lp import ClauseLP
from lloc_opt.cutting.clauses import NO_CLAUSES, Clauses
from lloc_opt.cutting.pooled_lp import PooledLP
from lloc_opt.cutting.safe_bound import safe_bound
from lloc_opt.cutting.tree import BranchAndCut
from lloc_opt.runtime.run import Run

SIZE = 8
POINTS = np.array(list(product([0, 1], repeat=SIZE)))


class RandomProblem:
    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        literals = np.array([rng.permutation(SIZE)[:3] + 1 for _ in range(25)]) * rng.choice([-1, 1], (25, 3))
        self.clauses, self.costs = Clauses.of_equal_length(literals), rng.integers(-9, 10, SIZE)
        allowed = (POINTS[:, abs(literals) - 1] == (literals > 0)).any(axis=2).all(axis=1)
        self.cutoff = 100
        self.optimum = (POINTS[allowed] @ self.costs).min(initial=self.cutoff)

    def separate(self, values):
        if (self.clauses.coverage(values.round()) >= 1).all():
            self.cutoff = min(self.cutoff, int(self.costs @ values.round()))
        return self.clauses.select(self.clauses.coverage(values) < 0.9)

    def raise_bound(self, bound):
        assert bound <= self.optimum


@pytest.mark.parametrize("kind", ["simplex", "first order", "failing solver"])
def test_finds_the_cheapest_point_and_never_overstates_its_bound(kind, monkeypatch):
    if kind == "failing solver":
        monkeypatch.setattr(LinearProgram, "solve", lambda *_: "failed")
    for seed in range(8 if kind == "failing solver" else 40):
        problem = RandomProblem(seed)
        if kind == "first order":
            lp = PooledLP(problem.costs, NO_CLAUSES)
        else:
            lp = ClauseLP(SIZE)
            lp.set_costs(problem.costs)
        assert BranchAndCut(lp, problem, Run()).solve()
        assert problem.cutoff == problem.optimum


def test_any_duals_give_a_valid_bound():
    rng = np.random.default_rng(0)
    for seed in range(100):
        problem = RandomProblem(seed)
        duals = rng.choice([0, 0, 0, 0.3, 2, -1, np.nan, 1e30 if seed % 9 == 0 else 0], len(problem.clauses))
        bound = safe_bound(problem.clauses, duals, problem.costs, np.zeros(SIZE, int), np.ones(SIZE, int))
        assert bound.value <= problem.optimum

from itertools import product

import numpy as np
import pytest

from lloc_opt.backends.highs import LinearProgram
from lloc_opt.cutting.policy import Policy
from lloc_opt.cutting.pool import Pool
from lloc_opt.cutting.proximal_lp import ProximalLP
from lloc_opt.cutting.rows import NO_ROWS, Rows
from lloc_opt.cutting.safe_bound import safe_bound
from lloc_opt.cutting.simplex_lp import SimplexLP
from lloc_opt.cutting.tree import Tree
from lloc_opt.runtime.run import Run

SIZE = 8
POINTS = np.array(list(product([0, 1], repeat=SIZE)))


class RandomProblem:
    """Clauses, and rows of five literals with coefficients up to 3."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        lengths = rng.choice([3, 3, 5], 22)
        self.rows, allowed = NO_ROWS, np.ones(len(POINTS), bool)
        for length in lengths:
            literals = (rng.permutation(SIZE)[:length] + 1) * rng.choice([-1, 1], length)
            row = Rows.of_lists([literals])
            if length == 5:
                row.coefficients[:], row.sides[:] = rng.integers(1, 4, 5), rng.integers(2, 4)
            self.rows += row
            allowed &= (POINTS[:, abs(literals) - 1] == (literals > 0)) @ row.coefficients >= row.sides[0]
        self.costs, self.cutoff = rng.integers(-9, 10, SIZE), 100
        self.optimum = (POINTS[allowed] @ self.costs).min(initial=self.cutoff)

    def separate(self, lp):
        if (self.rows.slack(lp.values.round()) >= 0).all():
            self.cutoff = min(self.cutoff, int(self.costs @ lp.values.round()))
        return self.rows.select(self.rows.slack(lp.values) < -0.1)


LPS = {
    "simplex": SimplexLP,
    "failing solver": SimplexLP,
    "first order": ProximalLP,
    "pooled": lambda costs: ProximalLP(costs, pool=Pool(NO_ROWS)),
}


@pytest.mark.parametrize("policy", [Policy(), Policy(dives=True), Policy(memory=0)], ids=repr)
@pytest.mark.parametrize("kind", LPS)
def test_finds_the_cheapest_point_and_never_overstates_its_bound(kind, policy, monkeypatch):
    if kind == "failing solver":
        monkeypatch.setattr(LinearProgram, "solve", lambda *_: "failed")
    for seed in range(4 if kind == "failing solver" else 30):
        problem = RandomProblem(seed)
        tree = Tree(LPS[kind](problem.costs), policy, Run())
        while tree.num_open:
            tree.advance([problem])
            assert tree.bound <= problem.optimum or problem.optimum == 100
        assert problem.cutoff == problem.optimum <= tree.bound


def test_nodes_side_by_side_reach_the_same_optimum():
    for seed in range(30):
        problems = [RandomProblem(seed) for _ in range(3)]
        tree = Tree(ProximalLP(problems[0].costs), Policy(), Run(threads=2))
        while tree.num_open:
            tree.advance(problems)
        assert min(problem.cutoff for problem in problems) == problems[0].optimum <= tree.bound


def test_any_duals_give_a_valid_bound():
    rng = np.random.default_rng(0)
    for seed in range(100):
        problem = RandomProblem(seed)
        duals = rng.choice([0, 0, 0, 0.3, 2, -1, np.nan, 1e30 if seed % 9 == 0 else 0], len(problem.rows))
        lp = ProximalLP(problem.costs)
        assert safe_bound(problem.rows, duals, lp.costs, lp.lower, lp.upper).value <= problem.optimum

import pytest
from oracles import awkward_instance, count_violated, z3_optimum

import lloc_opt


@pytest.mark.parametrize("width", [3, 4])
@pytest.mark.parametrize("order", [None, range(6)])
@pytest.mark.campaign
def test_cells_agrees_with_z3(width, order):
    for seed in range(40):
        rows, weights = awkward_instance(seed, width=width, max_rows=16)
        result = lloc_opt.solve(rows, weights, engine="cells", order=order)
        assert result.status == "optimal"
        assert result.violated == z3_optimum(rows, weights, order), seed
        assert result.violated == count_violated(rows, result.exact_positions, weights)

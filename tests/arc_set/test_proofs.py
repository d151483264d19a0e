"""The checker accepts what either tree records."""

import numpy as np
import pytest
from digraphs import awkward_arcs, columns, random_tournament

from lloc_opt import feedback_arc_set, verify
from lloc_opt.arc_set import exact
from lloc_opt.arc_set.solver import Ordering
from lloc_opt.runtime.run import Run


@pytest.mark.parametrize("precision", [2**50, 0], ids=["proximal", "simplex"])
@pytest.mark.campaign
def test_trees_grown_from_a_poor_root_are_verified(monkeypatch, tmp_path, precision):
    monkeypatch.setattr(exact, "_MAX_ROOT_ROUNDS", 1)
    monkeypatch.setattr(exact, "_PROXIMAL_PRECISION", precision)
    monkeypatch.setattr(exact, "_HOPELESS_GAP", 10**6)
    graphs = [awkward_arcs(seed, max_nodes=20)[1] for seed in range(30)]
    graphs.append([(u, v) for u, v in np.argwhere(random_tournament(25, seed=3)).tolist()])
    for number, arcs in enumerate(graphs):
        path = tmp_path / f"{number}.proof"
        assert feedback_arc_set(arcs, certificate=path).status == "optimal"
        assert verify(arcs, path).status == "verified"


def test_a_search_that_is_stopped_leaves_no_proof():
    best = Ordering(3, *columns([(0, 1, 1), (1, 2, 1), (2, 0, 1)]))
    best.solve(Run(0), record=True)
    assert best.proofs is None

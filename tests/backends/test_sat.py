"""`minimise` overrides private parts of PySAT's RC2. These tests fail if a release moves them."""

import itertools
import random
import signal

import numpy as np
import pytest

from lloc_opt.backends.counter import Counter
from lloc_opt.backends.sat import SatSolver
from lloc_opt.runtime.run import Run, Stopped

SIZE = 9


def minimise(sat, weights, clauses, on_decide=lambda bound: None):
    """The clauses are revealed only when a model breaks them, so RC2 has to ask through `decide`."""

    def decide(assumptions, bound):
        on_decide(bound)
        while sat.solve(assumptions, 10**6):
            model = sat.model()
            broken = [clause for clause in clauses if all(model[-literal] for literal in clause)]
            if not broken:
                return True
            sat.add(broken[0])
        return False

    soft = sat.new_variables(SIZE)
    sat.add([*soft.tolist(), -1])
    return sat.minimise(soft, np.array(weights), decide)


def no_three_true():
    return [[-variable for variable in three] for three in itertools.combinations(range(1, SIZE + 1), 3)]


@pytest.mark.parametrize("seed", range(20))
def test_lazy_clauses_and_the_bounds_on_the_way_agree_with_enumeration(seed):
    rng, bounds = random.Random(seed), []
    weights, clauses = [rng.choice([1, 1, 7, 50]) for _ in range(SIZE)], rng.sample(no_three_true(), 40)
    least = min(
        sum(weight for weight, is_true in zip(weights, point, strict=True) if not is_true)
        for point in itertools.product([False, True], repeat=SIZE)
        if not any(all(point[-literal - 1] for literal in clause) for clause in clauses)
    )
    with SatSolver(Run()) as sat:
        assert minimise(sat, weights, clauses, bounds.append) == least
    assert bounds == sorted(bounds)
    assert 0 < bounds[-1] <= least


def test_cores_are_shrunk_by_our_method_and_totalizers_use_our_variables(monkeypatch):
    shrunk, shrink = [], SatSolver._smaller_core
    monkeypatch.setattr(
        SatSolver, "_smaller_core", lambda sat, core: shrunk.append(core) or shrink(sat, core)
    )
    with SatSolver(Run()) as sat:
        used = []
        least = minimise(sat, [1] * SIZE, no_three_true(), lambda _: used.append(sat._glucose.nof_vars()))
        assert least == SIZE - 2
        assert shrunk
        assert sat.new_variables(1)[0] > max(used) > SIZE


def test_ctrl_c_inside_a_totalizer_is_as_any_other(monkeypatch):
    count_to = Counter.count_to

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        return count_to(*arguments)

    monkeypatch.setattr(Counter, "count_to", interrupted)
    with Run() as run, SatSolver(run) as sat, pytest.raises(Stopped):
        minimise(sat, [1] * SIZE, no_three_true())
    assert run.stopped_by == "interrupt"

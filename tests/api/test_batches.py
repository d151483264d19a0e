import pytest

from lloc_opt import InputError, generate, solve
from lloc_opt.api.batches import solve_each
from lloc_opt.engines.cells import Cells
from lloc_opt.runtime.run import Run

INSTANCES = {seed: generate("flip", 4, noise=0.3, seed=seed)[0] for seed in range(6)}


def test_each_result_is_that_of_a_solve_alone():
    results = solve_each(INSTANCES, "cells", None, Run(threads=3))
    assert list(results) == list(INSTANCES)
    for name, instance in INSTANCES.items():
        alone = solve(instance, engine="cells")
        assert (results[name].violated, results[name].positions) == (alone.violated, alone.positions)


def test_time_left_over_goes_to_the_instances_that_ran_out(monkeypatch):
    shares = []

    class OutOfTimeAtFirst(Cells):
        def steps(self, best, run):
            shares.append(run.remaining)
            if len(shares) == 1:
                monkeypatch.setattr(run, "_deadline", 0)
                run.check()
            yield from super().steps(best, run)

    results = solve_each(INSTANCES, OutOfTimeAtFirst(), None, Run(600))
    assert {result.status for result in results.values()} == {"optimal"}
    assert shares[0] <= 100 < 500 < shares[-1]


@pytest.mark.campaign
def test_many_instances_share_the_limit_and_no_grace_is_added_for_each(monkeypatch):
    now, finished = [0.0], []

    def tick(seconds):
        now[0] += seconds

    class Slow(Cells):
        def steps(self, best, run):
            tick(0.01)
            run.check()
            yield from super().steps(best, run)

    monkeypatch.setattr("lloc_opt.runtime.clock.now", lambda: now[0])
    monkeypatch.setattr("lloc_opt.api.finish.central_point", lambda *_: finished.append(tick(0.005)))
    results = solve_each(dict.fromkeys(range(2000), INSTANCES[0]), Slow(), None, Run(1))
    assert len(results) == 2000
    assert now[0] <= 1.02
    assert 40 <= sum(result.status == "optimal" for result in results.values()) <= len(finished)


def test_a_refusal_names_its_group():
    with pytest.raises(InputError, match="group 'big': the order leaves out item 4"):
        solve_each({**INSTANCES, "big": generate("flip", 5)[0]}, "cells", range(4), Run(threads=2))

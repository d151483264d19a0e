import threading

import pytest

from lloc_opt.engines.sat.stepwise import stepwise
from lloc_opt.runtime.run import Run, Stopped


def test_it_yields_at_each_pause_and_passes_errors_on():
    seen = []

    def function(pause):
        for step in range(3):
            seen.append(step)
            pause()
        raise KeyError

    steps = stepwise(function, Run())
    assert [(next(steps), seen[-1])[1] for _ in range(3)] == [0, 1, 2]
    with pytest.raises(KeyError):
        next(steps)


def test_the_end_of_the_run_does_not_wait_for_a_solver_that_overruns():
    run, released = Run(), threading.Event()

    def function(_):
        run.interrupt()
        released.wait()

    with pytest.raises(Stopped):
        next(stepwise(function, run))
    released.set()

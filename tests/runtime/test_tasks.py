import threading
import time

import pytest

from lloc_opt.runtime.run import Run, Stopped
from lloc_opt.runtime.tasks import map_in_time, map_tasks


def until_stopped(run):
    while True:
        run.check()
        time.sleep(0.001)


def test_tasks_run_side_by_side_and_keep_their_order():
    together = threading.Barrier(3, timeout=30)
    assert map_tasks(lambda k: (together.wait(), k)[1], range(9), Run(threads=3)) == list(range(9))


def test_a_task_may_map_tasks():
    run = Run(threads=2)
    sums = map_tasks(lambda k: sum(map_tasks(abs, range(k), run)), range(50), run)
    assert sums == [k * (k - 1) // 2 for k in range(50)]


@pytest.mark.parametrize("failing", [0, 1])
def test_an_error_ends_the_other_tasks_and_is_raised(failing):
    run, started, together = Run(threads=2), [], threading.Barrier(2, timeout=30)

    def task(number):
        started.append(number)
        together.wait()
        return 1 / 0 if number == failing else until_stopped(run)

    with pytest.raises(ZeroDivisionError):
        map_tasks(task, range(10), run)
    assert sorted(started) == [0, 1]


def test_a_phase_that_ends_does_not_end_its_run():
    run = Run(threads=2)
    phase = run.share(0.01)
    with pytest.raises(Stopped):
        map_tasks(lambda _: until_stopped(phase), range(4), phase)
    assert run.stopped_by is None


def test_a_task_that_the_end_of_the_run_cut_short_is_left_out():
    def task(number, run):
        if number == 3:
            run.interrupt()
        return -number

    assert map_in_time(task, range(9), Run()) == {0: 0, 1: -1, 2: -2}


def test_the_caller_alone_is_told_of_each_outcome():
    told = []

    def on_done(count):
        told.append((count, threading.current_thread()))

    outcomes = map_in_time(lambda *_: time.sleep(0.001), range(20), Run(threads=3), on_done=on_done)
    assert list(outcomes) == list(range(20))
    assert told == [(count, threading.current_thread()) for count in range(1, 21)]

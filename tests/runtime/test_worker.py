import os
import time
from functools import partial

import pytest

from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Run, Stopped
from lloc_opt.runtime.worker import call_in_worker


def test_one_worker_serves_many_calls_and_survives_their_errors_and_output():
    worker = call_in_worker(os.getpid, Run())
    with pytest.raises(ValueError, match="nine"):
        call_in_worker(partial(int, "nine"), Run())
    assert call_in_worker(partial(os.write, 1, b"noise"), Run()) == 5
    assert call_in_worker(os.getpid, Run()) == worker != os.getpid()


def test_a_worker_that_overruns_is_ended():
    worker = call_in_worker(os.getpid, Run())
    with pytest.raises(Stopped):
        call_in_worker(partial(time.sleep, 1000), Run(0.1))
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_a_crash_is_reported():
    with pytest.raises(SolverError, match="crashed"):
        call_in_worker(partial(os._exit, 1), Run())

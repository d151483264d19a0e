import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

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


def test_a_worker_that_is_ended_leaves_no_files():
    left = Path(call_in_worker(tempfile.mkdtemp, Run()))
    assert left.exists()
    with pytest.raises(Stopped):
        call_in_worker(partial(time.sleep, 1000), Run(0.1))
    assert not left.parent.exists()


def test_the_search_path_may_hold_a_path_object(monkeypatch, tmp_path):
    monkeypatch.setattr("lloc_opt.runtime.worker._idle_workers", {})
    monkeypatch.setattr(sys, "path", [*sys.path, tmp_path])
    with pytest.raises(SolverError, match="crashed"):  # It started, and this also ends it.
        call_in_worker(partial(os._exit, 1), Run())


def test_a_crash_is_reported():
    with pytest.raises(SolverError, match="crashed"):
        call_in_worker(partial(os._exit, 1), Run())

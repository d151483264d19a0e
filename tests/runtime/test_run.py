import signal

import numba
import pytest

from lloc_opt.runtime import clock, jit
from lloc_opt.runtime.run import Run


@pytest.fixture
def time(monkeypatch):
    """A clock that moves only when the test moves it."""

    class Time:
        seconds = 100.0

        def monotonic(self):
            return self.seconds

    monkeypatch.setattr(clock, "time", Time())
    monkeypatch.setattr(clock, "_state", (0.0, None))
    return clock.time


@pytest.fixture
def handle():
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    yield signal.signal
    for number, handler in before.items():
        signal.signal(number, handler)


def test_compiling_is_not_charged_to_the_limit(time, monkeypatch, tmp_path):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))  # Or a second run would not compile.

    def slow_to_compile():
        pass

    @numba.extending.overload(slow_to_compile)
    def _():
        time.seconds += 60
        return lambda: 7

    run = Run(5)
    time.seconds += 1
    assert jit.Kernel(lambda: slow_to_compile())() == 7
    assert time.seconds > 160
    time.seconds += 1
    assert (run.elapsed, run.remaining) == (2, 3)


def test_all_phases_share_one_grace_period_however_late_it_starts(time):
    run = Run(1)
    first, second = run.share(0.1), run.share(0.2)
    assert first.with_grace().remaining == pytest.approx(1.3)
    time.seconds += 9
    assert first.with_grace().remaining == pytest.approx(0.3)
    time.seconds += 0.2
    assert second.with_grace().remaining == pytest.approx(0.1)
    time.seconds += 0.2
    assert run.with_grace().stopped_by == "time_limit"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_that_would_raise_ends_every_entered_run(handle, number):
    def handler(*_):
        raise KeyboardInterrupt

    handle(number, handler)
    with Run() as outer:
        with Run() as inner:
            signal.raise_signal(number)
        with Run() as later:
            pass
    assert outer.stopped_by == inner.stopped_by == later.stopped_by == "interrupt"
    assert signal.getsignal(number) is handler


def test_a_program_keeps_its_own_way_with_signals(handle):
    caught = []
    handle(signal.SIGINT, lambda number, _: caught.append(number))
    handle(signal.SIGTERM, signal.SIG_DFL)
    with Run() as run:
        signal.raise_signal(signal.SIGINT)
        assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    assert (caught, run.stopped_by) == ([signal.SIGINT], None)

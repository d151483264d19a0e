"""The clock that time limits are set by. It stands still while code is imported or compiled."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.Lock()
_pauses = 0

# The seconds skipped so far, and the reading if the clock stands still. As one tuple they need no lock.
_state: tuple[float, float | None] = 0.0, None


def now() -> float:
    skipped, reading = _state
    return time.monotonic() - skipped if reading is None else reading


@contextmanager
def paused() -> Iterator[None]:
    """Pauses nest, and may overlap in different threads."""
    global _pauses, _state
    with _lock:
        _pauses += 1
        _state = _state[0], now()
    try:
        yield
    finally:
        with _lock:
            _pauses -= 1
            if not _pauses:
                _state = time.monotonic() - now(), None

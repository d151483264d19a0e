"""Let processes take turns at compiling a kernel, so that it is compiled at most once among them."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from lloc_opt.runtime import clock

CAN_TAKE_TURNS = sys.platform != "win32"

_LONGEST_WAIT_SECONDS = 60
_POLL_SECONDS = 0.01


@contextmanager
def turn(lock: Path | None) -> Iterator[None]:
    """Stop the clock, and wait for any process that is compiling the same kernel into the cache."""
    with clock.paused(), ExitStack() as stack:
        if lock and CAN_TAKE_TURNS:
            with suppress(OSError):
                _acquire(stack.enter_context(lock.open("a")), stack)
        yield


def _acquire(file: Any, stack: ExitStack) -> None:
    import fcntl

    for _ in range(round(_LONGEST_WAIT_SECONDS / _POLL_SECONDS)):
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            stack.callback(fcntl.flock, file, fcntl.LOCK_UN)  # A fork may keep the file open.
            return
        time.sleep(_POLL_SECONDS)

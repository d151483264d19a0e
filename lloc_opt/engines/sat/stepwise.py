"""Let a loop that belongs to a library, as RC2's does, take turns with our own."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue

from lloc_opt.runtime.run import Run

_POLL_SECONDS = 0.1


class _Closed(BaseException):
    pass


def stepwise(function: Callable[[Callable[[], None]], None], run: Run) -> Iterator[None]:
    """Yields each time that the function calls the `pause` which it is given.

    The function has a thread only to keep its place: it runs while the caller waits. A native solver can
    overrun its budget by seconds, so when the run is over it is left to end by itself, at its next check.
    """
    resumes: SimpleQueue[bool] = SimpleQueue()
    endings: SimpleQueue[BaseException | None] = SimpleQueue()

    def pause() -> None:
        endings.put(None)
        if not resumes.get():
            raise _Closed

    def serve() -> None:
        try:
            function(pause)
            raise _Closed
        except BaseException as error:
            endings.put(error)

    def next_ending() -> BaseException | None:
        while True:
            is_over = not run.remaining
            with suppress(Empty):
                return endings.get(timeout=_POLL_SECONDS)
            if is_over:
                run.check()
            run.report()

    threading.Thread(target=serve, daemon=True).start()
    try:
        while (ending := next_ending()) is None:
            yield
            resumes.put(True)
    finally:
        resumes.put(False)
    if not isinstance(ending, _Closed):
        raise ending

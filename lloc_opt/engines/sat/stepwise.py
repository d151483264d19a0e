"""Let a loop that belongs to a library, as RC2's does, take turns with our own."""

import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue


class _Closed(BaseException):
    pass


def stepwise(function: Callable[[Callable[[], None]], None]) -> Iterator[None]:
    """Yields each time that the function calls the `pause` which it is given.

    The function has a thread only to keep its place: it never runs at the same time as the caller.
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

    threading.Thread(target=serve, daemon=True).start()
    try:
        while (ending := endings.get()) is None:
            yield
            resumes.put(True)
    finally:
        resumes.put(False)
    if not isinstance(ending, _Closed):
        raise ending

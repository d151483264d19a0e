"""What a terminal shows while a long call runs. It all goes to standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from lloc_opt.problem.result import format_weight
from lloc_opt.runtime.run import Progress


def _compile_notice() -> AbstractContextManager[None]:
    """Says once that kernels are being compiled."""
    from numba.core import event  # Here, so that --help does not wait for numba.

    class Notice(event.Listener):
        shown = False

        def on_start(self, _: Any) -> None:
            if not self.shown:
                self.shown = True
                # Not through click: a live line replaces sys.stderr, so as to stay below what is printed.
                print("Compiling. This happens once and takes some seconds.", file=sys.stderr, flush=True)

        def on_end(self, _: Any) -> None:
            pass

    return event.install_listener("numba:compile", Notice())


@contextmanager
def live_status(quiet_seconds: float = 0.5) -> Iterator[Callable[[str], None]]:
    """A function that keeps one line up to date, on a terminal and after `quiet_seconds`."""
    with ExitStack() as stack:
        stack.enter_context(_compile_notice())
        quiet_until = time.monotonic() + quiet_seconds
        status: Any = None

        def show(text: str) -> None:
            nonlocal status
            if time.monotonic() < quiet_until or not sys.stderr.isatty():
                return
            line = f"{text}   (Ctrl-C keeps the best so far)"
            if status is None:
                from rich.console import Console

                console = Console(stderr=True)
                status = stack.enter_context(console.status(line, spinner="line"))
            status.update(line)

        yield show


@contextmanager
def live_progress() -> Iterator[Callable[[Progress], None] | None]:
    """An `on_progress` callback that keeps one line up to date, or None where no terminal would show it."""
    with live_status() as show:

        def on_progress(progress: Progress) -> None:
            best, bound = format_weight(progress.best), format_weight(progress.bound)
            show(f"{progress.seconds:.1f} s   best {best}   bound {bound}")

        yield on_progress if sys.stderr.isatty() else None

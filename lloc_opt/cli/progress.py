"""What a terminal shows while a long call runs. It all goes to standard error."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import click

from lloc_opt.problem.result import format_weight
from lloc_opt.runtime import clock
from lloc_opt.runtime.run import Progress, available_cores


@contextmanager
def _watching_the_compiler(jobs: Sequence[str]) -> Iterator[None]:
    """If a kernel has to be compiled, say so once, and have the other cores do these jobs of `warming`."""
    with clock.paused():  # Here, so that --help does not wait for numpy.
        from lloc_opt.runtime import jit

    context, told = click.get_current_context(), []
    has_spare_cores = (context.params.get("threads") or available_cores()) > 1

    def tell(failure: str | None) -> None:
        if failure:
            text = f"Compiling on every run, as the code cannot be kept ({failure}). "
            text += "Set NUMBA_CACHE_DIR to a folder with room for it."
        else:
            text = "Compiling what this run needs, for later runs too. 'lloc compile' does all at once."
        if text not in told:
            told.append(text)
            # Not through click: a live line replaces sys.stderr, so as to stay below what is printed.
            with suppress(OSError):
                print(text, file=sys.stderr, flush=True)
            if jobs and has_spare_cores and not failure:
                from lloc_opt.cli.warming import compiling_ahead

                stack.enter_context(compiling_ahead(jobs))

    with ExitStack() as stack, jit.watched_by(tell):
        if has_spare_cores and context.command.name == "report":
            with clock.paused():
                from lloc_opt.cli.warming import compiling_ahead, jobs_for_a_report

                stack.enter_context(compiling_ahead(jobs_for_a_report()))
        yield


@contextmanager
def live_status(
    quiet_seconds: float = 0.5, hint: str = "Ctrl-C keeps the best so far", jobs: Sequence[str] = ()
) -> Iterator[Callable[[str], None]]:
    """A function that keeps one line up to date, on a terminal and after `quiet_seconds`."""
    with ExitStack() as stack:
        stack.enter_context(_watching_the_compiler(jobs))
        quiet_until = time.monotonic() + quiet_seconds
        status: Any = None

        def show(text: str) -> None:
            nonlocal status
            if time.monotonic() < quiet_until or not sys.stderr.isatty():
                return
            line = f"{text}   ({hint})"
            if status is None:
                from rich.console import Console

                console = Console(stderr=True)
                status = stack.enter_context(console.status(line, spinner="line"))
            status.update(line)

        yield show


@contextmanager
def live_progress(jobs: Sequence[str] = ()) -> Iterator[Callable[[Progress], None] | None]:
    """An `on_progress` callback that keeps one line up to date, or None where no terminal would show it."""
    with live_status(jobs=jobs) as show:

        def on_progress(progress: Progress) -> None:
            best, bound = format_weight(progress.best), format_weight(progress.bound)
            show(f"{progress.seconds:.1f} s   best {best}   bound {bound}")

        yield on_progress if sys.stderr.isatty() else None

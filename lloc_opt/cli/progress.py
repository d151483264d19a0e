"""What a terminal shows while a long call runs. It all goes to standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import click

from lloc_opt.problem.result import format_weight
from lloc_opt.runtime import clock
from lloc_opt.runtime.run import Progress, available_cores

# The jobs of cli/warming.py that a command nearly always needs, and reaches late. The longest comes first.
_NEEDED_BY = {"solve": ["packing", "centre"], "report": ["packing", "centre", "known order"]}


@contextmanager
def _watching_the_compiler() -> Iterator[None]:
    """If a kernel has to be compiled, say so once, and have the other cores compile those that come next."""
    with clock.paused():  # Here, so that --help does not wait for numba.
        from numba.core import event

        from lloc_opt.runtime import jit, kernel_cache

    context, told = click.get_current_context(), []

    def tell() -> None:
        if kernel_cache.failure:
            text = f"Compiling on every run, as the code cannot be kept ({kernel_cache.failure}). "
            text += "Set NUMBA_CACHE_DIR to a folder with room for it."
        else:
            text = "Compiling what this run needs, for later runs too. 'lloc compile' does all at once."
        if text not in told:
            told.append(text)
            # Not through click: a live line replaces sys.stderr, so as to stay below what is printed.
            with suppress(OSError):
                print(text, file=sys.stderr, flush=True)

    class Watcher(event.Listener):
        def on_start(self, _: Any) -> None:
            is_first = not told
            tell()
            if is_first and not kernel_cache.failure and jit.CAN_TAKE_TURNS:
                _compile_ahead(context, stack)

        def on_end(self, _: Any) -> None:
            pass

    with ExitStack() as stack, event.install_listener("numba:compile", Watcher()):
        yield
    if told:
        tell()


def _compile_ahead(context: click.Context, stack: ExitStack) -> None:
    from lloc_opt.cli.warming import compiling_ahead

    cores = context.params.get("threads") or available_cores()
    if cores > 1 and context.params.get("engine", "auto") in ("auto", "search"):
        stack.enter_context(compiling_ahead(_NEEDED_BY.get(context.command.name or "", [])))


@contextmanager
def live_status(
    quiet_seconds: float = 0.5, hint: str = "Ctrl-C keeps the best so far"
) -> Iterator[Callable[[str], None]]:
    """A function that keeps one line up to date, on a terminal and after `quiet_seconds`."""
    with ExitStack() as stack:
        stack.enter_context(_watching_the_compiler())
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
def live_progress() -> Iterator[Callable[[Progress], None] | None]:
    """An `on_progress` callback that keeps one line up to date, or None where no terminal would show it."""
    with live_status() as show:

        def on_progress(progress: Progress) -> None:
            best, bound = format_weight(progress.best), format_weight(progress.bound)
            show(f"{progress.seconds:.1f} s   best {best}   bound {bound}")

        yield on_progress if sys.stderr.isatty() else None

"""The entry point. A subcommand's module is imported only when that subcommand runs."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import NoReturn

import click

from lloc_opt.runtime.errors import InputError, SolverError

EXIT_REJECTED = 1
EXIT_BAD_INPUT = 2
EXIT_UNDECIDED = 3
EXIT_SOLVER_FAILED = 4
EXIT_INTERRUPTED = 130
EXIT_CLOSED_PIPE = 141

# The module cli/NAME.py defines the click command NAME.
_SUMMARIES = {
    "solve": "Find the placement that violates least, and prove it.",
    "report": "Write one HTML page with the scale, its uncertainty and its fit.",
    "plan": "Say how many trials an experiment needs, or write its next ones.",
    "check": "Decide whether every comparison can hold at once.",
    "verify": "Check a certificate in integer arithmetic.",
    "score": "Count what a given placement violates.",
    "fas": "Find a minimum feedback arc set or a Kemeny ranking.",
    "generate": "Write a random instance.",
    "export": "Write the problem as a model file for another solver.",
    "study": "Run the experiments on how well triplets pin points down.",
    "compile": "Compile every routine now, for an image or a cluster.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUMMARIES)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return getattr(import_module(f"lloc_opt.cli.{name}"), name) if name in _SUMMARIES else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_SUMMARIES.items()))

    def invoke(self, ctx: click.Context) -> object:
        try:
            with _terminating_as_interrupt():
                outcome = super().invoke(ctx)
            sys.stdout.flush()
            return outcome
        except BrokenPipeError:
            _exit(EXIT_CLOSED_PIPE)
        except (InputError, OSError) as error:
            _fail(describe_failure(error), EXIT_BAD_INPUT)
        except SolverError as error:
            _fail(f"solver failure: {error}", EXIT_SOLVER_FAILED)
        except MemoryError:
            _fail("out of memory", EXIT_SOLVER_FAILED)
        except KeyboardInterrupt:
            sys.exit(EXIT_INTERRUPTED)


def describe_failure(error: Exception) -> str:
    if not isinstance(error, OSError):
        return str(error)
    return f"{error.filename or 'cannot write the output'}: {error.strerror or error}"


def _fail(message: str, status: int) -> NoReturn:
    with suppress(OSError):
        click.echo(f"lloc: {message}", err=True)
    _exit(status)


def _exit(status: int) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and then change the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


@contextmanager
def _terminating_as_interrupt() -> Iterator[None]:
    """SIGTERM, as from `timeout`, Slurm or Docker, then keeps the best answer as Ctrl-C does."""
    with ExitStack() as stack:
        with suppress(ValueError):  # Only the main thread has signals.
            before = signal.signal(signal.SIGTERM, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGTERM, before)
        yield


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lloc-opt")
def main() -> None:
    """Place items on a line from comparisons such as "u is more like v than like w"."""

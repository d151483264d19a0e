"""`lloc compile`."""

import click

from lloc_opt.cli.printing import say
from lloc_opt.runtime.errors import OutputError
from lloc_opt.runtime.run import Run, Stopped


@click.command()
@click.option("--threads", type=click.IntRange(1, 1024), metavar="N", help="[default: all cores]")
def compile(threads: int | None) -> None:
    """Compile every routine now, so that no later run waits for one.

    Run it after installing, as in an image or on a cluster. The code is kept beside the package, or in the
    folder NUMBA_CACHE_DIR if that is set, and is used on the same kind of processor only.
    """
    from lloc_opt.cli.warming import JOBS, compile_all  # Here, so that --help does not wait for numpy.

    try:
        with Run(threads=threads) as run:
            failures = compile_all(list(JOBS), run)
    except Stopped:
        raise KeyboardInterrupt from None
    if failures:
        raise OutputError(
            f"compiled code cannot be kept ({failures[0]}): set NUMBA_CACHE_DIR to another folder"
        )
    say("Everything is compiled.")

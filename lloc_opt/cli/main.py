"""The entry point. A subcommand's module is imported only when that subcommand runs."""

import sys
from importlib import import_module

import click

from lloc_opt.runtime.errors import InputError, SolverError

EXIT_REJECTED = 1
EXIT_BAD_INPUT = 2
EXIT_UNDECIDED = 3
EXIT_SOLVER_FAILED = 4
EXIT_INTERRUPTED = 130

# The module cli/NAME.py defines the click command NAME.
_SUMMARIES = {
    "solve": "Find the placement that violates least, and prove it.",
    "report": "Write one HTML page with the scale, its uncertainty and its fit.",
    "check": "Decide whether every comparison can hold at once.",
    "verify": "Check a certificate in integer arithmetic.",
    "score": "Count what a given placement violates.",
    "fas": "Find a minimum feedback arc set or a Kemeny ranking.",
    "generate": "Write a random instance.",
    "export": "Write the problem as a model file for another solver.",
    "study": "Run the experiments on how well triplets pin points down.",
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
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"lloc: {error}", err=True)
            sys.exit(EXIT_BAD_INPUT)
        except SolverError as error:
            click.echo(f"lloc: solver failure: {error}", err=True)
            sys.exit(EXIT_SOLVER_FAILED)
        except KeyboardInterrupt:
            sys.exit(EXIT_INTERRUPTED)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lloc-opt")
def main() -> None:
    """Place items on a line from comparisons such as "u is more like v than like w"."""

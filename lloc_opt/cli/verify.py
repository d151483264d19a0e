"""`lloc verify`."""

import json
import sys

import click

from lloc_opt.api.verifying import verify_file
from lloc_opt.cli.main import EXIT_REJECTED
from lloc_opt.cli.options import InputFile, any_input_options, json_option
from lloc_opt.cli.printing import printable, say
from lloc_opt.cli.progress import live_status
from lloc_opt.problem.orders import Order

_MOST_ITEMS_SHOWN = 300


@click.command()
@any_input_options
@click.argument("certificate")
@json_option
def verify(file: InputFile, certificate: str, as_json: bool, order: Order, layout: str | None) -> None:
    """Check a certificate in integer arithmetic.

    Give FILE with the options that it was read with before. Prints what CERTIFICATE proves, which may
    be only a bound (exit status 0), or the step that fails (1).
    """
    with live_status(hint="Ctrl-C ends the check") as show:
        verdict = verify_file(
            certificate, file.read, lambda items: file.read_graph(layout, items), order, show
        )
    if as_json:
        say(json.dumps(verdict.to_json(), indent=2))
    else:
        say(printable(verdict))
        if items := verdict.given_order:
            rest = ", ... (--json lists all)" * (len(items) > _MOST_ITEMS_SHOWN)
            say(f"The order: {', '.join(map(printable, items[:_MOST_ITEMS_SHOWN]))}{rest}")
    if not verdict:
        sys.exit(EXIT_REJECTED)


for _option in verify.params:
    if isinstance(_option, click.Option) and _option.name == "order":
        _option.help = "Reject a certificate for any other order.  [default: say which order it is for]"

"""Options that several subcommands share."""

import csv
import functools
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

import lloc_opt
from lloc_opt.formats.cells import cleaned, listing
from lloc_opt.formats.layout import LAYOUTS
from lloc_opt.formats.reading import Answers, read_answers
from lloc_opt.problem.instance import Instance
from lloc_opt.runtime.errors import InputError

if TYPE_CHECKING:
    from lloc_opt.arc_set.graph import Graph

time_limit_option = click.option(
    "--time-limit",
    type=click.FloatRange(min=0),
    default=60.0,
    show_default=True,
    metavar="SECONDS",
    help="Stop with the best answer so far. 'inf' never stops.",
)
seed_option = click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, metavar="N")
dask_option = click.option(
    "--dask", metavar="ADDRESS", help="Do the work on the cluster of this Dask scheduler."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")


def single_option(name: str, callback: Any = None, **settings: Any) -> Any:
    """click would keep the last of several values, and drop the others unsaid."""

    def only(context: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
        if len(set(values)) > 1:
            raise click.BadParameter(f"it takes one value, but is given {listing(values)}")
        value = values[0] if values else None
        return callback(context, option, value) if callback else value

    return click.option(name, multiple=True, callback=only, **settings)


def by_option(help: str) -> Any:
    return click.option("--by", metavar="COLUMN", multiple=True, help=f"{help} May be repeated.")


def comma_list(text: str) -> list[str]:
    """Names between commas. One that holds a comma goes in double quotes."""
    return [cleaned(name) for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row]


def _parse_columns(_: click.Context, __: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else comma_list(text)


def _parse_order(_: click.Context, __: click.Parameter, text: str | None) -> str | list[str] | None:
    return comma_list(text) if text and "," in text else text


def _parse_where(_: click.Context, __: click.Parameter, conditions: tuple[str, ...]) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for condition in conditions:
        column, equals, value = condition.partition("=")
        if not equals:
            raise click.BadParameter(f"{condition!r} is not of the form COLUMN=VALUE")
        wanted.setdefault(column, []).append(value)
    return wanted


order_option = single_option(
    "--order",
    metavar="free|natural|A,B,C",
    callback=_parse_order,
    help="The order of the items on the line.  [default: free; natural for MLDS files]",
)


def _column(help: str) -> dict[str, Any]:
    return {"metavar": "COLUMN", "help": help}


def _columns(help: str) -> dict[str, Any]:
    return {"metavar": "A,B,...", "callback": _parse_columns, "help": help}


# Keyed by the keyword of `read`.
_READING_OPTIONS: dict[str, dict[str, Any]] = {
    "columns": _columns(
        "The item columns: anchor, first, second; two pairs; or a reference and its choices. "
        "Give numbers from 1 if there is no header. With no answer column, the first is the closer."
    ),
    "answer": _column("The column of answer codes, or 'none'."),
    "first_closer": {"metavar": "CODE", "help": "The answer that says the first is the more alike."},
    "second_closer": {"metavar": "CODE", "help": "The answer that says the second is the more alike."},
    "winner": _column("The column that names the item more like the anchor."),
    "odd": _column("The column that names the odd one out of three."),
    "central": _column("The column that names the most central of three."),
    "chosen": _columns("The columns that name the items chosen as most like the reference."),
    "ranked": _columns("The columns that name the items, most like the reference first."),
    "ranks": _columns("The columns of the choices' ranks, where 1 is the most like the reference."),
    "index_from": {
        "type": click.IntRange(0, 1),
        "metavar": "0|1",
        "help": "Answers number the choices, or the ranks, from this.",
    },
    "no_answer": {"metavar": "CODE", "multiple": True, "help": "An answer to skip, such as a time-out."},
    "same": {"metavar": "CODE", "multiple": True, "help": "An answer that says neither side is the closer."},
    "count": _column("How many times the answer was given."),
    "against": _column("With --count: how many times the opposite answer was given."),
    "out_of": _column("With --count: how many times the question was answered."),
    "weight": _column("How much the answer matters, or 'none'.  [default: weight]"),
    "where": {
        "metavar": "COLUMN=VALUE",
        "multiple": True,
        "callback": _parse_where,
        "help": "Read only these rows. May be repeated.",
    },
    "exact_labels": {"is_flag": True, "help": "Labels such as Tea and tea are different items."},
    "sheet": {"metavar": "NAME", "help": "The sheet of a workbook, file of a zip or MATLAB variable."},
    "encoding": {"metavar": "NAME", "help": "The encoding of a text file.  [default: UTF-8]"},
}
_GRAPH_OPTIONS = {
    **{
        name: settings
        for name, settings in _READING_OPTIONS.items()
        if name not in ("same", "odd", "central", "chosen", "ranked", "ranks")
    },
    "columns": _columns(
        "The tail and the head, or the columns of a ranking. Numbers from 1 if there is no header."
    ),
    "first_closer": {"metavar": "CODE", "help": "The answer that says the first has won."},
    "second_closer": {"metavar": "CODE", "help": "The answer that says the second has won."},
    "winner": _column("The column that names which of the two has won."),
    "scores": _columns("The columns of the first's and the second's score. The higher score wins."),
}

layout_option = click.option(
    "--layout",
    type=click.Choice(LAYOUTS),
    help="For a graph: what FILE holds.  [default: told from its contents]",
)


@dataclass(frozen=True)
class InputFile:
    """The files, and the options that say how to read them."""

    paths: tuple[str, ...]
    options: dict[str, Any]

    def read(self) -> Instance:
        return self.read_answers().instance

    def read_answers(self) -> Answers:
        return read_answers(self.paths, **self.options)

    def read_graph(self, layout: str | None, known_as: Collection[str] = ()) -> "Graph":
        if self.paths[1:]:
            raise InputError("a graph is read from one file")
        return lloc_opt.read_graph(self.paths[0], layout, known_as=known_as, **self.options)


def file_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add FILE and the reading options. The command gets them as `file`, an InputFile."""
    return _with_file(command, _READING_OPTIONS)


def graph_options(command: Callable[..., None]) -> Callable[..., None]:
    """As `file_options`, for a graph. The command gets `layout` too."""
    return layout_option(_with_file(command, _GRAPH_OPTIONS))


def input_options(command: Callable[..., None]) -> Callable[..., None]:
    """`file_options` and --order. The command gets `file`, and `order` as the library takes it."""
    return order_option(file_options(command))


def any_input_options(command: Callable[..., None]) -> Callable[..., None]:
    """`input_options`, with those that only a graph takes."""
    return layout_option(order_option(_with_file(command, _GRAPH_OPTIONS | _READING_OPTIONS)))


def optional_input_options(command: Callable[..., None]) -> Callable[..., None]:
    """`input_options`, where there may be no FILE."""
    return order_option(_with_file(command, _READING_OPTIONS, required=False))


def _with_file(
    command: Callable[..., None], options: dict[str, dict[str, Any]], required: bool = True
) -> Callable[..., None]:
    @functools.wraps(command)
    def with_file(file: tuple[str, ...], **given: Any) -> None:
        chosen = {name: given.pop(name) for name in options}
        command(file=InputFile(file, {**chosen, "by": given.get("by")}), **given)

    for name, settings in reversed(options.items()):
        is_single = not settings.keys() & {"multiple", "is_flag"}
        (single_option if is_single else click.option)(f"--{name.replace('_', '-')}", **settings)(with_file)
    return click.argument("file", nargs=-1, required=required)(with_file)

"""`lloc score`."""

import json
from collections.abc import Hashable
from fractions import Fraction
from typing import NamedTuple

import click

import lloc_opt
from lloc_opt.cli.margin_option import margin_option
from lloc_opt.cli.options import InputFile, by_option, file_options, json_option
from lloc_opt.cli.printing import printable, say, say_notes
from lloc_opt.formats.placements import read_placements
from lloc_opt.formats.text import name_of
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.margins import exact_margin
from lloc_opt.problem.result import format_weight, plain_number
from lloc_opt.problem.weights import Weight
from lloc_opt.runtime.errors import InputError


class _Score(NamedTuple):
    violated: Weight
    total_weight: Weight
    ties: Weight


@click.command()
@json_option
@by_option("Score each observer or condition on its own.")
@margin_option("A comparison must hold by this share of the line's length.")
@file_options
@click.argument("positions")
def score(
    file: InputFile, positions: str, by: tuple[str, ...], margin: float | Fraction | None, as_json: bool
) -> None:
    """Count the weight of the comparisons in FILE that a placement violates.

    POSITIONS is what 'lloc solve' wrote with --output or --json, or a table of item,position.
    """
    share = exact_margin(margin)
    answers = file.read_answers()
    groups: dict[Hashable, Instance] = answers.split_by(*by) if by else {"": answers.instance}
    scores = _scores(groups, positions, share)
    notes = answers.instance.notes
    if as_json:
        fields = {
            name: {field: plain_number(weight) for field, weight in found._asdict().items()}
            for name, found in scores.items()
        }
        say(
            json.dumps(
                {**({"by": ", ".join(by), "groups": fields} if by else fields[""]), "notes": notes}, indent=2
            )
        )
        return
    scope = "" if margin is None else f" with margin {float(margin):g}"
    for name, (violated, total, ties) in scores.items():
        percent = f" ({float(violated / total):.1%})" if total else ""
        prefix = f"{printable(name)}: " if by else ""
        say(f"{prefix}{format_weight(violated)} of {format_weight(total)} violated{scope}{percent}.")
        if ties:
            say(f"{prefix}{format_weight(ties)} of those are ties, where the two distances are equal.")
    say_notes(notes)


def _scores(groups: dict[Hashable, Instance], path: str, margin: Fraction | None) -> dict[Hashable, _Score]:
    """A single placement serves every group."""
    placements, scores = read_placements(path), {}
    for name, instance in groups.items():
        try:
            if name == "" and len(placements) > 1:
                raise InputError("it holds a placement for each group; give --by COLUMN")
            placement = placements.get(str(name), placements.get(""))
            if name == "" and len(placements) == 1:
                (placement,) = placements.values()
            if placement is None:
                raise InputError(f"it holds no placement for group {name!r}")
            scores[name] = _Score(
                lloc_opt.score(instance, placement, margin=margin),
                instance.total_weight,
                lloc_opt.ties(instance, placement),
            )
        except InputError as error:
            raise InputError(f"{name_of(path)}: {error}") from None
    return scores

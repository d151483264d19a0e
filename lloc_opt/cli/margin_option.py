"""`--margin`, which takes a decimal or a fraction."""

from fractions import Fraction
from typing import Any

import click


def margin_option(purpose: str) -> Any:
    return click.option("--margin", type=_margin, metavar="X", help=purpose)


def _margin(text: str) -> float | Fraction:
    try:
        return Fraction(text) if "/" in text else float(text)
    except (ValueError, ZeroDivisionError):
        raise ValueError(f"{text!r} is not a number such as 0.05 or 1/3.") from None

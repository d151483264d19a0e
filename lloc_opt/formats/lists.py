"""A list in one cell or on one line: `a > b = c`, `1,{2,3}`, `["a", "b"]` or `a b c`."""

import ast
import re
from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from lloc_opt.formats.cells import cleaned, looks_missing, looks_numeric
from lloc_opt.formats.table import Column, Listed
from lloc_opt.problem.arrays import Floats
from lloc_opt.problem.limits import MAX_ROWS, require_at_most
from lloc_opt.problem.rankings import as_ranks
from lloc_opt.runtime.errors import InputError

_LIST = re.compile(r"\[.+\]|(c\(|\(').*\)")
_QUOTED = r"""(?:"(?:[^"\\\n]|\\.)*"|(?<!\w)'(?:[^'\\\n]|\\.)*'(?!\w))"""


def separator_in(text: str) -> str:
    """The first of these marks that occurs, so that an item's name may hold a later one."""
    bare = re.sub(_QUOTED, "", text)
    return next((mark for mark in ">\t;|," if mark in bare), " ")


def tiers_in(value: Any, separator: str | None = None) -> list[list[Any]]:
    """The items of a list, best first. Those that are tied share a tier."""
    if isinstance(value, tuple):
        return [list(tier) if isinstance(tier, tuple) else [tier] for tier in value]
    if not isinstance(value, str) or value.startswith("<"):  # HTML is full of marks.
        return [[value]]
    is_bracketed = re.fullmatch(r"\[.*\]|c?\(.*\)", value, re.DOTALL)  # As JSON, Python and R write a list.
    if is_bracketed and not re.match(r"(\[[^\[]*\]|\([^(]*\)).", re.sub(_QUOTED, "", value)):
        value = value.removeprefix("c")[1:-1]
    separator = separator or separator_in(value)
    value = value.replace(" -> ", " > ").replace(">=", "=")
    if not re.search(r"""[\[{(="'~]""", value):
        return [[item] for item in map(cleaned, value.split(separator.strip(" ") or None)) if item]
    tiers = []
    for tie, members in _tier_pattern(separator).findall(value.replace(" ~ ", "=")):
        inside = tiers_in(tie, separator if separator == ">" and ">" in tie else None) if tie else []
        items = [item for tier in inside for item in tier] or re.findall(rf"\s*({_QUOTED}|[^=]+)", members)
        tiers.append([item for item in (items if tie else map(_unquoted, items)) if item])
    return [tier for tier in tiers if tier]


def holds_lists(column: Column, references: Column, exact: bool) -> bool:
    """Labels may hold commas and spaces, so those make a list only where its parts are references."""
    known = set(references.values)
    texts = [value for value in column.values if isinstance(value, str) and value not in known]
    if any(isinstance(value, Listed) for value in column.values) or any(map(_LIST.fullmatch, texts)):
        return True
    texts = [text for text in texts if not (exact or looks_numeric(text)) and tiers_in(text)[1:]]
    if any(separator_in(text) not in ", " or known.issuperset(chain(*tiers_in(text))) for text in texts):
        return True
    for text in texts:
        if "," in text:
            advice = "write a list as a;b or [a, b], or give --exact-labels if it is one item"
            raise InputError(f"{text!r} may be a list of items; {advice}", column.first_row_with(text))
    return False


def spread(column: Column, is_whole: Callable[[Any], bool] = looks_missing) -> list[tuple[Column, Floats]]:
    """A column of lists as a column for each place, with each cell's tier."""
    values, codes, tiers = as_ranks([[cell]] if is_whole(cell) else tiers_in(cell) for cell in column.values)
    require_at_most(codes.shape[1] * len(column.codes), 4 * MAX_ROWS, "listed items")
    places = zip(np.where(np.isnan(tiers), len(values), codes).T, tiers.T, strict=True)
    return [(Column([*values, ""], item).select(column.codes), tier[column.codes]) for item, tier in places]


@cache
def _tier_pattern(separator: str) -> re.Pattern[str]:
    marks = r"\s" if separator == " " else re.escape(separator)
    item = rf"(?:{_QUOTED}|[^{marks}=]+)"
    tie = rf"[\[{{(]((?:{_QUOTED}|\([^()]*\)|[^\]}})])*+)[\]}})](?=\s*(?:[{marks}]|$))"
    return re.compile(rf" *(?:{tie}|({item}(?: *= *{item})*))")


def _unquoted(text: str) -> str:
    text = text.strip()
    if re.fullmatch(_QUOTED, text):
        try:
            text = ast.literal_eval(text.replace("\\/", "/")) if "\\" in text else text[1:-1]
        except (SyntaxError, ValueError):
            text = text[1:-1]
    return cleaned(text)

"""A list in one cell or on one line: `a > b = c`, `1,{2,3}`, `["a", "b"]` or `a b c`."""

import ast
import re
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from lloc_opt.formats.cells import cleaned, looks_missing
from lloc_opt.formats.table import Column
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.limits import MAX_ROWS, require_at_most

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


def spread(column: Column, is_whole: Callable[[Any], bool] = looks_missing) -> list[tuple[Column, Ints]]:
    """A column of lists as a column for each place, with each cell's tier."""
    lists = [
        [(value, 0)]
        if is_whole(value)
        else [(item, rank) for rank, tier in enumerate(tiers_in(value)) for item in tier]
        for value in column.values
    ]
    width = max([1, *map(len, lists)])
    require_at_most(width * len(column.codes), 4 * MAX_ROWS, "listed items")
    parts = []
    for place in range(width):
        cells = [cells[place] if place < len(cells) else ("", 0) for cells in lists]
        tiers = np.array([rank for _, rank in cells], np.int64)[column.codes]
        parts.append((Column([item for item, _ in cells], column.codes), tiers))
    return parts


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

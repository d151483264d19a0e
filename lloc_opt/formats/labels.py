"""Turn the columns that name items into indices, without inventing or merging items."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np

from lloc_opt.formats.cells import (
    SPREADSHEET_ERROR,
    as_text,
    is_number,
    listing,
    looks_missing,
    looks_numeric,
    with_decimal_points,
)
from lloc_opt.formats.table import Column
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.limits import MAX_ITEMS, require_at_most
from lloc_opt.runtime.errors import InputError

_WHOLE = re.compile(r"-?[0-9]+(\.0+)?")
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")


def shared_labels(columns: list[Column], exact: bool) -> tuple[list[Any], Ints]:
    """The values of all these columns, and for each row and column the index of its value."""
    values = list(dict.fromkeys(chain.from_iterable(column.values for column in columns)))
    require_at_most(len(values) - ("" in values), MAX_ITEMS, "items")
    spelt = values
    if set(map(type, values)) == {str}:
        spelt = _one_spelling(values, with_decimal_points(values), columns, exact)
    labels = {label: item for item, label in enumerate(dict.fromkeys(spelt))}
    index = labels if spelt is values else dict(zip(values, map(labels.__getitem__, spelt), strict=True))
    return list(labels), np.stack([column.mapped(index.__getitem__) for column in columns], axis=1)


def finder(labels: Sequence[Hashable]) -> Callable[[Any], int]:
    """A function from a cell to the index of the label that it is, or else looks like; -1 if none."""
    exact = {label: item for item, label in enumerate(labels)}
    alike: dict[Any, int] = {}

    def find(value: Any) -> int:
        if value not in exact and not alike:
            for item, key in enumerate(_likeness(as_text(label)) for label in labels):
                alike[key] = -1 if key in alike else item
        return exact[value] if value in exact else alike.get(_likeness(as_text(value)), -1)

    return find


def by_appearance(labels: Sequence[Hashable], rows: Ints) -> tuple[tuple[Hashable, ...], Ints]:
    """Just the labels of these rows, numbered as they first appear."""
    first = np.full(len(labels), rows.size)
    np.minimum.at(first, rows.ravel(), np.arange(rows.size))
    order = np.argsort(first, kind="stable")
    used = order[: np.count_nonzero(first < rows.size)].tolist()
    return tuple(map(labels.__getitem__, used)), np.argsort(order)[rows]


def missing_cells(labels: list[Any], codes: Ints, is_padded: bool = False) -> Bools:
    """Among numbers, NA and its kin are empty cells. Among words they are only if they fill the row.

    Where short rows may be padded, NA is also empty unless some row starts with it.
    """
    unsure = np.array([looks_missing(label) for label in labels], bool)
    if not unsure.any():
        return np.zeros(codes.shape, bool)
    padding = {"NA", "NaN", "nan"} - {labels[item] for item in np.unique(codes[:, 0])} if is_padded else set()
    blank = Column(labels, codes).test({"", *padding}.__contains__)
    used = np.flatnonzero((np.bincount(codes.ravel(), minlength=len(labels)) > 0) & ~unsure)
    if all(is_number(str(labels[item])) for item in used):
        return unsure[codes]
    return blank | ((unsure[codes] & (codes == codes[:, :1])) | blank).all(axis=1)[:, None]


def notes_on_labels(labels: Sequence[Hashable], rows: Ints, exact: bool) -> list[str]:
    """Refuses labels that look like slips for one another, unless the data shows that they are not."""
    for item, label in enumerate(labels):
        if isinstance(label, str) and SPREADSHEET_ERROR.fullmatch(label):
            row = int((rows == item).any(axis=1).argmax())
            raise InputError(f"an item is the spreadsheet error {label}", row)
    notes = []
    if unsure := [label for label in labels if looks_missing(label)]:
        notes.append(f"Read as items, not as empty cells: {listing(unsure)}.")
    if exact:
        return notes
    first_alike: dict[Any, int] = {}
    family = np.array([first_alike.setdefault(_likeness(label), item) for item, label in enumerate(labels)])
    if not (twins := np.flatnonzero(family != np.arange(len(labels))).tolist()):
        return notes
    slips = [item for item in twins if str(labels[item]).lstrip("0") != str(labels[family[item]]).lstrip("0")]
    if slips and not _compared_with_twin(rows, family):
        rare, usual = sorted((slips[0], family[slips[0]]), key=lambda item: (rows == item).sum())
        raise InputError(
            f"{labels[rare]!r} looks like {labels[usual]!r}; spell them alike or, if they are different "
            "items, give --exact-labels",
            int((rows == rare).any(axis=1).argmax()),
        )
    pair = f"{labels[family[twins[0]]]!r} and {labels[twins[0]]!r}"
    return [*notes, f"Labels that look alike, such as {pair}, are different items."]


def _one_spelling(values: list[str], texts: list[str], columns: list[Column], exact: bool) -> list[str]:
    """30 and 30.0 are one item. 1.1 and 1.10 are only if a program padded a whole column with zeros."""
    if not re.search(r"\.[0-9]*0$", "\n".join(texts), re.MULTILINE):
        return texts
    text_of = dict(zip(values, texts, strict=True))
    filled = [{text_of[value] for value in column.values if not looks_missing(value)} for column in columns]
    uniform = [cells for cells in filled if len({len(text.partition(".")[2]) for text in cells}) < 2]
    are_whole = all(map(_WHOLE.fullmatch, chain(*filled))) and any("." not in text for text in chain(*filled))
    if are_whole and (len(uniform) == len(filled) or not exact):  # pandas writes 7.0 beside an empty cell.
        return [text.partition(".")[0] for text in texts]
    padded = {text for cells in uniform if len(cells) > 1 for text in cells}
    numbers = [] if exact else sorted(filter(_DECIMAL.fullmatch, texts), key=len, reverse=True)
    shortest = {Decimal(text): text for text in numbers}
    spelt = {text: shortest[Decimal(text)] for text in numbers if text in padded or _WHOLE.fullmatch(text)}
    return [spelt.get(text, text) for text in texts]


def _likeness(label: Hashable) -> Any:
    if not isinstance(label, str):
        return label
    if label.isdecimal() and len(label) < 20:  # The usual case, made quick.
        return int(label)
    text = unicodedata.normalize("NFKC", label)
    if looks_numeric(text):
        return Decimal(text.replace(",", "."))
    return " ".join(text.casefold().split()).rstrip(".,;") or text


def _compared_with_twin(rows: Ints, family: Ints) -> bool:
    """Whether some row has more items than families."""
    num_items, num_families = (np.count_nonzero(np.diff(np.sort(cells))) for cells in (rows, family[rows]))
    return bool(num_items > num_families)

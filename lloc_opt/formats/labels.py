"""Turn the columns that name items into indices, without inventing or merging items."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np

from lloc_opt.formats.cells import (
    SPREADSHEET_ERRORS,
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

_WHOLE = re.compile(r"(-?[0-9]+)(?:\.0+)?")
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")


def shared_labels(columns: list[Column], exact: bool) -> tuple[list[Any], Ints]:
    """The values of all these columns, and for each row and column the index of its value."""
    values = list(dict.fromkeys(chain.from_iterable(column.values for column in columns)))
    require_at_most(len(values) - ("" in values), MAX_ITEMS, "items")
    for column in columns:
        for error in SPREADSHEET_ERRORS.intersection(column.values):
            raise InputError(f"an item is the spreadsheet error {error}", column.first_row_with(error))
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


def missing_cells(labels: list[Any], codes: Ints) -> Bools:
    """Among numbers, NA and its kin are empty cells. Among words they are only if they fill the row."""
    unsure = np.array([looks_missing(label) for label in labels], bool)
    if not unsure.any():
        return np.zeros(codes.shape, bool)
    blank = np.array([isinstance(label, str) and not label for label in labels], bool)[codes]
    used = np.flatnonzero((np.bincount(codes.ravel(), minlength=len(labels)) > 0) & ~unsure)
    if all(is_number(str(labels[item])) for item in used):
        return unsure[codes]
    return blank | ((unsure[codes] & (codes == codes[:, :1])) | blank).all(axis=1)[:, None]


def notes_on_labels(labels: Sequence[Hashable], rows: Ints, exact: bool) -> list[str]:
    """Refuses labels that look like slips for one another, unless the data shows that they are not."""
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
    """Programs format numbers column by column, so 30 and 30.0 are one item. 1.1 and 1.10 may be two."""
    if "." not in "".join(texts):
        return texts
    number_of = {
        value: Decimal(text) for value, text in zip(values, texts, strict=True) if _DECIMAL.fullmatch(text)
    }
    spellings = [
        [number_of[value] for value in set(column.values) if value in number_of] for column in columns
    ]
    by_column = all(len(set(numbers)) == len(numbers) for numbers in spellings)
    if exact and not by_column:
        return texts
    wholes = [_WHOLE.fullmatch(text) for text in texts if not looks_missing(text)]
    if all(wholes) and any(whole and whole[0] == whole[1] for whole in wholes):
        return [text.partition(".")[0] for text in texts]
    shortest: dict[Decimal, str] = {}
    for text, value in sorted(zip(texts, values, strict=True), key=lambda pair: len(pair[0])):
        if value in number_of and not exact and (by_column or _WHOLE.fullmatch(text)):
            shortest.setdefault(number_of[value], text)
    return [
        shortest.get(number_of.get(value, Decimal("NaN")), text)
        for value, text in zip(values, texts, strict=True)
    ]


def _likeness(label: Hashable) -> Any:
    if not isinstance(label, str):
        return label
    text = unicodedata.normalize("NFKC", label)
    if looks_numeric(text):
        return Decimal(text.replace(",", "."))
    return " ".join(text.casefold().split()).rstrip(".,;") or text


def _compared_with_twin(rows: Ints, family: Ints) -> bool:
    """Whether some row has more items than families."""
    num_items, num_families = (np.count_nonzero(np.diff(np.sort(cells))) for cells in (rows, family[rows]))
    return bool(num_items > num_families)

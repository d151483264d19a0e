"""What the contents of one cell mean."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np

_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,4})?")
_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]*,[0-9]+([eE][+-]?[0-9]{1,4})?")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[,.][0-9]{3}")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t")
_PADDING = " \t\r\n\0\xa0\u200b\u202f\u3000\ufeff"

# Beside dashes, how R, pandas, PsychoPy, SQL and spreadsheets write that there is no value.
_MISSING_WORDS = frozenset(["na", "nan", "n/a", "<na>", "none", "null", "[]", "#n/a"])
SPREADSHEET_ERROR = re.compile(r"#[A-ZÀ-Ý¡¿/0]+[!?]|#N/?[ABDV]|Err:5[0-9]{2}")  # In any of Excel's languages.
_TRUTH_VALUES = {"true": Decimal(1), "false": Decimal(0)}


def cleaned(text: str) -> str:
    """The text without padding or formula guard, and with each accent spelt one way."""
    text = text.strip(_PADDING)
    return text if text.isascii() and text[:1] != "'" else unicodedata.normalize("NFC", unguarded(text))


def as_text(value: Any) -> str:
    """What a spreadsheet shows for a typed value."""
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e16
    return str(int(value) if is_whole else value)


def listed(array: np.ndarray) -> Any:
    """As Python's values. Widening 0.1 from single precision would invent digits."""
    if array.dtype.kind == "f" and array.itemsize < 8:
        array = array.astype(str).astype(float)
    return (np.char.decode(array, errors="replace") if array.dtype.kind == "S" else array).tolist()


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def looks_numeric(text: str) -> bool:
    return is_number(text) or _DECIMAL_COMMA.fullmatch(text) is not None


def is_numbers(row: Sequence[str]) -> bool:
    return any(map(looks_numeric, row)) and all(looks_numeric(cell) or looks_missing(cell) for cell in row)


def is_thousands(text: str) -> bool:
    """Whether its one comma or point may separate thousands."""
    return _THOUSANDS.fullmatch(text) is not None


def looks_missing(value: Any) -> bool:
    return isinstance(value, str) and (value.casefold() in _MISSING_WORDS or not value.strip("-:"))


def name_key(name: str) -> str:
    """Equal for column names that differ only in case, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def code_key(value: Any) -> str | Decimal:
    """Equal for answer codes that mean the same, such as 1, 1.0, TRUE and PsychoPy's ['1']."""
    text = cleaned(str(value)).casefold()
    text = text[2:-2] if text[:2] + text[-2:] == "['']" else text
    return Decimal(text.replace(",", ".")) if looks_numeric(text) else _TRUTH_VALUES.get(text, text)


def with_decimal_points(texts: list[str]) -> list[str]:
    """The numbers with points for their decimal commas, unless a comma might mean something else."""
    with_comma = [text for text in texts if "," in text]
    if all(map(is_thousands, with_comma)):
        return texts
    if any("." in text or not (looks_numeric(text) or looks_missing(text)) for text in texts):
        return texts
    return [text.replace(",", ".") for text in texts]


def listing(values: Iterable[Any], limit: int = 12) -> str:
    """The first few values, for a message. Long ones are cut, unless they would then look alike."""
    first = list(islice(values, limit + 1))
    cut = [value if len(str(value)) <= 40 else f"{str(value)[:37]}..." for value in first]
    shown = list(map(repr, cut if len(set(map(repr, cut))) == len(set(map(repr, first))) else first))
    return ", ".join(shown[:limit] + ["..."] * (len(shown) > limit))


def guarded(text: str) -> str:
    """The text with a leading apostrophe where a spreadsheet would take it for a formula."""
    return f"'{text}" if _needs_guard(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _needs_guard(text[1:]) else text


def _needs_guard(text: str) -> bool:
    # Text that already looks guarded is guarded again, so that reading gives back exactly what was written.
    return text.lstrip("' \r\n").startswith(_FORMULA_STARTS) and not is_number(text)

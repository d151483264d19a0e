"""The tables in JSON and JSON Lines."""

import json
import re
import sys
from itertools import chain
from typing import Any

from lloc_opt.formats.grids import Row
from lloc_opt.formats.text import decode
from lloc_opt.runtime.errors import InputError

# Parsed, JSON takes about ten times its size.
MAX_JSON_BYTES = 2**28

_RECORDS = re.compile(r'\s*(\[\s*)?\{\s*["}]')
_ARRAYS = re.compile(r"\s*\[")
_DECODER = json.JSONDecoder(parse_float=sys.intern, parse_int=sys.intern, parse_constant=str)


def json_tables(data: bytes, name: str, encoding: str | None) -> dict[str | None, list[Row]]:
    """The rows of each list of records, by its key. Text that is no JSON has none."""
    start = data[:4096].decode(json.detect_encoding(data), errors="ignore")
    if not (_RECORDS.match(start) or _ARRAYS.match(start)):
        return {}
    if len(data) > MAX_JSON_BYTES:
        raise InputError(f"{name}: JSON has a limit of {MAX_JSON_BYTES:,} bytes; save it as CSV")
    try:
        document = parse_json(decode(data, name, encoding), name)
    except InputError:
        if _RECORDS.match(start):
            raise
        return {}  # A label or a ranking may start with a bracket too.
    parts: list[tuple[str | None, Any]] = [(None, document)]
    if isinstance(document, dict):
        parts = [*document.items()]
        if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
            parts = [(None, [document["columns"], *document["data"]])]  # The "split" form of pandas.
        elif not any(isinstance(part, list) and _is_records(part) for part in document.values()):
            parts = [(None, _by_row(document))]
    tables = {key: _rows(part) for key, part in parts if isinstance(part, list) and _is_records(part)}
    if not tables and _RECORDS.match(start):
        raise InputError(f"{name}: this JSON holds no list of records")
    return tables


def parse_json(text: str, name: str) -> Any:
    """One document, or a list of those on each line. Numbers stay as they were written."""
    documents, end, skip_space = [], 0, re.compile(r"\s*").match
    try:
        while (end := skip_space(text, end).end()) < len(text):  # type: ignore[union-attr]
            document, end = _DECODER.raw_decode(text, end)
            documents.append(document)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: this is not valid JSON: {error}") from None
    return documents[0] if len(documents) == 1 else documents


def _is_records(part: list[Any]) -> bool:
    kinds = set(map(type, part))
    return kinds == {dict} or (kinds == {list} and min(map(len, part)) > 1)


def _by_row(document: dict[str, Any]) -> list[Any]:
    """An object of columns, as pandas writes it; or else one record."""
    parts = list(document.values())
    if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        parts = [[part[key] for key in parts[0]] for part in parts]
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    return [document]


def _rows(records: list[Any]) -> list[Row]:
    if isinstance(records[0], dict):
        keys = list(dict.fromkeys(chain.from_iterable(records)))
        records = [keys, *(map(record.get, keys) for record in records)]
    return [[cell if type(cell) is str else _as_cell(cell) for cell in row] for row in records]


def _as_cell(value: Any) -> str:
    return "" if value is None else json.dumps(value, ensure_ascii=False)

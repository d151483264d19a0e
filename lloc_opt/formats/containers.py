"""The tables in a file that is not plain text. Contents tell workbooks and arrays, a suffix the rest."""

import gzip
import io
import json
import os
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from lloc_opt.formats.cells import as_text, listed, listing
from lloc_opt.formats.grids import Grid, Row, text_grids
from lloc_opt.formats.text import contents, decode, is_binary, located
from lloc_opt.problem.limits import MAX_FILE_BYTES, require_at_most
from lloc_opt.runtime.errors import InputError

# Parsed, JSON takes about ten times its size.
MAX_JSON_BYTES = 2**28

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BLOCK_ROWS = 512
_DECODER = json.JSONDecoder(parse_float=sys.intern, parse_int=sys.intern, parse_constant=str)


def grids_in(data: bytes, name: str, sheet: str | None, encoding: str | None) -> list[Grid]:
    """`sheet` chooses among the sheets of a workbook, the files of a zip, or the variables of the others."""
    data, name, sheet = unpacked(data, name, sheet)
    suffix = os.path.splitext(name.lower().removesuffix(".gz"))[1]
    start = data[:4096].decode(json.detect_encoding(data), errors="ignore").lstrip()
    tables: dict[str | None, Any] = {}
    if data.startswith(_WORKBOOK_STARTS):
        with _damage_refused(name, "workbook (if it is a zip of tables, name it .zip)"):
            tables = _sheets(data, sheet)
    elif data.startswith(np.lib.format.MAGIC_PREFIX):
        with _damage_refused(name, "array"):
            tables = {None: np.load(io.BytesIO(data), allow_pickle=False)}
    elif suffix == ".mat" and is_binary(data):  # LOLIB's text files have this suffix too.
        with _damage_refused(name, "MATLAB file (if it is of version 7.3, use save -v7)"):
            tables = _variables(data, sheet)
    elif suffix in (".json", ".jsonl", ".ndjson") and start.startswith(("[", "{")):
        tables = _json_tables(parse_json(data, name, encoding))
    elif suffix in (".rdata", ".rda", ".rds"):
        raise InputError(f"{name}: this is R data; export its table with write.csv")
    elif re.match(r'[\[\s]*\{\s*"[^"]*"\s*:', start):
        raise InputError(f"{name}: this looks like JSON, which is read only from a file named .json")
    elif sheet is None:
        return text_grids(data, name, encoding)
    if sheet is not None and not any(tables):
        raise InputError(f"{name}: --sheet is given, but this is not a workbook")
    with located(name):
        return [_grid(tables[title], name, title) for title in _chosen(tables, sheet)]


def unpacked(data: bytes, name: str, sheet: str | None = None) -> tuple[bytes, str, str | None]:
    """The file inside a gzip or a zip, with its name, and `sheet` if that is still to be used."""
    if name.lower().endswith(".gz") and is_binary(data):
        with _damage_refused(name, "gzip file"), gzip.open(io.BytesIO(data)) as file:
            stated = int.from_bytes(data[-4:], "little")
            data = contents(file, stated, "it is cut short, or the unpacked data")
    elif name.lower().endswith(".zip") and is_binary(data):
        with _damage_refused(name, "zip"), zipfile.ZipFile(io.BytesIO(data)) as archive:
            # Without folders, and without the hidden files that macOS adds.
            files = [file for file in archive.namelist() if os.path.basename(file)[:1] not in ("", ".")]
            member, *others = _chosen(files, sheet if files[1:] else None)
            if others:
                raise InputError(f"it holds the files {listing(files)}; choose one with --sheet")
            data = contents(archive.open(member), archive.getinfo(member).file_size, "the unpacked data")
        name, sheet = f"{name}/{member}", None if sheet == member else sheet
    return data, name, sheet


def parse_json(data: bytes, name: str, encoding: str | None = None) -> Any:
    """One document, or a list of those on each line. Numbers stay as they were written."""
    require_at_most(len(data), MAX_JSON_BYTES, f"bytes of JSON in {name}")
    text, documents, end, next_document = decode(data, name, encoding), [], 0, re.compile(r"\S").search
    try:
        while start := next_document(text, end):
            document, end = _DECODER.raw_decode(text, start.start())
            documents.append(document)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: this is not valid JSON: {error}") from None
    return documents[0] if len(documents) == 1 else documents


def _json_tables(document: Any) -> dict[str | None, Any]:
    if not isinstance(document, dict):
        return {None: _json_rows(document)} if _is_records(document) else {}
    if isinstance(document.get("columns"), list) and _is_records(document.get("data")):
        return _json_tables([document["columns"], *document["data"]])  # The "split" form of pandas.
    if tables := {key: _json_rows(part) for key, part in document.items() if _is_records(part)}:
        return tables
    columns = [dict(enumerate(part)) if isinstance(part, list) else part for part in document.values()]
    if not _is_records(columns):
        return _json_tables([document])
    rows = dict.fromkeys(chain.from_iterable(columns))
    return _json_tables([list(document), *([column.get(row) for column in columns] for row in rows)])


def _is_records(part: Any) -> bool:
    return isinstance(part, list) and set(map(type, part)) in ({dict}, {list})


def _json_rows(records: list[Any]) -> list[Row]:
    if isinstance(records[0], dict):
        keys = list(dict.fromkeys(chain.from_iterable(records)))
        records = [keys, *(map(record.get, keys) for record in records)]
    return [[cell if type(cell) is str else _json_text(cell) for cell in row] for row in records]


def _json_text(value: Any) -> str:
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _sheets(data: bytes, wanted: str | None) -> dict[str | None, Any]:
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(io.BytesIO(data)):
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        require_at_most(sum(part.file_size for part in parts), MAX_FILE_BYTES, "unpacked bytes")
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    titles = _chosen(workbook.sheet_names, wanted)
    sheets = (workbook.get_sheet_by_name(title, load_merged_cells=False) for title in titles)
    return {sheet.name: sheet.to_python(skip_empty_area=False, preserve_errors=True) for sheet in sheets}


def _variables(data: bytes, wanted: str | None) -> dict[str | None, Any]:
    from scipy.io import loadmat, whosmat

    kinds = ("cell", "double", "single", "int", "uint", "logical")
    found = [(title, shape) for title, shape, kind in whosmat(io.BytesIO(data)) if kind.startswith(kinds)]
    cells = {title: shape[0] * shape[1] for title, shape in found if len(shape) == 2 and min(shape) > 1}
    if not cells:
        raise InputError("it holds no matrix or cell array; save a table or a struct with writetable")
    titles = _chosen(cells, wanted)
    require_at_most(8 * sum(map(cells.__getitem__, titles)), MAX_FILE_BYTES, "unpacked bytes")
    variables = loadmat(io.BytesIO(data), variable_names=titles, squeeze_me=True)
    return {title: variables[title] for title in titles}


def _chosen(titles: Any, wanted: str | None) -> list[Any]:
    if chosen := [title for title in titles if wanted in (None, title)]:
        return chosen
    raise InputError(f"it has no {wanted!r}, only {listing(titles)}" if titles else "it holds no table")


def _grid(table: Any, name: str, title: str | None) -> Grid:
    if isinstance(table, np.ndarray) and (table.ndim != (1 if table.dtype.names else 2) or not table.nbytes):
        raise InputError(f"an array of shape {table.shape} is not a table")
    name = name if title is None else f"{name}, sheet {title!r}"
    return Grid(name, partial(_texts, table), len(table), title)


def _texts(table: Any) -> Iterator[Row]:
    if isinstance(table, np.ndarray) and table.dtype.names:
        yield list(table.dtype.names)
    for start in range(0, len(table), _BLOCK_ROWS):
        block = table[start : start + _BLOCK_ROWS]
        yield from (list(map(as_text, row)) for row in (block if isinstance(block, list) else listed(block)))


@contextmanager
def _damage_refused(name: str, kind: str) -> Iterator[None]:
    with located(name):
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # The libraries raise many kinds for a damaged file.
            first_line = str(error).partition("\n")[0]
            raise InputError(f"cannot read this {kind}: {first_line}") from None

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
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from lloc_opt.formats.cells import as_text, listed, listing
from lloc_opt.formats.grids import Grid, Row, text_grids
from lloc_opt.formats.text import contents, decode, is_binary, located
from lloc_opt.problem.limits import MAX_FILE_BYTES, require_at_most
from lloc_opt.runtime import clock
from lloc_opt.runtime.errors import InputError

# Parsed, JSON takes about ten times its size.
MAX_JSON_BYTES = 2**28

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BLOCK_ROWS = 512
_BARE_FORMULA = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(<v ?/>|<v></v>)?</c>')
_DECODER = json.JSONDecoder(parse_float=sys.intern, parse_int=sys.intern, parse_constant=str)


def grids_in(data: bytes, name: str, sheet: str | None, encoding: str | None) -> list[Grid]:
    """`sheet` chooses among the sheets of a workbook, the files of a zip, or the variables of the others."""
    data, name, sheet = unpacked(data, name, sheet)
    suffix = os.path.splitext(name.lower().removesuffix(".gz"))[1]
    start = data[:4096].decode(json.detect_encoding(data), errors="ignore").lstrip()
    tables: dict[str | None, Any] = {}
    notes: tuple[str, ...] = ()
    if data.startswith(_WORKBOOK_STARTS):
        with _damage_refused(name, "workbook (if it is a zip of tables, name it .zip)"):
            tables = _sheets(data, sheet)
    elif data.startswith(np.lib.format.MAGIC_PREFIX):
        with _damage_refused(name, "array"):
            tables = {None: np.load(io.BytesIO(data), allow_pickle=False)}
    elif suffix == ".mat" and is_binary(data):  # LOLIB's text files have this suffix too.
        with _damage_refused(name, "MATLAB file (if it is of version 7.3, use save -v7)"):
            with clock.paused():
                from lloc_opt.formats.matlab import tables_in_workspace  # It loads SciPy.

            tables, notes = tables_in_workspace(data, sheet)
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
        return [replace(_grid(tables[title], name, title), notes=notes) for title in _chosen(tables, sheet)]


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
                raise InputError(f"it holds the files {listing([member, *others])}; choose one with --sheet")
            data = contents(archive.open(member), archive.getinfo(member).file_size, "the unpacked data")
        name, sheet = f"{name}/{member}", None if sheet in (member, os.path.basename(member)) else sheet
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
    outer, inner = list(document), list(dict.fromkeys(chain.from_iterable(columns)))
    by_column = _json_rows([outer, *([column.get(key) for column in columns] for key in inner)])
    by_index = _json_rows(columns)
    # pandas keys either the columns or the rows first, and by default it numbers the rows from 0.
    has_inner, has_outer = (
        list(map(str, keys)) == list(map(str, range(len(keys)))) for keys in (inner, outer)
    )
    if has_inner != has_outer:
        return {None: by_column if has_inner else by_index}
    return {"columns": by_column[has_outer:], "index": by_index[has_inner:]}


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
        archive = zipfile.ZipFile(io.BytesIO(data))
        require_at_most(sum(part.file_size for part in archive.infolist()), MAX_FILE_BYTES, "unpacked bytes")
        sheets_in_xml = (archive.read(part) for part in archive.namelist() if "worksheets/" in part)
        for cell in filter(None, map(_formula_without_value, sheets_in_xml)):
            raise InputError(f"the formula in cell {cell} has no stored value; open the workbook and save it")
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    titles = _chosen(workbook.sheet_names, wanted)
    sheets = (workbook.get_sheet_by_name(title, load_merged_cells=False) for title in titles)
    return {sheet.name: sheet.to_python(skip_empty_area=False, preserve_errors=True) for sheet in sheets}


def _formula_without_value(sheet: bytes) -> str | None:
    """Libraries that write workbooks do not work formulas out. One that gives empty text has the type str."""
    found = _BARE_FORMULA.search(sheet) if b"</f>" in sheet else None
    return found and found[1].decode()


def _chosen(titles: Any, wanted: str | None) -> list[Any]:
    exact = [title for title in titles if wanted in (None, title)]
    if chosen := exact or [title for title in titles if wanted == os.path.basename(title)]:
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

"""A file's contents as rows of text, before anything is known about its header."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any

import numpy as np

from lloc_opt.formats.cells import as_text, cleaned, listing
from lloc_opt.formats.text import decode
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.limits import MAX_FILE_BYTES, require_at_most
from lloc_opt.runtime.errors import InputError

Row = list[str]

# The rarer inside a cell, the earlier.
_SEPARATORS = "\t;|, "
_HEAD_ROWS = 200
_CHUNK_ROWS = 512
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODING_ADVICE = "save it as CSV in UTF-8, or name its encoding, as in --encoding cp1252"


@dataclass(frozen=True)
class Grid:
    """One way to read a file: a sheet, an array, or its text cut at one separator."""

    name: str
    rows: Callable[..., Any]
    separator: str | None = None
    sheet: str | None = None

    @property
    def unit(self) -> str:
        return "line" if self.separator else "row"

    @cached_property
    def head(self) -> list[Row]:
        """The first rows, cleaned and without their empty last cells."""
        rows = [list(map(cleaned, row)) for row in islice(self.rows(), _HEAD_ROWS)]
        for row in rows:
            while row and not row[-1]:
                row.pop()
        return rows

    def chunks(self) -> Iterator[tuple[list[Row], Ints]]:
        """Some rows at a time, so that unused columns never fill the memory, with the line of each."""
        reader, done, quotes_checked = self.rows(), 0, False
        while rows := list(islice(reader, _CHUNK_ROWS)):
            heights = np.ones(len(rows), np.int64)
            if self.separator and reader.line_num != done + len(rows):
                if not quotes_checked:
                    self._require_closed_quotes()
                    quotes_checked = True
                heights += ["".join(row).count("\n") for row in rows]
            yield rows, done + 1 + heights.cumsum() - heights
            done += int(heights.sum())

    def _require_closed_quotes(self) -> None:
        """A cell that spans lines may be a stray quote which swallows the rows after it."""
        reader, line = self.rows(strict=True), 0
        try:
            for _ in reader:
                line = reader.line_num
        except csv.Error:
            raise InputError(f"{self.name}, line {line + 1}: a quotation mark is not closed") from None


def grids_of(data: bytes, name: str, sheet: str | None = None, encoding: str | None = None) -> list[Grid]:
    """The contents, not the file's name, tell its kind."""
    if data.startswith(_WORKBOOK_SIGNATURES):
        return _sheets(data, name, sheet)
    if sheet is not None:
        raise InputError(f"{name}: --sheet is given, but this is not a workbook")
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        return [_array(data, name)]
    text = decode(data, name, encoding, _ENCODING_ADVICE).removeprefix("\ufeff").encode(errors="replace")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))  # Mouse tracks fill very long cells.
    return [Grid(name, partial(_split, text, separator), separator) for separator in _SEPARATORS]


def _split(text: bytes, separator: str, strict: bool = False) -> Iterator[Row]:
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8")
    if separator == " " and b"\t" in text:
        lines = (line.replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _array(data: bytes, name: str) -> Grid:
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except Exception as error:  # numpy raises many kinds for a damaged header.
        raise InputError(f"{name}: cannot read this array: {_first_line(error)}") from None
    fields = array.dtype.names
    if array.ndim != (1 if fields else 2) or not array.nbytes:
        raise InputError(f"{name}: an array of shape {array.shape} is not a table of comparisons")
    if array.dtype.kind == "S":
        array = np.char.decode(array, errors="replace")
    if array.dtype.kind == "f" and array.itemsize < 8:
        array = array.astype(str).astype(float)  # Widening 0.1 from single precision would invent digits.

    def rows() -> Iterator[Row]:
        blocks = (array[start : start + _CHUNK_ROWS].tolist() for start in range(0, len(array), _CHUNK_ROWS))
        return _texts(chain([fields] if fields else [], chain.from_iterable(blocks)))

    return Grid(name, rows)


def _sheets(data: bytes, name: str, wanted: str | None) -> list[Grid]:
    from python_calamine import CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
            require_at_most(unpacked, MAX_FILE_BYTES, "unpacked bytes")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        titles = [title for title in workbook.sheet_names if wanted in (None, title)]
        if not titles:
            raise InputError(f"it has no sheet {wanted!r}, only {listing(workbook.sheet_names)}")
        sheets = (workbook.get_sheet_by_name(title, load_merged_cells=False) for title in titles)
        cells = [sheet.to_python(skip_empty_area=False) for sheet in sheets]
    except Exception as error:  # zipfile and calamine raise many kinds for a damaged file.
        raise InputError(f"{name}: cannot read this workbook: {_first_line(error)}") from None
    return [
        Grid(f"{name}, sheet {title!r}", partial(_texts, rows), sheet=title)
        for title, rows in zip(titles, cells, strict=True)
    ]


def _texts(rows: Iterable[Iterable[Any]]) -> Iterator[Row]:
    return (list(map(as_text, row)) for row in rows)


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]

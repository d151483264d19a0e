"""A file's contents as rows of text, before anything is known about its header."""

import codecs
import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any

import numpy as np

from lloc_opt.formats.cells import cleaned
from lloc_opt.formats.text import decode
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.limits import MAX_FILE_BYTES
from lloc_opt.runtime.errors import InputError

Row = list[str]

HEAD_ROWS = 200
COMMENT_MARKS = ("#", "%", "```")
_MOST_HEAD_LINES = 100_000
_CHUNK_ROWS = 512

# The rarer inside a cell, the earlier.
_SEPARATORS = "\t;|, "


@dataclass(frozen=True)
class Grid:
    """One way to read a file: a sheet, an array, or its text cut at one separator. It has `size` rows."""

    name: str
    rows: Callable[..., Any]
    size: int
    sheet: str | None = None
    separator: str | None = None
    text: Callable[[], Iterable[str]] | None = None
    notes: tuple[str, ...] = ()

    @property
    def unit(self) -> str:
        return "line" if self.text else "row"

    def lines(self) -> Iterable[str]:
        """For formats that are no table. The cells of a sheet come with tabs between them."""
        return self.text() if self.text else map("\t".join, self.rows())

    @cached_property
    def head(self) -> list[Row]:
        """The first rows of data and all between them, cleaned and without their empty last cells."""
        rows, num_data = [], 0
        for cells in islice(self.rows(), _MOST_HEAD_LINES):
            rows.append(row := trimmed(list(map(cleaned, cells))))
            if (num_data := num_data + (bool(row) and not is_comment(row, self.separator))) == HEAD_ROWS:
                break
        return rows

    @cached_property
    def data_head(self) -> dict[int, Row]:
        """The rows of `head` that are neither empty nor comments, by their place."""
        return {k: row for k, row in enumerate(self.head) if row and not is_comment(row, self.separator)}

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


def text_grids(data: bytes, name: str, encoding: str | None) -> list[Grid]:
    def blocks() -> Iterator[list[str]]:
        try:
            file = io.TextIOWrapper(io.BytesIO(data), encoding or json.detect_encoding(data))
            yield from iter(partial(file.readlines, 2**13), [])
        except (LookupError, UnicodeError):
            decode(data, name, encoding)  # Its refusal names the line.
            raise InputError(f"{name}: this is not {encoding} text") from None

    def lines() -> Iterator[str]:
        return chain.from_iterable(blocks())

    def rows(separator: str, strict: bool = False) -> Iterator[Row]:
        has_tabs = separator == " " and b"\t" in data
        text = (line.replace("\t", " ") for line in lines()) if has_tabs else lines()
        return csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict)

    data = data.removeprefix(codecs.BOM_UTF8)
    if data.startswith(b"%%MatrixMarket"):  # Its size would be taken for an arc.
        raise InputError(f"{name}: load a Matrix Market file with scipy.io.mmread, and pass the matrix")
    size = data.count(b"\n") + (data[-1:] not in b"\n\0")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))  # Mouse tracks fill very long cells.
    return [Grid(name, partial(rows, mark), size, separator=mark, text=lines) for mark in _SEPARATORS]


def is_comment(row: Row, separator: str | None) -> bool:
    """A label may start with #, as colours do, so a full row is a comment only if a space follows it."""
    if not row or not row[0].startswith(COMMENT_MARKS):
        return False
    is_spaced = row[0].lstrip("#").startswith(" ") or (separator == " " and not row[0].lstrip("#%"))
    return is_spaced or not any(row[1:])


def trimmed(row: Row) -> Row:
    while row and not cleaned(row[-1]):
        row.pop()
    return row

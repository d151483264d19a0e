"""The contents of a file or of standard input."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from lloc_opt.problem.limits import MAX_FILE_BYTES, MAX_ROWS
from lloc_opt.runtime.errors import InputError

FilePath = str | os.PathLike[str]

STANDARD_INPUT = "-"
_BLOCK_BYTES = 2**20


def name_of(path: FilePath) -> str:
    """What messages call the file."""
    return "standard input" if path == STANDARD_INPUT else os.fspath(path)


@contextmanager
def located(name: str, unit: str = "line", lines: Any = ()) -> Iterator[None]:
    """Gives a refusal the name of the file, and the line of its row."""
    try:
        yield
    except InputError as error:
        where = name if error.row is None else f"{name}, {unit} {lines[error.row]}"
        raise InputError(f"{where}: {error.cause}") from None


def read_bytes(path: FilePath) -> bytes:
    if path == STANDARD_INPUT and sys.stdin is None:
        raise InputError("standard input is closed")
    try:
        with located(name_of(path)):
            if path == STANDARD_INPUT:
                return contents(sys.stdin.buffer, 0)
            with open(path, "rb") as file:
                if MAX_ROWS < (size := os.path.getsize(path)) <= MAX_FILE_BYTES:
                    _require_few_lines(file)
                return contents(file, size)
    except OSError as error:
        raise InputError(f"{name_of(path)}: cannot read it: {error.strerror or error}") from None


def contents(file: Any, stated_size: int, what: str = "the file") -> bytes:
    """All of a stream, within the limit. A pipe states no size, and a packed file may understate it."""
    blocks: list[bytes] = []
    size = 0
    while max(size, stated_size) <= MAX_FILE_BYTES:
        if not (block := file.read(max(stated_size - size, _BLOCK_BYTES))):
            return b"".join(blocks)
        blocks.append(block)
        size += len(block)
    raise InputError(f"{what} is larger than the limit of {MAX_FILE_BYTES:,} bytes")


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """Unless an encoding is given: UTF-8, or the Unicode encoding that a byte-order mark announces."""
    try:
        return data.decode(encoding or json.detect_encoding(data))
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        advice = "save it as UTF-8, or name its encoding, as in --encoding cp1252"
        if is_binary(data):
            advice = "save its table as CSV or, if it is a gzip or a MATLAB file, name it .gz or .mat"
        raise InputError(f"{name}, line {line}: this is not {encoding or 'UTF-8'} text; {advice}") from None


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:1000]


def _require_few_lines(file: Any) -> None:
    """Counting the lines of a large file is much quicker than loading it."""
    blocks = (np.frombuffer(block, np.uint8) for block in iter(lambda: file.read(_BLOCK_BYTES), b""))
    if sum(np.count_nonzero(block == ord("\n")) for block in blocks) > MAX_ROWS + 1:
        raise InputError(f"there are more rows than the limit of {MAX_ROWS:,}")
    file.seek(0)

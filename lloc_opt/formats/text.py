"""The contents of a file or of standard input."""

import json
import os
import sys
from contextlib import nullcontext
from io import BufferedIOBase
from typing import IO

from lloc_opt.problem.limits import MAX_FILE_BYTES
from lloc_opt.runtime.errors import InputError

FilePath = str | os.PathLike[str]

STANDARD_INPUT = "-"
_BLOCK_BYTES = 2**24


def name_of(path: FilePath) -> str:
    """What messages call the file."""
    return "standard input" if path == STANDARD_INPUT else os.fspath(path)


def read_bytes(path: FilePath) -> bytes:
    name = name_of(path)
    if path == STANDARD_INPUT and sys.stdin is None:
        raise InputError("standard input is closed")
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else open(path, "rb") as file:
            return contents(file, name, 0 if path == STANDARD_INPUT else os.path.getsize(path))
    except OSError as error:
        raise InputError(f"{name}: cannot read it: {error.strerror or error}") from None


def contents(file: IO[bytes] | BufferedIOBase, name: str, stated_size: int, what: str = "the file") -> bytes:
    """All of a stream, within the limit. A pipe states no size, and a packed file may understate it."""
    blocks: list[bytes] = []
    size = 0
    while max(size, stated_size) <= MAX_FILE_BYTES:
        if not (block := file.read(max(stated_size - size, _BLOCK_BYTES))):
            return b"".join(blocks)
        blocks.append(block)
        size += len(block)
    raise InputError(f"{name}: {what} is larger than the limit of {MAX_FILE_BYTES:,} bytes")


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """Unless an encoding is given: UTF-8, or the Unicode encoding that a byte-order mark announces."""
    try:
        return data.decode(encoding or json.detect_encoding(data))
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        advice = "save it as UTF-8, or name its encoding, as in --encoding cp1252"
        raise InputError(f"{name}, line {line}: this is not {encoding or 'UTF-8'} text; {advice}") from None

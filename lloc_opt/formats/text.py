"""The contents of a file or of standard input."""

import json
import os
import sys
from contextlib import nullcontext

from lloc_opt.problem.limits import MAX_FILE_BYTES
from lloc_opt.runtime.errors import InputError

FilePath = str | os.PathLike[str]

STANDARD_INPUT = "-"
_BLOCK_BYTES = 2**24


def name_of(path: FilePath) -> str:
    """What messages call the file."""
    return "standard input" if path == STANDARD_INPUT else os.fspath(path)


def read_text(path: FilePath) -> str:
    """The text of a file, or of standard input for "-"."""
    return decode(read_bytes(path), name_of(path))


def read_bytes(path: FilePath) -> bytes:
    too_large = InputError(f"{name_of(path)}: the file is larger than the limit of {MAX_FILE_BYTES:,} bytes")
    if path == STANDARD_INPUT and sys.stdin is None:
        raise InputError("standard input is closed")
    try:
        if path != STANDARD_INPUT and os.path.getsize(path) > MAX_FILE_BYTES:
            raise too_large
        blocks, size = [], 0
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else open(path, "rb") as file:
            while block := file.read(_BLOCK_BYTES):  # A pipe does not tell its size.
                blocks.append(block)
                if (size := size + len(block)) > MAX_FILE_BYTES:
                    raise too_large
    except OSError as error:
        raise InputError(f"{name_of(path)}: cannot read it: {error.strerror or error}") from None
    return b"".join(blocks)


def decode(data: bytes, name: str, encoding: str | None = None, advice: str = "save it as UTF-8") -> str:
    """Unless an encoding is given: UTF-8, or the Unicode encoding that a byte-order mark announces."""
    try:
        return data.decode(encoding or json.detect_encoding(data))
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{name}, line {line}: this is not {encoding or 'UTF-8'} text; {advice}") from None

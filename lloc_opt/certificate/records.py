"""A certificate is a text file with one JSON object, a record, on each line. Nothing in it is believed."""

import base64
import json
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.limits import MAX_LINE_BYTES, MAX_NUMBERS

FORMAT = "lloc-opt certificate"

# A change of meaning needs a new version, and the checker goes on reading the earlier ones.
VERSION = 2

# To which the answer and the bound agree where weights are rounded.
DIGITS = 9

Record = dict[str, Any]


class Rejected(Exception):
    """A step of the proof fails."""


def require(condition: Any, otherwise: str) -> None:
    if not condition:
        raise Rejected(otherwise)


class Records(Iterator[Record]):
    """`line` is the number of the line in hand, or 0 once all are read. `tell` hears what is being done."""

    def __init__(self, file: IO[bytes], tell: Callable[[str], None] = lambda _: None) -> None:
        self._file, self.tell = file, tell
        self.line = 0

    def __next__(self) -> Record:
        self.tell("checking steps")
        while text := self._file.readline(MAX_LINE_BYTES + 1):
            self.line += 1
            require(len(text) <= MAX_LINE_BYTES, f"the line is longer than {MAX_LINE_BYTES:,} bytes")
            if not text.isspace():
                try:
                    record = json.loads(text)
                except (ValueError, RecursionError):
                    record = None
                require(type(record) is dict, "this is no record of a certificate, or it is cut short")
                return record
        self.line = 0
        raise StopIteration


def integer(record: Record, name: str) -> int:
    require(type(record.get(name)) is int, f"'{name}' must be an integer")
    return record[name]


def lists(record: Record, name: str) -> list[Any]:
    require(type(record.get(name)) is list, f"'{name}' must be a list")
    return record[name]


def integers(values: Any, name: str, least: int | None = None, most: int | None = None) -> list[int]:
    require(type(values) is list and set(map(type, values)) <= {int}, f"'{name}' must be a list of integers")
    if values:
        too_low = least is not None and min(values) < least
        require(not too_low and (most is None or max(values) <= most), f"'{name}' is out of range")
    return values


def numbers(record: Record, name: str, least: int | None = None, most: int | None = None) -> np.ndarray:
    """A list of integers, plain or packed, in an array that holds them exactly. A missing list is empty."""
    values = record.get(name, [])
    if type(values) is not str:
        return exact(values, max(map(abs, integers(values, name, least, most)), default=0))
    array = _unpacked(values, name)
    extremes = [int(array.min()), int(array.max())] if len(array) else []
    require(all(abs(extreme) < 2**62 for extreme in extremes), f"'{name}' is too large")
    integers(extremes, name, least, most)
    return array


def indices(record: Record, name: str, size: int, width: int = 1) -> Ints:
    """Numbers from 0 to `size - 1`, in rows of this width."""
    array = numbers(record, name, 0, size - 1)
    require(len(array) % width == 0, f"'{name}' must have {width} numbers for each entry")
    return array if width == 1 else array.reshape(-1, width)


def lengths(record: Record, name: str, total: int, least: int = 1) -> Ints:
    """Those of the pieces into which a list of `total` entries is cut."""
    array = numbers(record, name, least, total)
    require(array.sum() == total, f"the {name} do not add up to the entries")
    return array


def _unpacked(text: str, name: str) -> Ints:
    """The digit is the bytes of a number."""
    try:
        width, stream = {"1": 1, "2": 2, "4": 4, "8": 8}[text[:1]], zlib.decompressobj()
        data = stream.decompress(base64.b64decode(text[1:], validate=True), width * MAX_NUMBERS + 1)
        array = np.frombuffer(data, f"<i{width}").astype(np.int64)
    except (KeyError, ValueError, zlib.error):
        raise Rejected(f"'{name}' must be a list of integers") from None
    require(stream.eof, f"'{name}' is cut short or too large")
    return array


def exact(values: Any, magnitude: int) -> np.ndarray:
    """An array in which no result up to `magnitude` overflows: Python's integers where 64 bits might."""
    return np.array(values, np.int64 if magnitude < 2**62 else object)

"""A certificate is a text file with one JSON object, a record, on each line. Nothing in it is believed."""

import json
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from lloc_opt.problem.arrays import Ints

FORMAT = "lloc-opt certificate"

# A change of meaning needs a new version, and the checker goes on reading the earlier ones.
VERSION = 2

# To which the answer and the bound agree in version 2.
DIGITS = 9

MAX_LINE_BYTES = 2**26

Record = dict[str, Any]


class Rejected(Exception):
    """A step of the proof fails."""


def require(condition: Any, otherwise: str) -> None:
    if not condition:
        raise Rejected(otherwise)


class Records(Iterator[Record]):
    """`line` is the number of the line in hand, or 0 once all are read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.line = 0

    def __next__(self) -> Record:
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


def indices(values: Any, name: str, size: int, width: int = 1) -> Ints:
    """Numbers from 0 to `size - 1`, in rows of this width."""
    array = np.array(integers(values, name, 0, size - 1), np.int64)
    require(len(array) % width == 0, f"'{name}' must have {width} numbers for each entry")
    return array if width == 1 else array.reshape(-1, width)


def exact(values: Any, magnitude: int) -> np.ndarray:
    """An array in which no result up to `magnitude` overflows: Python's integers where 64 bits might."""
    return np.array(values, np.int64 if magnitude < 2**62 else object)

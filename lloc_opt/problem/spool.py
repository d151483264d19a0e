"""The lines of a certificate, set aside as a search makes them so that memory need not hold them."""

import base64
import json
import tempfile
import threading
import weakref
import zlib
from typing import Any, NamedTuple

import numpy as np

from lloc_opt.problem.limits import MAX_CERTIFICATE_BYTES, MAX_LINE_BYTES, MAX_NUMBERS

_BYTES_IN_MEMORY = 2**25
_MOST_PLAIN_NUMBERS = 64


class TooLarge(Exception):
    """The checker would refuse the file."""

    def __str__(self) -> str:
        return "the proof is too large"


def _packed(array: np.ndarray) -> Any:
    """A short list stays readable."""
    array = array.ravel()
    if len(array) > MAX_NUMBERS:
        raise TooLarge
    if len(array) <= _MOST_PLAIN_NUMBERS or array.dtype == object:
        return array.tolist()
    largest = max(int(array.max()), -int(array.min()))
    for width in (1, 2, 4, 8):
        if largest < min(2 ** (8 * width - 1), 2**62):
            return f"{width}" + base64.b64encode(zlib.compress(array.astype(f"<i{width}").data, 1)).decode()
    return array.tolist()


_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=_packed).encode


def line_of(record: dict[str, Any]) -> bytes:
    """Arrays become flat lists."""
    line = f"{_encode(record)}\n".encode()
    if len(line) > MAX_LINE_BYTES:
        raise TooLarge
    return line


class Place(NamedTuple):
    start: int
    size: int


class Spool:
    """Any thread may write. A failure does not end the search: it is raised when the lines are read."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        self._lock, self._size = threading.Lock(), 0
        self._failure: Exception | None = None
        weakref.finalize(self, self._file.close)

    def write(self, *records: dict[str, Any]) -> Place:
        try:
            lines = b"" if self._failure else b"".join(map(line_of, records))
            with self._lock:
                if self._size + len(lines) > MAX_CERTIFICATE_BYTES:
                    raise TooLarge
                self._file.seek(self._size)
                self._size += self._file.write(lines)
                return Place(self._size - len(lines), len(lines))
        except (OSError, TooLarge) as failure:
            self._failure = failure
            return Place(0, 0)

    def read(self, place: Place) -> bytes:
        if self._failure:
            raise self._failure
        with self._lock:
            self._file.seek(place.start)
            return self._file.read(place.size)

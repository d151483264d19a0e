"""Arrays as a kernel sees them when it runs as plain Python: the same memory, read as Python's numbers."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np


def viewed(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _records(value) if value.dtype.names else value.data
    if isinstance(value, tuple):
        return _mapped(viewed, value)
    return value.item() if isinstance(value, np.generic) else value


def unviewed(value: Any) -> Any:
    if isinstance(value, tuple):
        return _mapped(unviewed, value)
    return np.asarray(value) if isinstance(value, memoryview) else value


def arrays_in(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, tuple):
        for member in value:
            yield from arrays_in(member)


def part(array: Any, index: Any) -> Any:
    """An entry, or a view of several."""
    try:
        return array[index]
    except (NotImplementedError, TypeError):
        return viewed(np.asarray(array)[index])


def attribute(owner: Any, name: str) -> Any:
    """As numpy has it. A function among them returns views."""
    found = getattr(np.asarray(owner) if isinstance(owner, memoryview) else owner, name)
    return (lambda *arguments: viewed(found(*arguments))) if callable(found) else found


def _mapped(function: Callable[[Any], Any], members: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple.__new__(type(members), map(function, members))


def _records(array: np.ndarray) -> list[Any]:
    kind, columns = _record_type(array.dtype), [array[name] for name in array.dtype.names or ()]
    fields = [column.data if column.ndim == 1 else [row.data for row in column] for column in columns]
    return [kind(fields, index) for index in range(len(array))]


class _Record:
    __slots__ = "_fields", "_index"

    def __init__(self, fields: list[Any], index: int) -> None:
        self._fields, self._index = fields, index


@cache
def _record_type(dtype: np.dtype) -> type[_Record]:
    def field(number: int) -> property:
        def write(record: _Record, value: Any) -> None:
            record._fields[number][record._index] = value

        return property(lambda record: record._fields[number][record._index], write)

    properties = {name: field(number) for number, name in enumerate(dtype.names or ())}
    return type("Record", (_Record,), properties | {"__slots__": ()})

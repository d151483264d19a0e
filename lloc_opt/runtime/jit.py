"""Compile hot loops with numba."""

import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import is_jitted

from lloc_opt.runtime import clock

Function = TypeVar("Function", bound=Callable[..., object])


class _ClockStopper(event.Listener):
    def on_start(self, _: event.Event) -> None:
        clock.pause()

    def on_end(self, _: event.Event) -> None:
        clock.resume()


event.register("numba:compile", _ClockStopper())


def kernel(function: Function) -> Function:
    """Compile on first use, without the GIL, and cache the machine code where a folder is writable.

    To call a kernel of another file, import it by name.
    """
    function.__qualname__ += _imported_kernels_digest(function)
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    except RuntimeError:
        return cast(Function, numba.njit(nogil=True, error_model="numpy")(function))


def _imported_kernels_digest(function: Any) -> str:
    """numba keys its cache on a kernel's name and its own file, so the name has to carry the other files."""
    digest = 0
    for value in function.__globals__.values():
        if callable(value) and is_jitted(value) and value.__module__ != function.__module__:
            imported = cast(Any, value).py_func
            source = Path(inspect.getfile(imported)).read_bytes()
            digest = zlib.crc32(source + imported.__qualname__.encode(), digest)
    return f"_{digest:08x}" if digest else ""

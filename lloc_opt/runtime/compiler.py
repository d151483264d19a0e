"""Compile kernels with numba, off the clock and at most once among all processes."""

import gc
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lloc_opt.runtime import clock
from lloc_opt.runtime.file_lock import turn

with clock.paused():
    import numba
    from numba.core import types
    from numba.core.registry import CPUDispatcher
    from numba.extending import intrinsic

    from lloc_opt.runtime.kernel_cache import KernelCache

_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": True}


def entry_point(function: Callable[..., object], watcher: Callable[[str | None], None]) -> Any:
    """What Python calls. It runs without the GIL, and its code is cached where a folder is writable."""
    # A save that is cut short can revive outdated code of the same name.
    function.__qualname__ += f"_{zlib.crc32(numba.__version__.encode()):08x}"
    return _EntryPoint(function, KernelCache(function, watcher))


def subroutine(function: Callable[..., object], **options: Any) -> Any:
    """What other kernels call. It is far quicker to compile without a way in from Python."""
    return _Subroutine(function, targetoptions=_OPTIONS | {"no_cpython_wrapper": True} | options)


def instruction(generator: Callable[..., object]) -> Any:
    return intrinsic(generator)


class _EntryPoint(CPUDispatcher):
    def __init__(self, function: Callable[..., object], cache: KernelCache) -> None:
        super().__init__(function, targetoptions=dict(_OPTIONS))
        self._cache = cache

    def compile(self, sig: Any) -> Any:
        folder, function = self._cache.cache_path, self.py_func
        lock = Path(folder, f"{function.__module__}.{function.__name__}.lock") if folder else None
        with turn(lock), _without_collecting():
            return super().compile(sig)


class _Subroutine(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """numba would compile once more for each constant that is passed."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The garbage collector would take a tenth of the time of compiling."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()

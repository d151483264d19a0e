"""Compile hot loops with numba, off the clock and at most once among all processes."""

import gc
import inspect
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from lloc_opt.runtime import clock

with clock.paused():
    import numba
    from numba.core import types
    from numba.core.registry import CPUDispatcher

    from lloc_opt.runtime.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., object])

CAN_TAKE_TURNS = sys.platform != "win32"

_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": True}
_LONGEST_WAIT_SECONDS = 60
_POLL_SECONDS = 0.01


def kernel(function: Function, **options: bool) -> Function:
    """Compile on first use, without the GIL, and cache the machine code where a folder is writable.

    To call a kernel of another file, import it by name.
    """
    if getattr(numba.config, "DISABLE_JIT", False):
        return function
    function.__qualname__ += f"_{_digest_of_sources(function):08x}"
    return cast(Function, Kernel(function, _OPTIONS | options))


def lean_kernel(function: Function) -> Function:
    """A kernel that neither makes nor returns an array, and so need not count references to any.

    Counting them for each array of a named tuple can take longer than the kernel's own work.
    """
    return kernel(function, _nrt=False)


def inlined(function: Function) -> Function:
    """A part of one kernel of the same file. A kernel of its own would be compiled again in its caller."""
    return cast(Function, numba.njit(inline="always")(function))


class Kernel(CPUDispatcher):
    """Python calls this. Other kernels call `inner`, which is far quicker to compile without a way in."""

    def __init__(self, function: Callable[..., object], options: dict[str, Any] = _OPTIONS) -> None:
        self.inner = _Inner(function, targetoptions=options | {"no_cpython_wrapper": True})
        super().__init__(function, targetoptions=dict(_OPTIONS))
        self._cache = KernelCache(function)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self.inner)

    def compile(self, sig: Any) -> Any:
        folder, function = self._cache.cache_path, self.py_func
        lock = Path(folder, f"{function.__module__}.{function.__name__}.lock") if folder else None
        with _turn(lock), _without_collecting():
            return super().compile(sig)


class _Inner(CPUDispatcher):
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


@contextmanager
def _turn(lock: Path | None) -> Iterator[None]:
    """Stop the clock, and wait for any process that is compiling the same kernel into the cache."""
    with clock.paused(), ExitStack() as stack:
        if lock and CAN_TAKE_TURNS:
            with suppress(OSError):
                _acquire(stack.enter_context(lock.open("a")), stack)
        yield


def _acquire(file: Any, stack: ExitStack) -> None:
    import fcntl

    for _ in range(round(_LONGEST_WAIT_SECONDS / _POLL_SECONDS)):
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            stack.callback(fcntl.flock, file, fcntl.LOCK_UN)  # A fork may keep the file open.
            return
        time.sleep(_POLL_SECONDS)


def _digest_of_sources(function: Any) -> int:
    """The name of a kernel is the name of its cached code, so it has to change with all that went into that.

    numba does not notice a change in another file, and a save that is cut short can revive outdated code.
    """
    digest = zlib.crc32(Path(inspect.getfile(function)).read_bytes() + numba.__version__.encode())
    for value in function.__globals__.values():
        if isinstance(value, Kernel) and value.__module__ != function.__module__:
            digest = zlib.crc32(value.py_func.__qualname__.encode(), digest)
    return digest

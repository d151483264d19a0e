"""Kernels: hot loops that start as plain Python, and change to machine code once that pays.

A small job is over before numba could even be imported. A kernel is therefore interpreted until that has
taken a fair part of what getting its machine code will. Both give the same results, and neither the
interpreting nor the compiling counts against a time limit.
"""

import hashlib
import linecache
import math
import os
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, update_wrapper
from pathlib import Path
from types import FunctionType
from typing import Any, Literal, TypeVar, cast

from lloc_opt.runtime import clock
from lloc_opt.runtime.interpreter import GivenUp, interpret, translated
from lloc_opt.runtime.views import arrays_in

Function = TypeVar("Function", bound=Callable[..., object])
Watcher = Callable[[str | None], None]

# What importing numba and loading cached code take.
_SECONDS_TO_LOAD = 0.5
# For each byte of a kernel's bytecode. It is a third of what compiling takes, as most jobs that get so far
# go much further.
_SECONDS_BEFORE_COMPILING = 1.2e-4
# Each interpreted call copies its arguments. Larger ones belong to a job that is not small.
_MOST_BYTES = 2**22

_mode = os.environ.get("LLOC_KERNELS", "auto")
_watchers: list[Watcher] = []
_seconds_interpreted = 0.0
_turn = threading.Lock()

if sys.platform != "win32":  # The thread that had the turn is not in the child.
    os.register_at_fork(after_in_child=lambda: globals().update(_turn=threading.Lock()))


def kernel(function: Function) -> Function:
    """To call a kernel of another file, import it by name. Arguments go by position."""
    return cast(Function, Kernel(function))


def lean_kernel(function: Function) -> Function:
    """A kernel that neither makes nor returns an array, and so need not count references to any.

    Counting them for each array of a named tuple can take longer than the kernel's own work.
    """
    return cast(Function, Kernel(function, _nrt=False))


def inlined(function: Function) -> Function:
    """A part of one kernel of the same file. A kernel of its own would be compiled again in its caller."""
    return cast(Function, Kernel(function, inline="always"))


@contextmanager
def running_as(mode: Literal["auto", "compiled", "python"]) -> Iterator[None]:
    """Run all kernels in this way, in this process and in those that it starts."""
    global _mode
    before = _mode
    _mode = os.environ["LLOC_KERNELS"] = mode
    try:
        yield
    finally:
        _mode = os.environ["LLOC_KERNELS"] = before


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """It is called before a kernel is compiled and after, with the reason if code cannot be kept."""
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.remove(watcher)


class Instruction:
    """For use inside kernels. `generator` is as for numba's `intrinsic`, and `python` does the same."""

    def __init__(self, generator: Callable[..., object], python: Callable[..., object] | None = None) -> None:
        self._generator, self.python = generator, python

    @cached_property
    def subroutine(self) -> Any:
        return _compiler().instruction(self._generator)


class Kernel:
    def __init__(self, function: Any, **options: Any) -> None:
        update_wrapper(self, function)
        self.function, self._options = function, options
        # Read now, as an upgrade may change the file while this process runs.
        linecache.checkcache(function.__code__.co_filename)
        self._lines = linecache.getlines(function.__code__.co_filename, function.__globals__)
        self._seconds_interpreted, self.is_compiled = 0.0, False

    def __call__(self, *arguments: Any) -> Any:
        if _mode == "python":
            with clock.paused(), _turn:
                if self.python:
                    return interpret(self.python, arguments, math.inf)
        elif not self.is_compiled and _mode != "compiled":
            with suppress(GivenUp), clock.paused(), _turn:
                return self._interpret_while_it_pays(arguments)
            self.is_compiled = True
        return self.entry_point(*arguments)

    def _interpret_while_it_pays(self, arguments: tuple[Any, ...]) -> Any:
        global _seconds_interpreted
        seconds = 0.0 if "lloc_opt.runtime.compiler" in sys.modules else _SECONDS_TO_LOAD
        if self.is_cached:
            seconds -= _seconds_interpreted
        else:
            size = sum(len(part.function.__code__.co_code) for part in self.reached)
            seconds += _SECONDS_BEFORE_COMPILING * size - self._seconds_interpreted
        is_small = sum(array.nbytes for array in arrays_in(arguments)) <= _MOST_BYTES
        if not (seconds > 0 and is_small and self.python):
            raise GivenUp
        start = time.thread_time()
        try:
            return interpret(self.python, arguments, seconds)
        finally:
            spent = time.thread_time() - start
            self._seconds_interpreted += spent
            _seconds_interpreted += spent

    @cached_property
    def python(self) -> Callable[..., Any] | None:
        """None if it uses an instruction that only machine code has."""
        twins = {name: callee.python for name, callee in self.callees.items()}
        with suppress(GivenUp):
            if all(twins.values()):
                return translated(self.function, self._lines, self._globals | twins)
        return None

    @cached_property
    def entry_point(self) -> Any:
        return _compiler().entry_point(self._for_numba(), _tell_watchers)

    @cached_property
    def subroutine(self) -> Any:
        return _compiler().subroutine(self._for_numba(), **self._options)

    @cached_property
    def callees(self) -> dict[str, "Kernel | Instruction"]:
        return {
            name: value for name, value in self._globals.items() if isinstance(value, Kernel | Instruction)
        }

    @cached_property
    def reached(self) -> set["Kernel"]:
        """This kernel and all that go into its machine code."""
        return {self}.union(
            *(callee.reached for callee in self.callees.values() if isinstance(callee, Kernel))
        )

    @property
    def _globals(self) -> dict[str, Any]:
        names = self.function.__globals__
        return {name: names[name] for name in self.function.__code__.co_names if name in names}

    @cached_property
    def _name(self) -> str:
        """That of its cached code. numba does not notice a change in another file, so the name has to."""
        sources = {"".join(part._lines) for part in self.reached}
        used = (pair for part in self.reached for pair in part._globals.items())
        constants = {f"{name}={value}" for name, value in used if isinstance(value, int | float)}
        digest = zlib.crc32("".join(sorted(sources | constants)).encode())
        return f"{self.function.__qualname__}_{digest:08x}"

    @cached_property
    def is_cached(self) -> bool:
        """A look in numba's usual folders, without importing it. A wrong answer only costs time."""
        source = Path(self.function.__code__.co_filename)
        pattern = f"{source.stem}.{self._name}_*.nbi"
        own, chosen = source.parent / "__pycache__", os.environ.get("NUMBA_CACHE_DIR")
        if not chosen and any(own.glob(pattern)):
            return True
        users = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "numba")
        digest = hashlib.sha1(os.fsencode(source.parent), usedforsecurity=False).hexdigest()
        return any(Path(chosen or users, f"{source.parent.name}_{digest}").glob(pattern))

    def _for_numba(self) -> FunctionType:
        function = self.function
        names = function.__globals__ | {name: callee.subroutine for name, callee in self.callees.items()}
        twin = FunctionType(function.__code__, names, function.__name__, closure=function.__closure__)
        twin.__qualname__ = self._name
        return twin


def _compiler() -> Any:
    with clock.paused():
        from lloc_opt.runtime import compiler
    return compiler


def _tell_watchers(failure: str | None) -> None:
    for watcher in _watchers:
        watcher(failure)

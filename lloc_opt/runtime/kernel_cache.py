"""Where machine code is kept. numba's own cache ignores a read-only folder, and fails on a damaged file."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

from numba.core import caching

# Why the machine code of some kernel could not be kept for later runs, if it could not.
failure: str | None = None


def _reader_of(locator: Any) -> Any:
    """The kind of cache that looks in this locator's folder, whether or not it could write there."""
    lenient = type(locator.__name__, (locator,), {"ensure_cache_path": lambda _: None})
    kind = type("Reading", (caching.CompileResultCacheImpl,), {"_locator_classes": [lenient]})
    return type("Reader", (caching.FunctionCache,), {"_impl_class": kind})


_READERS = list(map(_reader_of, (caching.UserProvidedCacheLocator, caching.InTreeCacheLocator)))


class KernelCache(caching.NullCache):
    """It writes to the first folder that is writable, and also reads one that numba would have preferred."""

    def __init__(self, function: Callable[..., object], watcher: Callable[[str | None], None]) -> None:
        self._function, self._watcher = function, watcher

    @cached_property
    def _writable(self) -> Any:
        with suppress(RuntimeError):
            return caching.FunctionCache(self._function)
        return None

    @property
    def cache_path(self) -> str | None:
        return self._writable and self._writable.cache_path

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if (found := self._load(sig, target_context)) is None:
            self._watcher(failure)
        return found

    def _load(self, sig: Any, target_context: Any) -> Any:
        global failure
        for reader in _READERS:
            with suppress(Exception):  # There is no such folder, or its file is damaged.
                if (cache := reader(self._function)).cache_path == self.cache_path:
                    break
                if found := cache.load_overload(sig, target_context):
                    return found
        if self._writable is None:
            failure = "no cache folder is writable"
            return None
        try:
            return self._writable.load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file raises nearly anything.
            with suppress(OSError):
                self._writable.flush()
            return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        global failure
        try:
            if self._writable:
                self._writable.save_overload(sig, cres)
        except Exception as error:
            failure = f"{self.cache_path}: {getattr(error, 'strerror', error)}"
        self._watcher(failure)

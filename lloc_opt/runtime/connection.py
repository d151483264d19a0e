"""Talk to a Dask scheduler that may be absent, silent, or of another installation."""

import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from lloc_opt.runtime import clock
from lloc_opt.runtime.errors import InputError

_SECONDS_TO_CONNECT, _LEAST_SECONDS_TO_CONNECT = 5, 0.4
_SECONDS_TO_CLOSE = 0.1

# A worker may be busy importing or compiling.
_SECONDS_TO_COMPARE = 30


def connect(address: str, seconds: float) -> Any:
    """A client, which the caller must `disconnect`. It waits for little more than these seconds."""
    try:
        with clock.paused():
            from distributed import Client
    except ImportError:
        raise InputError("a Dask address needs Dask: pip install 'lloc-opt[dask]'") from None
    if not isinstance(address, str) or not address:
        raise InputError(f"dask must be the address of a scheduler, as tcp://HOST:8786, not {address!r}")
    wait = max(min(_SECONDS_TO_CONNECT, seconds), _LEAST_SECONDS_TO_CONNECT)
    try:
        client = Call(partial(Client, address, timeout=wait, set_as_default=False)).result(wait)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with suppress(TimeoutError):  # Each task compares the installations too.
        if fault := Call(partial(_mismatch, client)).result(min(seconds / 4, _SECONDS_TO_COMPARE)):
            disconnect(client)
            raise InputError(f"{fault}; install this version of lloc-opt on the scheduler and on all workers")
    return client


def disconnect(client: Any) -> None:
    with suppress(Exception):
        Call(client.close).result(_SECONDS_TO_CLOSE)


class Call:
    """A call in a thread that is left behind if it hangs, as Dask's do while the scheduler is silent."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self.done = threading.Event()
        self._value: Any = None
        self._error: Exception | None = None
        threading.Thread(target=self._make, args=(function,), daemon=True).start()

    def _make(self, function: Callable[[], Any]) -> None:
        try:
            self._value = function()
        except Exception as error:
            self._error = error
        self.done.set()

    def result(self, seconds: float) -> Any:
        if not self.done.wait(seconds):
            raise TimeoutError(f"no answer within {seconds:.2g} s")
        if self._error:
            raise self._error
        return self._value


@cache
def installation() -> int:
    """A digest of the package's source. The version number does not tell two checkouts apart."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"), key=lambda file: file.parts)
    return zlib.crc32("".join(file.read_text("utf-8") for file in files).encode())


def _mismatch(client: Any) -> str | None:
    found = {}
    try:
        found["scheduler"] = client.run_on_scheduler(installation)
    except Exception as error:
        found["scheduler"] = error
    found |= {f"worker at {at}": one for at, one in client.run(installation, on_error="return").items()}
    for who, theirs in found.items():
        if isinstance(theirs, ImportError) and "'lloc_opt'" in str(theirs):
            return f"the Dask {who} lacks lloc-opt"
        if isinstance(theirs, ImportError | AttributeError | int) and theirs != installation():
            return f"the Dask {who} has another version of lloc-opt"
    return None

"""Hand an answer over, so that a file that cannot be written costs neither the answer nor the other files."""

import sys
from collections.abc import Callable
from typing import Any, Self, TypeVar

from lloc_opt.cli.main import EXIT_INTERRUPTED, describe_failure
from lloc_opt.runtime.errors import InputError, OutputError

Answer = TypeVar("Answer")


class Delivery:
    """Keeps the failures of its steps until the block ends. With none, `interrupted` sets the exit status."""

    def __init__(self) -> None:
        self.interrupted = self._has_lost_reader = False
        self._failures: list[str] = []

    def answer(self, call: Callable[..., Answer], *arguments: Any, **options: Any) -> Answer:
        """The result of a call that may be asked for a certificate."""
        try:
            result = call(*arguments, **options)
        except OutputError as error:
            if error.result is None:
                raise
            self._failures.append(str(error))
            result = error.result
        self.interrupted |= getattr(result, "stopped_by", None) == "interrupt"
        return result

    def attempt(self, step: Callable[..., object], *arguments: Any) -> bool:
        """Print or write something, and tell whether that worked. Ctrl-C gives up this step only."""
        try:
            step(*arguments)
        except BrokenPipeError:
            self._has_lost_reader = True
        except (InputError, OSError) as error:
            self._failures.append(describe_failure(error))
        except KeyboardInterrupt:
            self.interrupted = True
        else:
            return True
        return False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None and self._failures:
            raise OutputError("; ".join(self._failures))
        if kind is None and self.interrupted:
            sys.exit(EXIT_INTERRUPTED)
        if kind is None and self._has_lost_reader:
            raise BrokenPipeError

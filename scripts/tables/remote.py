"""Call functions in a process of their own, which may run the Python of another environment."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def remote(python: str | Path = sys.executable) -> Iterator[Callable[..., Any]]:
    """Gives `call(function, *arguments)`. That Python must be able to import the function's module."""
    command, scripts = [python, "-m", __spec__.name], Path(__file__).parents[1]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=scripts) as process:

        def call(function: Callable[..., Any], *arguments: Any) -> Any:
            pickle.dump((function, arguments), process.stdin)
            process.stdin.flush()
            if not process.stdout.peek():
                raise ChildProcessError(f"{function.__name__} failed in {python}")
            return pickle.load(process.stdout)

        yield call


if __name__ == "__main__":
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    while sys.stdin.buffer.peek():
        function, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(function(*arguments), replies)
        replies.flush()

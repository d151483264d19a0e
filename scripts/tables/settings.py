"""The options of a run, as the tables see them, and the forms of their cells."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatch
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple, TypeVar

import click

Rows = Iterator[Sequence[object]]
Value = TypeVar("Value")


class Missing(click.UsageError):
    """A row needs an option that was not given."""


class Settings(NamedTuple):
    data: Path | None = None
    against: Path | None = None
    cblearn: Path | None = None
    salmon: Path | None = None
    match: Sequence[str] = ()
    seeds: Sequence[int] = ()
    time_limit: float | None = None
    experiments: int | None = None
    drop: int | None = None
    cpu: bool = False
    figure: Path | None = None
    begun: list[str] | None = None  # Rows are added as they begin, and are not chosen again.

    def path(self, option: str) -> Path:
        if getattr(self, option) is None:
            raise Missing(f"this needs --{option}")
        # Not resolved, as the Python of an environment is a link to one outside it.
        return getattr(self, option).absolute()

    def seeds_or(self, count: int) -> Sequence[int]:
        return self.seeds or range(301, 301 + count)

    def chosen(self, rows: Mapping[str, Value]) -> Iterator[tuple[str, Value]]:
        for name, row in rows.items():
            is_chosen = any(fnmatch(name, pattern) for pattern in self.match or ["*"])
            if is_chosen and name not in (self.begun or ()):
                if self.begun is not None:
                    self.begun.append(name)
                yield name, row


def require(condition: object, fault: str) -> None:
    if not condition:
        raise click.ClickException(fault)


def figure(value: float) -> str:
    """Two digits, or all those before the point."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


def duration(runs: Iterable[Any]) -> str:
    """The geometric mean of the `seconds` of these runs."""
    mean = geometric_mean(run.seconds for run in runs)
    return f"{figure(mean)} s" if mean >= 0.1 else f"{figure(1000 * mean)} ms"

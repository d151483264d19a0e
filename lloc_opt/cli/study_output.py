"""What `lloc study` prints and writes."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lloc_opt.cli.main import EXIT_INTERRUPTED
from lloc_opt.cli.printing import aligned, say, say_notes
from lloc_opt.cli.progress import live_status
from lloc_opt.formats.output import require_writable, whole_file, write_table
from lloc_opt.problem.result import describe_stop
from lloc_opt.runtime.errors import InputError
from lloc_opt.studies.grid_result import GridResult
from lloc_opt.studies.study import Row, Study

StudyResult = Study | GridResult

_TOO_LONG_TO_PRINT = "placements"


@contextmanager
def live_count() -> Iterator[Callable[[int, int], object]]:
    with live_status() as show:
        yield lambda done, total: show(f"{done:,} of {total:,} done")


def prepare(folder: Path, name: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot make this folder: {error.strerror}") from None
    require_writable(folder / f"{name}.png")


def deliver(result: StudyResult, name: str, folder: Path | None, as_json: bool) -> None:
    if as_json:
        say(json.dumps(result.to_json()))
    elif isinstance(result, Study):
        shown = [(title, rows) for title, rows in result.tables.items() if title != _TOO_LONG_TO_PRINT]
        say("\n\n".join("\n".join([title, *_lines(rows)]) for title, rows in shown))
        if result.stopped_by:
            say_notes([f"Stopped early ({describe_stop(result.stopped_by)}): this is the part that ran."])
    else:
        side = range(result.side)
        picture = [" ".join("#" if [x, y] in result.points else "." for x in side) for y in reversed(side)]
        say("\n".join([str(result), "", *picture]))
    if folder:
        _write(result, name, folder)
    if result.stopped_by == "interrupt":
        sys.exit(EXIT_INTERRUPTED)


def _lines(rows: list[Row]) -> list[str]:
    cells = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    sides = "".join("<" if isinstance(value, str) else ">" for value in rows[0].values())
    return [line.rstrip() for line in aligned(cells, sides)]


def _cell(value: Any) -> str:
    return f"{value:#.3g}" if isinstance(value, float) else str(value)


def _write(result: StudyResult, name: str, folder: Path) -> None:
    if isinstance(result, Study):
        for title, rows in result.tables.items():
            write_table(folder / f"{name}-{title}.csv", list(rows[0]), (list(row.values()) for row in rows))
    else:
        write_table(folder / f"{name}-points.csv", ["x", "y"], result.points)
    from lloc_opt.studies.figures import draw

    with whole_file(folder / f"{name}.png", binary=True) as file:
        draw(result).savefig(file, format="png", dpi=90)

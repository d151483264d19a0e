"""What `lloc study` prints and writes."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lloc_opt.cli.delivery import Delivery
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
    with Delivery() as delivery:
        delivery.interrupted = result.stopped_by == "interrupt"
        delivery.attempt(_show, result, as_json)
        if folder:
            for title, (header, rows) in _tables(result).items():
                delivery.attempt(write_table, folder / f"{name}-{title}.csv", header, rows)
            delivery.attempt(_write_figure, result, folder / f"{name}.png")


def _show(result: StudyResult, as_json: bool) -> None:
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


def _lines(rows: list[Row]) -> list[str]:
    cells = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    sides = "".join("<" if isinstance(value, str) else ">" for value in rows[0].values())
    return [line.rstrip() for line in aligned(cells, sides)]


def _cell(value: Any) -> str:
    return f"{value:#.3g}" if isinstance(value, float) else str(value)


def _tables(result: StudyResult) -> dict[str, tuple[list[str], list[Any]]]:
    if not isinstance(result, Study):
        return {"points": (["x", "y"], result.points)}
    return {
        title: (list(rows[0]), [[*row.values()] for row in rows]) for title, rows in result.tables.items()
    }


def _write_figure(result: StudyResult, path: Path) -> None:
    from lloc_opt.studies.figures import draw

    with whole_file(path, binary=True) as file:
        draw(result).savefig(file, format="png", dpi=90)

"""Write files whole or not at all, and tables in which text stays text."""

import csv
import os
import shutil
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from lloc_opt.formats.cells import guarded
from lloc_opt.formats.text import STANDARD_INPUT, FilePath
from lloc_opt.runtime.errors import InputError, OutputError


def require_writable(path: FilePath | None, *keep: FilePath | None) -> None:
    """Refuse, before any work, a path that cannot be written or that is one of the files to `keep`.

    Pass the input file and the command's other outputs as `keep`. None stands for a file not asked for.
    """
    if path is None:
        return
    if path == STANDARD_INPUT:
        raise InputError("an output needs a file name, not '-'")
    for other in keep:
        if other is not None and other != STANDARD_INPUT and _same_file(path, other):
            raise InputError(f"{os.fspath(path)}: this would overwrite a file that the same run uses")
    with _as_output_error(path):
        if not _is_stream(path):
            with _draft_beside(path):
                pass


@contextmanager
def whole_file(path: FilePath, binary: bool = False) -> Iterator[IO[Any]]:
    """A file that takes the place of `path` only if the block succeeds. Text is UTF-8."""
    mode: dict[str, Any] = {"mode": "wb"} if binary else {"mode": "w", "encoding": "utf-8", "newline": ""}
    with _as_output_error(path):
        if _is_stream(path):
            with open(path, **mode) as file:
                yield file
            return
        target = os.path.realpath(path)
        with _draft_beside(path) as draft:
            with open(draft, **mode) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if os.path.exists(target):
                shutil.copymode(target, draft)
            os.replace(draft, target)


def write_table(target: FilePath | IO[str], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write CSV to a path or an open file. Text that a spreadsheet would run gets a leading apostrophe."""
    if isinstance(target, str | os.PathLike):
        with whole_file(target) as file:
            return write_table(file, header, rows)
    writer = csv.writer(target, lineterminator="\n")
    writer.writerows(map(_safe_cell, row) for row in chain([header], rows))
    return None


def _safe_cell(cell: Any) -> Any:
    # The writer quotes only its own line end, so a bare carriage return would start a new row.
    return guarded(cell).replace("\r", "\n") if isinstance(cell, str) else cell


@contextmanager
def _draft_beside(path: FilePath) -> Iterator[Path]:
    """A new empty file beside the target, from which a rename is atomic."""
    target = os.path.realpath(path)
    if os.path.isdir(target) or os.fspath(path).endswith(os.sep):
        raise OSError("it is a folder")
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise OSError("it is read-only")
    draft = Path(target).with_name(f".lloc-{os.urandom(8).hex()}")
    draft.touch(exist_ok=False)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: FilePath) -> bool:
    """Whether this is a device or a pipe, which must be written to and never replaced."""
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        return False
    return stat.S_ISCHR(mode) or stat.S_ISFIFO(mode)


def _same_file(path: FilePath, other: FilePath) -> bool:
    if os.path.exists(path) and os.path.exists(other):
        return os.path.isfile(path) and os.path.samefile(path, other)
    return os.path.realpath(path) == os.path.realpath(other)


@contextmanager
def _as_output_error(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"{os.fspath(path)}: cannot write it: {error.strerror or error}") from None

"""From the bytes of a file to its grids. The contents, not the file's name, tell its kind."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from lloc_opt.formats.cells import as_text, listing
from lloc_opt.formats.grids import Grid, Row, text_grids
from lloc_opt.formats.records import json_tables
from lloc_opt.formats.text import contents
from lloc_opt.problem.limits import MAX_FILE_BYTES, require_at_most
from lloc_opt.runtime.errors import InputError

_ZIP, _GZIP, _OLD_WORKBOOK = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
_BLOCK_ROWS = 512
_UNREAD_FORMATS = {
    (b"RDX2\n", b"RDX3\n", b"X\n\0\0"): "R data (.RData or .rds); export its table with write.csv",
    (b"MATLAB 7.3", b"\x89HDF"): "HDF5, as in MATLAB 7.3; save its table as CSV, or with save -v7",
    (b"PAR1", b"ARROW1"): "Parquet or Feather; load it with pandas, and pass the DataFrame or save it as CSV",
    (b"\x80\x03", b"\x80\x04", b"\x80\x05"): "a Python pickle; save its table as CSV",
    (b"%%MatrixMarket",): "a Matrix Market file; load it with scipy.io.mmread, and pass the matrix",
    (b"$FL2", b"$FL3"): "an SPSS file; save it as CSV",
    (b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf"): "packed with bzip2, xz or 7-Zip; unpack it first",
}


def grids_of(data: bytes, name: str, sheet: str | None = None, encoding: str | None = None) -> list[Grid]:
    """`sheet` chooses among the sheets of a workbook, the files of a zip, or the variables of the others."""
    data, name, sheet = unpacked(data, name, sheet)
    if data.startswith((_ZIP, _OLD_WORKBOOK)):
        with _damage_refused(name, "workbook"):
            tables = _sheets(data, sheet)
    elif data.startswith(b"MATLAB 5"):
        with _damage_refused(name, "MATLAB file"):
            tables = _variables(data, sheet)
    elif data.startswith(np.lib.format.MAGIC_PREFIX):
        with _damage_refused(name, "array"):
            tables = {None: np.load(io.BytesIO(data), allow_pickle=False)}
    elif kind := next((kind for starts, kind in _UNREAD_FORMATS.items() if data.startswith(starts)), None):
        raise InputError(f"{name}: this is {kind}")
    elif not (tables := json_tables(data, name, encoding)) and sheet is None:
        return text_grids(data, name, encoding)
    if sheet is not None and not any(tables):
        raise InputError(f"{name}: --sheet is given, but this is not a workbook")
    return [_grid(tables[title], name, title) for title in _chosen(tables, sheet, f"{name}: ")]


def unpacked(data: bytes, name: str, sheet: str | None = None) -> tuple[bytes, str, str | None]:
    """The file inside a gzip or a zip, with its name and `sheet` if that is still to be used."""
    if data.startswith(_GZIP):
        import gzip

        with _damage_refused(name, "gzip file"), gzip.open(io.BytesIO(data)) as file:
            stated = int.from_bytes(data[-4:], "little")
            return contents(file, name, stated, "it is cut short, or the unpacked data"), name, sheet
    if not data.startswith(_ZIP):
        return data, name, sheet
    with _damage_refused(name, "workbook or zip"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        sizes = {file.filename: file.file_size for file in archive.infolist() if not file.is_dir()}
        if "[Content_Types].xml" in sizes or "mimetype" in sizes:
            require_at_most(sum(sizes.values()), MAX_FILE_BYTES, "unpacked bytes")
            return data, name, sheet
        files = [file for file in sizes if not file.rpartition("/")[2].startswith(".")]  # macOS adds those.
        if len(files) != 1:
            member, *others = _chosen(files, sheet)
            if others:
                raise InputError(f"it holds the files {listing(files)}; choose one with --sheet")
        else:
            member = files[0]
        data = contents(archive.open(member), name, sizes[member], "the unpacked data")
        return data, f"{name}, file {member!r}", None if sheet == member else sheet


def _chosen(titles: Any, wanted: str | None, prefix: str = "") -> list[Any]:
    if chosen := [title for title in titles if wanted in (None, title)]:
        return chosen
    raise InputError(prefix + (f"it has no {wanted!r}, only {listing(titles)}" if titles else "it is empty"))


def _sheets(data: bytes, wanted: str | None) -> dict[str | None, Any]:
    from python_calamine import CalamineWorkbook

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    titles = _chosen(workbook.sheet_names, wanted)
    sheets = (workbook.get_sheet_by_name(title, load_merged_cells=False) for title in titles)
    return {sheet.name: sheet.to_python(skip_empty_area=False, preserve_errors=True) for sheet in sheets}


def _variables(data: bytes, wanted: str | None) -> dict[str | None, Any]:
    from scipy.io import loadmat, whosmat

    kinds = ("cell", "double", "single", "int", "uint", "logical")
    found = [(title, shape) for title, shape, kind in whosmat(io.BytesIO(data)) if kind.startswith(kinds)]
    cells = {title: shape[0] * shape[1] for title, shape in found if len(shape) == 2 and min(shape) > 1}
    if not cells:
        raise InputError("it holds no matrix or cell array; save a table or a struct with writetable")
    titles = _chosen(cells, wanted)
    require_at_most(8 * sum(map(cells.__getitem__, titles)), MAX_FILE_BYTES, "unpacked bytes")
    variables = loadmat(io.BytesIO(data), variable_names=titles, squeeze_me=True)
    return {title: variables[title] for title in titles}


def _grid(table: Any, name: str, title: str | None) -> Grid:
    if isinstance(table, np.ndarray) and (table.ndim != (1 if table.dtype.names else 2) or not table.nbytes):
        raise InputError(f"{name}: an array of shape {table.shape} is not a table")
    return Grid(
        name if title is None else f"{name}, sheet {title!r}", partial(_texts, table), len(table), title
    )


def _texts(table: Any) -> Iterator[Row]:
    rows: Iterable[Iterable[Any]] = table
    if isinstance(table, np.ndarray):
        blocks = (_listed(table[start : start + _BLOCK_ROWS]) for start in range(0, len(table), _BLOCK_ROWS))
        rows = chain([table.dtype.names] if table.dtype.names else [], chain.from_iterable(blocks))
    return (list(map(as_text, row)) for row in rows)


def _listed(block: np.ndarray) -> Any:
    if block.dtype.kind == "S":
        block = np.char.decode(block, errors="replace")
    if block.dtype.kind == "f" and block.itemsize < 8:
        block = block.astype(str).astype(float)  # Widening 0.1 from single precision would invent digits.
    return block.tolist()


@contextmanager
def _damage_refused(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error.cause.removeprefix(f'{name}: ')}") from None
    except Exception as error:  # The libraries raise many kinds for a damaged file.
        first_line = str(error).partition("\n")[0]
        raise InputError(f"{name}: cannot read this {kind}: {first_line}") from None

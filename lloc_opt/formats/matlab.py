"""The tables in a MATLAB workspace. Variables or fields of one length are the columns of one table."""

import io
import math
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat
from scipy.io.matlab import MatlabOpaque
from scipy.sparse import issparse

from lloc_opt.formats.cells import listed
from lloc_opt.problem.limits import MAX_FILE_BYTES, require_at_most
from lloc_opt.runtime.errors import InputError

_UNREAD = "MATLAB's tables, strings and dates cannot be read; save any that hold answers with writetable"


def tables_in_workspace(data: bytes, wanted: str | None) -> tuple[dict[str | None, Any], tuple[str, ...]]:
    """By the name of a variable, and notes. A `wanted` matrix is joined by vectors only."""
    with suppress(TypeError):  # It cannot list a workspace that holds objects.
        _require_room(
            sum(math.prod(shape) for _, shape, kind in whosmat(io.BytesIO(data)) if kind != "sparse")
        )
    with warnings.catch_warnings(action="ignore"):  # To SciPy all objects have the same name.
        workspace = loadmat(io.BytesIO(data), simplify_cells=True)
    groups: dict[tuple[Any, ...], dict[str, np.ndarray]] = defaultdict(dict)
    for path, array in _arrays({name: part for name, part in workspace.items() if name[:2] != "__"}, ()):
        is_alone = array.ndim == 2 and (wanted not in (None, *path) or len(set(array.shape)) == 1)
        groups[path if is_alone else path[:-1], len(array)][".".join(path)] = array
    tables: dict[str | None, Any] = {}
    for group in groups.values():
        (title, first), *others = group.items()
        if others or first.ndim == 2:
            names = {part for name in group for part in (name, *name.split("."))}
            tables[wanted if wanted in names else title] = _side_by_side(group) if others else first
    has_objects = any(isinstance(part, MatlabOpaque) for part in workspace.values())
    if not tables:
        raise InputError(f"it holds no matrix, and no vectors of one length{f'. {_UNREAD}' * has_objects}")
    return tables, (f"{_UNREAD}.",) * has_objects


def _arrays(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
    """The vectors and matrices, however deep they lie in structs."""
    if isinstance(value, list) and all(isinstance(record, dict) for record in value):  # An array of structs.
        value = {name: _cells([record.get(name) for record in value]) for name in value[0]}
    if issparse(value):
        _require_room(math.prod(value.shape))
        value = value.toarray()
    if isinstance(value, dict):
        for name, part in value.items():
            yield from _arrays(part, (*path, name))
    elif type(value) is np.ndarray and value.ndim in (1, 2) and value.size > 1 and not value.dtype.names:
        yield path, _cells(value) if value.dtype == object else value


def _cells(cells: Any) -> np.ndarray:
    """With nothing for an empty cell. Vectors of one length, one to a cell, are the rows of a matrix."""
    shape = cells.shape if isinstance(cells, np.ndarray) else (len(cells),)
    flat = [cell if np.size(cell) else "" for cell in (cells.ravel() if len(shape) > 1 else cells)]
    if len(shape) == 1 and len({np.shape(cell) for cell in flat}) == 1 == np.ndim(flat[0]):
        return np.array(flat)
    return np.fromiter(flat, object, len(flat)).reshape(shape)


def _side_by_side(group: dict[str, np.ndarray]) -> np.ndarray:
    """The columns of a matrix are named as by writetable: StimList_1, StimList_2 and so on."""
    columns: dict[str, np.ndarray] = {}
    for path, array in group.items():
        name = path.rpartition(".")[2]
        columns |= (
            {name: array} if array.ndim == 1 else {f"{name}_{k}": one for k, one in enumerate(array.T, 1)}
        )
    cells = [np.array(listed(one), object) if one.dtype == np.float32 else one for one in columns.values()]
    return np.rec.fromarrays(cells, [(name, one.dtype) for name, one in zip(columns, cells, strict=True)])


def _require_room(num_cells: int) -> None:
    require_at_most(8 * num_cells, MAX_FILE_BYTES, "unpacked bytes")

"""Turn rows of labels into rows of indices. Items are numbered as they first appear."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain

import numpy as np

from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.limits import MAX_ITEMS, require_at_most
from lloc_opt.runtime.errors import InputError

TRIPLET_AS_QUADRUPLE = [0, 1, 0, 2]

_ROWS_AT_A_TIME = 2**15
_LARGEST_LOOKED_UP = 2**24


def index_array(array: np.ndarray) -> tuple[list[Hashable], np.ndarray]:
    if array.dtype.kind == "f" and np.isnan(array).any():
        raise InputError("an item is missing", int(np.isnan(array).any(axis=1).argmax()))
    is_large = len(array) > _ROWS_AT_A_TIME and array.size
    fits_table = is_large and array.min() >= 0 and (largest := array.max()) < _LARGEST_LOOKED_UP
    if fits_table and (array.dtype.kind != "f" or (array == np.rint(array)).all()):
        return _look_up(array, int(largest))
    values, first_seen, codes = np.unique(array.ravel(), return_index=True, return_inverse=True)
    by_appearance = np.argsort(first_seen)
    return values[by_appearance].tolist(), np.argsort(by_appearance)[codes].reshape(array.shape)


def _look_up(array: np.ndarray, largest: int) -> tuple[list[Hashable], np.ndarray]:
    """For small whole numbers. A table takes a twentieth of the time of sorting, and little memory."""
    labels: list[Hashable] = []
    item_of, rows = np.full(largest + 1, -1, np.int32), np.empty(array.shape, np.int32)
    for start in range(0, len(array), _ROWS_AT_A_TIME):
        part = slice(start, start + _ROWS_AT_A_TIME)
        numbers = array[part].astype(np.int64, copy=False)
        rows[part] = item_of[numbers]
        if new := list(dict.fromkeys(array[part][rows[part] < 0].tolist())):
            item_of[np.array(new, np.int64)] = len(labels) + np.arange(len(new))
            labels += new
            require_at_most(len(labels), MAX_ITEMS, "items")
            rows[part] = item_of[numbers]
    return labels, rows


def index_labels(data: Iterable[Sequence[Hashable]]) -> tuple[list[Hashable], Ints]:
    shape_help = "comparisons must be rows of 3 or 4 hashable labels; read a file with lloc_opt.read(path)"
    try:
        rows = data.tolist() if isinstance(data, np.ndarray) else list(data)
        if any(isinstance(row, str | bytes | set | frozenset | dict) for row in rows):
            raise InputError(shape_help)
        widths = np.fromiter(map(len, rows), np.int64, len(rows))
        cells = list(chain.from_iterable(rows))
        index = {label: item for item, label in enumerate(dict.fromkeys(cells))}
    except TypeError:
        raise InputError(shape_help) from None
    if (is_odd := (widths < 3) | (widths > 4)).any():
        raise InputError(f"a comparison has 3 or 4 items, not {widths[is_odd][0]}", int(is_odd.argmax()))
    codes = np.fromiter(map(index.__getitem__, cells), np.int64, len(cells))
    columns = np.where(widths[:, None] == 3, TRIPLET_AS_QUADRUPLE, np.arange(4))
    codes = codes[(widths.cumsum() - widths)[:, None] + columns]
    labels = [label.item() if isinstance(label, np.generic) else label for label in index]
    for item, label in enumerate(labels):
        if label is None or (isinstance(label, float) and np.isnan(label)):
            raise InputError("an item is missing", int((codes == item).any(axis=1).argmax()))
    return labels, codes

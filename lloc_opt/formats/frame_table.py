"""The table in a DataFrame or an array."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from lloc_opt.formats.cells import as_text, cleaned, listed
from lloc_opt.formats.grids import HEAD_ROWS, Row
from lloc_opt.formats.table import Column, Listed, Table, is_frame
from lloc_opt.problem.arrays import Ints
from lloc_opt.runtime.errors import InputError


class FrameTable(Table):
    """Cells keep their types, and rows count from 0 as in `iloc`."""

    def __init__(self, data: Any) -> None:
        data = np.array(data, object) if isinstance(data, list) else data
        if is_frame(data) or (isinstance(data, np.ndarray) and data.dtype.names):
            self._keys = list(data.columns if is_frame(data) else data.dtype.names)
            super().__init__("DataFrame", [cleaned(str(name)) for name in self._keys], "row")
        elif isinstance(data, np.ndarray) and data.ndim == 2:
            self._keys, self.has_header = [np.s_[:, place] for place in range(data.shape[1])], False
            super().__init__("array", [str(place + 1) for place in range(data.shape[1])], "row")
        else:
            raise InputError("expected a path, a DataFrame, or an array or a list of rows of one length")
        self._data = data

    @cached_property
    def first_rows(self) -> list[Row]:  # type: ignore[override]
        first = self._data.head(HEAD_ROWS) if is_frame(self._data) else self._data[:HEAD_ROWS]
        rows = first.to_numpy().tolist() if is_frame(first) else first.tolist()
        return [[as_text(_value(cell)) for cell in row] for row in rows]

    def read(self, places: Sequence[int], num_items: int = 0) -> tuple[list[Column], Ints]:
        if len(self._data) > self.most_rows:
            raise self.error(f"there are more rows than the limit of {self.most_rows:,}")
        return list(map(self._column, places)), np.arange(len(self._data))

    def _column(self, place: int) -> Column:
        series = self._data[self._keys[place]]
        is_narrow = str(series.dtype).lower() in ("float16", "float32")
        cells = (
            listed(np.asarray(series)) if is_narrow or isinstance(series, np.ndarray) else series.to_list()
        )
        if not {list, set, np.ndarray}.isdisjoint(map(type, cells)):
            cells = list(map(_value, cells))
        index: dict[Any, int] = defaultdict(count().__next__)
        try:
            codes = np.fromiter(map(index.__getitem__, cells), np.int64, len(cells))
        except TypeError:
            raise self.error(f"column {self.header[place]!r} holds values that cannot be labels") from None
        return Column(list(map(_value, index)), codes)


def _value(cell: Any) -> Any:
    if isinstance(cell, np.generic | np.ndarray):
        cell = cell.tolist()
    if isinstance(cell, str):
        return cleaned(cell)
    if isinstance(cell, list):
        return Listed(map(_value, cell))
    if isinstance(cell, set):  # One tier of tied items.
        return Listed([Listed(sorted(map(_value, cell), key=str))])
    if cell is None or type(cell).__name__ in ("NAType", "NaTType") or cell != cell:
        return ""
    # One empty cell turns a whole column of ids into floats.
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell

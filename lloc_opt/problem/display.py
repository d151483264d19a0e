"""Results as pandas frames, and as tables in a notebook."""

from collections.abc import Sequence
from html import escape
from itertools import islice
from typing import Any

Columns = dict[str, Sequence[Any]]

_ROWS_SHOWN = 30


class Tabular:
    """A result that has a sentence (`str`), a table and notes. The table's first column is its index."""

    def _columns(self) -> Columns:
        raise NotImplementedError

    def _shown_columns(self) -> Columns:
        return self._columns()

    def to_frame(self) -> Any:
        """The result as a pandas DataFrame."""
        columns = self._columns()
        return pandas().DataFrame(columns).set_index(next(iter(columns)))

    def _repr_html_(self) -> str:
        columns = self._shown_columns()
        size = len(next(iter(columns.values())))
        parts = [f"<p><b>{escape(line)}</b></p>" for line in str(self).splitlines()]
        if size:
            rows = islice(zip(*columns.values(), strict=True), _ROWS_SHOWN)
            parts += ["<table>", _row("th", list(columns)), *(_row("td", row) for row in rows), "</table>"]
        if size > _ROWS_SHOWN:
            parts.append(f"<p>These are {_ROWS_SHOWN} of {size:,} rows; to_frame() has them all.</p>")
        parts += [f"<p>Note: {escape(note)}</p>" for note in getattr(self, "notes", ())]
        # The classes keep Jupyter from typesetting a label such as $x$.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def pandas() -> Any:
    try:
        import pandas
    except ImportError as error:
        raise ImportError("a DataFrame needs pandas: pip install pandas") from error
    return pandas


def _row(tag: str, cells: Sequence[Any]) -> str:
    texts = [str(cells[0]), *map(_text, cells[1:])]
    return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"


def _text(cell: Any) -> str:
    return ("" if cell != cell else f"{round(cell, 3):z.6g}") if isinstance(cell, float) else str(cell)

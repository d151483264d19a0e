"""Normalise what callers pass as a graph.

The type decides between a matrix and a list of arcs, never the shape: three weighted arcs are a square too.
"""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np

from lloc_opt.arc_set.graph import Graph
from lloc_opt.arc_set.rankings import graph_of_ranks
from lloc_opt.problem.limits import MAX_ITEMS, require_at_most
from lloc_opt.problem.rankings import as_ranks
from lloc_opt.runtime.errors import InputError

Layout = Literal["matrix", "edges", "rankings", "ranks"]


def as_graph(data: Any, layout: Layout | None = None) -> Graph:
    if layout not in (None, "matrix", "edges", "rankings"):
        raise InputError(f"unknown layout {layout!r}; choose from matrix, edges, rankings, ranks")
    if isinstance(data, Graph):
        return data
    if hasattr(data, "is_directed") and hasattr(data, "edges"):
        if not data.is_directed():
            raise InputError("the graph is undirected; a feedback arc set needs arcs with a direction")
        return Graph.from_arcs(data.edges(data="weight", default=1), data.nodes)
    if hasattr(data, "tocoo"):
        _require_square(data.shape)
        require_at_most(data.shape[0], MAX_ITEMS, "nodes")
        (compressed := data.tocsr(copy=True)).sum_duplicates()
        entries = compressed.tocoo()
        return Graph.from_entries(range(data.shape[0]), entries.row, entries.col, entries.data)
    if isinstance(data, str | bytes | os.PathLike) or not isinstance(data, Iterable):
        raise InputError("a graph is a matrix or a list of arcs; read a file with lloc_opt.read_graph(path)")
    if isinstance(data, Mapping):
        return _from_mapping(data)
    if hasattr(data, "itertuples"):
        return _from_frame(data, layout)
    if isinstance(data, np.ndarray) and layout in (None, "matrix") and data.dtype.kind in "biuf":
        _require_square(data.shape)
        return Graph.from_matrix(np.asarray(data.filled(0) if np.ma.isMaskedArray(data) else data))
    rows = data.tolist() if isinstance(data, np.ndarray) else list(data)
    if not all(issubclass(kind, tuple | list | np.ndarray | range) for kind in set(map(type, rows))):
        raise InputError("each row of a matrix, arc or ranking must be a list or a tuple")
    return _from_rows(rows, layout or _layout_of(rows, isinstance(data, tuple)))


def _layout_of(rows: list[Any], in_a_tuple: bool) -> Layout:
    are_tuples = all(issubclass(kind, tuple) for kind in set(map(type, rows)))
    if are_tuples and not (in_a_tuple and rows and all(len(row) == len(rows) for row in rows)):
        return "edges"
    if any(isinstance(cell, str) for row in rows for cell in row[:2]):
        return "edges"
    if are_tuples:
        raise InputError('a square of tuples may be a matrix or arcs; pass layout="matrix" or layout="edges"')
    return "matrix"


def _from_rows(rows: list[Any], layout: Layout) -> Graph:
    if layout == "edges":
        return Graph.from_arcs(rows)
    if layout == "rankings":
        try:
            return graph_of_ranks(*as_ranks(map(_tiers, rows)))
        except TypeError:
            raise InputError("the items of a ranking must be hashable labels") from None
    for row in rows:
        _require_square((len(rows), len(row)))
    # As objects, so that one float does not round the integers beside it.
    cells = np.fromiter((cell for row in rows for cell in row), object, len(rows) ** 2)
    return Graph.from_matrix(cells.reshape(len(rows), len(rows)))


def _tiers(ranking: Any) -> list[Any]:
    """A set or a list holds tied items. A tuple is a label."""
    return [tier if isinstance(tier, set | list) else [tier] for tier in ranking]


def _from_mapping(arcs: Mapping[Any, Any]) -> Graph:
    """`{(tail, head): weight}`, or the edge view of a networkx graph."""
    if not all(isinstance(arc, tuple) for arc in arcs):
        raise InputError("a dictionary must map each (tail, head) to its weight")
    return Graph.from_arcs(
        (*arc[:2], value.get("weight", 1)) if isinstance(value, Mapping) else (*arc, value)
        for arc, value in arcs.items()
    )


def _from_frame(frame: Any, layout: Layout | None) -> Graph:
    names = frame.index.tolist()
    if layout == "edges":
        return _from_rows(list(frame.itertuples(index=False, name=None)), layout)
    if set(names) != set(frame.columns) or frame.shape != (len(set(names)),) * 2:
        raise InputError(
            'a DataFrame as a matrix needs the same names on its rows and columns; pass layout="edges" '
            "for the columns tail, head and perhaps weight, in that order"
        )
    return Graph.from_matrix(frame[names].to_numpy(), names)


def _require_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(
            f"a matrix must be square, not of shape {shape}; for a list of arcs, give tuples or pass "
            'layout="edges"'
        )

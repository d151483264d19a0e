"""Normalise what callers pass as data."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from lloc_opt.formats.headers import known_layout
from lloc_opt.formats.reading import read, read_answers
from lloc_opt.formats.responses import from_counts, from_responses, tensor_entries
from lloc_opt.formats.sources import paths_in
from lloc_opt.formats.table import is_frame
from lloc_opt.problem.instance import Instance
from lloc_opt.runtime.errors import InputError

if TYPE_CHECKING:
    from lloc_opt.arc_set.graph import Graph


def as_instance(data: Any, weights: Iterable[Any] | None = None) -> Instance:
    """From an Instance, rows, an array, a DataFrame, paths, a tensor or `(questions, responses)`."""
    if is_frame(data):
        return _from_frame(data, weights)
    if _is_questions_and_responses(data):
        instance = from_responses(*data)
        if weights is not None and (np.asarray(data[1], float) % 1).any():
            raise InputError("the responses are not whole counts, so they are weights already")
    elif paths_in(data):
        instance = read(data)
    elif isinstance(data, Instance):
        instance = data
    elif entries := tensor_entries(data):
        instance = from_counts(*entries)
    else:
        return Instance.from_rows(data, weights)
    return instance if weights is None else instance.reweighted(weights)


def graph_from(data: Any, layout: Any = None) -> "Graph":
    """As `as_graph`, and also from a path, a table of ranks, or a DataFrame of rankings or of named arcs."""
    from lloc_opt.arc_set.inputs import as_graph  # Only here, as comparisons need neither.
    from lloc_opt.formats.graphs import read_graph

    is_table = layout == "ranks"
    if is_frame(data) and layout != "matrix":
        is_matrix = layout is None and set(getattr(data, "index", ())) == set(data.columns)
        is_arcs = known_layout(list(map(str, data.columns)), is_graph=True) is not None
        is_table = is_table or layout == "rankings" or (is_arcs and not is_matrix)
    if is_table or isinstance(data, str | os.PathLike):
        return read_graph(data, layout)
    return as_graph(data, layout)


def _from_frame(frame: Any, weights: Iterable[Any] | None) -> Instance:
    if list(frame.columns) == list(range(len(frame.columns))):  # An array that was never given names.
        answers = read_answers(frame, columns=list(frame.columns))
    else:
        answers = read_answers(frame, weight=None if weights is None else "none")
    if weights is None:
        return answers.instance
    # Weights are for the frame's rows, of which some may have been skipped.
    if np.ndim(np.asarray(weights, object)) == 1 and len(np.asarray(weights)) == len(frame):
        weights = np.asarray(weights)[answers.table_rows]
    return answers.instance.reweighted(weights)


def _is_questions_and_responses(data: Any) -> bool:
    """Told from two rows of labels by its first part being a table: a label cannot be a list or an array."""
    if not isinstance(data, tuple) or len(data) != 2:
        return False
    questions = data[0]
    if isinstance(questions, np.ndarray):
        return questions.ndim == 2
    return isinstance(questions, list) and bool(questions) and isinstance(questions[0], list | np.ndarray)

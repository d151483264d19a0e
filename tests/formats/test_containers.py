"""A table is the same table in any container."""

import gzip
import io
import json
import re
import struct
import zipfile
from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.sparse import csc_array

from lloc_opt import InputError, read, read_graph
from lloc_opt.formats import file_table, text
from lloc_opt.formats.placements import read_placements

CSV = "anchor,near,far\n1,2,3\n2,3,10\n"
FRAME = pd.read_csv(io.StringIO(CSV))


def zipped(**files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return buffer.getvalue()


def mat(**variables):
    savemat(buffer := io.BytesIO(), variables, do_compression=True)
    return buffer.getvalue()


def matlab_object():
    """A variable as MATLAB saves a string, a table or a datetime."""

    def element(kind, data):
        return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)

    flags, names = element(6, struct.pack("<II", 17, 0)), (b"when", b"MCOS", b"datetime")
    inner = element(6, struct.pack("<II", 13, 0)) + element(5, struct.pack("<ii", 1, 1)) + element(1, b"")
    return element(
        14, flags + b"".join(element(1, name) for name in names) + element(14, inner + element(6, bytes(4)))
    )


def workbook(*rows):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


CONTAINERS = {
    "gzip": gzip.compress(CSV.encode()),
    "zip": zipped(**{"export/a.csv": CSV, "__MACOSX/export/._a.csv": "\0"}),
    "zipped workbook": zipped(book=workbook(*FRAME.to_numpy().tolist())),
    "records": FRAME.to_json(orient="records", indent=2),
    "lines": FRAME.to_json(orient="records", lines=True),
    "gzipped lines": gzip.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "columns": FRAME.to_json(),
    "index": FRAME.to_json(orient="index"),
    "filtered index": FRAME.set_axis([4, 9]).to_json(orient="index"),
    "named columns": FRAME.set_axis(["t1", "t2"]).to_json(),
    "split": FRAME[["far", "near", "anchor"]].to_json(orient="split"),
    "arrays": FRAME.to_json(orient="values"),
    "wrapped records": json.dumps({"version": 2, "trials": [{"kind": "welcome"}, *FRAME.to_dict("records")]}),
    "UTF-16 records": FRAME.to_json(orient="records").encode("utf-16"),
    "MATLAB matrix": mat(answers=FRAME.to_numpy(float), names=["a", "b", "c"], size=3),
    "MATLAB cells": mat(answers=np.array([list(FRAME), *FRAME.to_numpy().tolist()], object)),
    "MATLAB vectors": mat(**FRAME.to_dict("list"), size=3),
    "MATLAB struct": mat(study={"trials": FRAME.to_dict("list"), "who": "p1"}),
    "MATLAB structs": mat(trials=FRAME.to_records(index=False)),
    "MATLAB matrix in a struct": mat(study={"answers": FRAME.to_numpy(), "who": "p1"}),
    "MATLAB objects": mat(answers=FRAME.to_numpy()) + 2 * matlab_object(),
    "many comments": "# so on\n" * 700 + CSV,
}


SUFFIXES = {
    "gzip": ".csv.gz",
    "zip": ".zip",
    "zipped workbook": ".ZIP",
    "lines": ".jsonl",
    "gzipped lines": ".jsonl.gz",
    **{kind: ".mat" for kind in CONTAINERS if "MATLAB" in kind},
    "many comments": ".csv",
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_it_is_read_as_the_csv(saved, kind):
    path = saved(CONTAINERS[kind], SUFFIXES.get(kind, ".json"))
    assert read(path).label_rows() == [("1", "2", "3"), ("2", "3", "10")]


@pytest.mark.parametrize("suffix", ["", ".mat", ".json", ".gz", ".zip", ".xlsx"])
def test_text_is_text_under_any_name(saved, suffix):
    assert read(saved(CSV, suffix)).label_rows() == [("1", "2", "3"), ("2", "3", "10")]


@pytest.mark.parametrize(
    ("contents", "suffix"),
    [(zipped(a="1,2,3", b="4,5,6\n4,6,5"), ".zip"), (mat(a=np.eye(3), b=[[4, 5, 6], [4, 6, 5]]), ".mat")],
    ids=["zip", "mat"],
)
def test_one_of_several_is_chosen_with_sheet(saved, contents, suffix):
    with pytest.raises(InputError, match="choose one with --sheet"):
        read(saved(contents, suffix))
    assert read(saved(contents, suffix), sheet="b").labels == ("4", "5", "6")


def test_graphs_and_placements_come_in_them_too(saved):
    assert read_graph(saved(workbook(["from", "to"], ["a", "b"]))).labels == ("a", "b")
    indented = workbook([], [None, None, "a", "b"], [None, "a", 0, 2], [None, "b", 1, 0])
    assert read_graph(saved(indented)).labels == ("a", "b")
    assert read_graph(saved(gzip.compress(b"x: a b\ny: a b\n"), ".gz")).weight_of(1) == 2
    assert read_placements(saved(zipped(a='{"a": 1}'), ".zip")) == {"": {"a": "1"}}
    assert read_placements(saved('[{"item": "a", "position": 1}]', ".json")) == {"": {"a": "1"}}


@pytest.mark.parametrize(
    ("contents", "suffix", "message"),
    [
        (gzip.compress(b"RDX3\nX\n\0\0\0\3\xff"), ".RData", "this is R data"),
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM", ".mat", "save -v7"),
        (mat(data={"size": 3}), ".mat", "it holds no matrix"),
        (CONTAINERS["gzip"][:-12], ".gz", "ended before"),
        (CONTAINERS["lines"][:-9], ".json", "not valid JSON: Unterminated"),
        (CONTAINERS["gzip"], ".csv", "name it .gz"),
        (CONTAINERS["zip"], ".csv", "name it .zip"),
        (CONTAINERS["MATLAB matrix"], ".dat", "name it .gz or .mat"),
        (CONTAINERS["lines"], ".txt", "a file named .json"),
        (
            workbook(["center", "left", "right", "answer"], [1, 2, 3, "#DIV/0!"]),
            ".csv",
            "row 2: the answer '#DIV/0!'",
        ),
    ],
    ids=lambda value: value if " " in str(value) and len(value) < 40 and isinstance(value, str) else "",
)
def test_a_refusal_names_the_true_cause(saved, contents, suffix, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(saved(contents, suffix))


def test_the_limit_is_on_the_unpacked_data(saved, monkeypatch):
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 1000)
    large = CSV.encode() * 100
    for contents in (gzip.compress(large), gzip.compress(large) + gzip.compress(b"\n"), zipped(a=large)):
        with pytest.raises(InputError, match="unpacked data is larger than the limit"):
            read(saved(contents, ".zip" if contents.startswith(b"PK") else ".gz"))


def test_too_many_lines_are_refused_before_the_file_is_loaded(saved, monkeypatch):
    monkeypatch.setattr(text, "MAX_ROWS", 2)
    assert len(read(saved(CSV))) == 2
    with pytest.raises(InputError, match="more rows than the limit of 2"):
        text.read_bytes(saved(CSV + "3,2,1\n"))


def test_too_many_items_are_refused_before_the_rest_is_read(saved, monkeypatch):
    monkeypatch.setattr(file_table, "MAX_ITEMS", 100)
    with pytest.raises(InputError, match="more items than the limit"):
        read(saved(CSV + "".join(f"{item},1,2\n" for item in range(600)) + "too,many,cells,here\n"))


PALAMEDES = {
    "StimList": np.array(list(combinations(range(1, 6), 3)), float),
    "NumGreater": [0, 1, 2, 3, 4, 5, 4, 3, 2, 1],
    "OutOfNum": [5] * 10,
}


@pytest.mark.parametrize("variables", [PALAMEDES, {"data": PALAMEDES}], ids=["workspace", "struct"])
@pytest.mark.parametrize("sheet", [None, "StimList"])
def test_matlab_variables_of_one_length_are_never_left_unread(saved, variables, sheet):
    path, columns = saved(mat(**variables), ".mat"), "StimList_2,StimList_1,StimList_3"
    for options in ({}, {"columns": "2,1,3"}, {"columns": columns}):
        with pytest.raises(InputError, match="NumGreater"):
            read(path, sheet=sheet, **options)
    instance = read(path, sheet=sheet, columns=columns, count="NumGreater", out_of="OutOfNum")
    assert (instance.total_weight, instance.label_rows()[0]) == (50, ("2", "3", "1"))


def test_matlab_objects_are_told_of(saved):
    assert "writetable" in read(saved(CONTAINERS["MATLAB objects"], ".mat")).notes[-1]


def test_a_sparse_logical_matrix_is_a_graph(saved):
    matrix = csc_array(np.roll(np.eye(4, dtype=bool), 1, axis=1))
    graph = read_graph(saved(mat(arcs=matrix, names=np.array(list("abcd"), object)), ".mat"))
    assert graph.rows.tolist() == [[0, 1], [1, 2], [2, 3], [3, 0]]


def test_an_empty_matlab_cell_is_no_item(saved):
    cells = np.array([["anchor", "near", "far"], ["a", "b", "c"], ["b", "c", ""], ["c", "a", "b"]], object)
    cells[2, 2] = np.empty((0, 0))
    with pytest.raises(InputError, match="row 3: the item in column 'far' is missing"):
        read(saved(mat(answers=cells), ".mat"))


def test_json_that_may_be_keyed_either_way_is_not_guessed(saved):
    path = saved(pd.DataFrame([[1, 2], [1, 2]], ["ann", "bo"], ["x", "y"]).to_json(orient="index"), ".json")
    with pytest.raises(InputError, match="--sheet"):
        read_graph(path, "ranks")
    assert read_graph(path, "ranks", sheet="index").labels == ("x", "y")


def test_members_of_a_zip_that_differ_late_are_told_apart(saved):
    name = "export of the experiment of the second term/participant_{}.csv"
    path = saved(zipped(**{name.format(1): "1,2,3", name.format(2): "4,5,6"}), ".zip")
    with pytest.raises(InputError, match=r"participant_1\.csv.*participant_2\.csv"):
        read(path)
    assert read(path, sheet="participant_2.csv").labels == ("4", "5", "6")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["a", "#N/A", "c"], "row 3: an item is the spreadsheet error #N/A"),
        (["a", "#WERT!", "c"], "row 3: an item is the spreadsheet error #WERT!"),
        (["=B2", "=A2", "=C2"], "the formula in cell A3 has no stored value"),
    ],
)
def test_cells_that_a_spreadsheet_has_not_worked_out_are_refused(saved, row, message):
    with pytest.raises(InputError, match=message):
        read(saved(workbook(["anchor", "near", "far"], ["a", "b", "c"], row), ".xlsx"))

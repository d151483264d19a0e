"""A table is the same table in any container."""

import gzip
import io
import json
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import savemat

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
    "split": FRAME[["far", "near", "anchor"]].to_json(orient="split"),
    "arrays": FRAME.to_json(orient="values"),
    "wrapped records": json.dumps({"version": 2, "trials": [{"kind": "welcome"}, *FRAME.to_dict("records")]}),
    "UTF-16 records": FRAME.to_json(orient="records").encode("utf-16"),
    "MATLAB matrix": mat(answers=FRAME.to_numpy(float), names=["a", "b"], size=3),
    "MATLAB cells": mat(answers=np.array([list(FRAME), *FRAME.to_numpy().tolist()], object)),
    "many comments": "# so on\n" * 700 + CSV,
}


SUFFIXES = {
    "gzip": ".csv.gz",
    "zip": ".zip",
    "zipped workbook": ".ZIP",
    "lines": ".jsonl",
    "gzipped lines": ".jsonl.gz",
    "MATLAB matrix": ".mat",
    "MATLAB cells": ".mat",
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
        (mat(data={"answers": np.eye(3)}), ".mat", "it holds no matrix"),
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

"""Plain files, however they were saved or typed."""

import io
import re
from fractions import Fraction

import numpy as np
import openpyxl
import pytest

from lloc_opt import InputError, read
from lloc_opt.formats import table, text
from lloc_opt.formats.reading import read_answers

CLEAN = "anchor,near,far\n1,2,3\n2,3,10\n3,2,1\n"
ROWS = [("1", "2", "3"), ("2", "3", "10"), ("3", "2", "1")]


def weights_of(instance):
    return [instance.weight_of(weight) for weight in instance.weights]


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


NUMBERS = [[1, 2, 3], [2, 3, 10], [3, 2, 1]]
SPELLINGS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", " "),
    "aligned with spaces and tabs": "anchor near far\n  1\t2    3 \n  2 3\t10\n  3 2 1\n",
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n\n"),
    "title": "Pilot study, day 2, all answers\n\n" + CLEAN,
    "title that names the columns": "Columns: anchor near far\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comments": "# anchor, near, far\n" + CLEAN + "# the end, at last, phew\n#\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "capitals and spaces": CLEAN.replace("anchor,near,far", "Anchor, Near, Far"),
    "padded cells": CLEAN.replace(",", "\xa0, "),
    "last separator": CLEAN.replace("\n", ",\n"),
    "other column order": "far,rt,anchor,near\n3,.5,1,2\n10,,2,3\n1,.7,3,2\n",
    "write.csv": '"","anchor","near","far"\n"1",1,2,3\n"2",2,3,10\n"3",3,2,1\n',
    "write.table": '"anchor" "near" "far"\n"1" 1 2 3\n"2" 2 3 10\n"3" 3 2 1\n',
    "savetxt": "# anchor near far\n1 2 3\n2 3 10\n3 2 1\n",
    "one column as floats": "anchor,near,far\n1,2.0,3\n2,3.0,10\n3,2.0,1\n",
    "two files joined": "anchor,near,far\n1,2,3\n\ufeffanchor,near,far\n2,3,10\n3,2,1\n",
    "no header": CLEAN.partition("\n")[2],
    "no header, spaces and a title": "Answers of the pilot\n1 2 3\n2 3 10\n3 2 1\n",
    "no header and spaces after commas": "1, 2, 3\n2, 3, 10\n3, 2, 1\n",
    "salmon": "head,left,right,winner,loser\n1,3,2,2,3\n2,3,10,3,10\n3,1,2,2,1\n",
    "NEXT": "Center,Left,Right,Answer\n1,3,2,2\n2,3,10,3\n3,1,2,2\n",
    "NEXT with float winners": "centre,left,right,answer\n1,3,2,2.0\n1,2,3,\n2,3,10,3.0\n3,1,2,2.0\n",
    "MLDS": "resp,S1,S2,S3\n1,2,1,3\n0,10,2,3\n1,2,3,1\n",
    "MLDS with logicals": "resp,S1,S2,S3\nTRUE,2,1,3\nFALSE,10,2,3\nNA,1,2,3\nTRUE,2,3,1\n",
    "workbook": workbook(
        notes=[["Pilot"]], data=[[], [None, "anchor", "near", "far"], *([None, *row] for row in NUMBERS)]
    ),
    "a row of units": CLEAN.replace("far\n", "far\n-,-,-\n"),
    "workbook with no header": workbook(data=NUMBERS),
    "array": npy(np.array(NUMBERS, np.uint8)),
    "array of floats": npy(np.array(NUMBERS, np.float32)),
    "array with fields": npy(np.rec.fromrecords(NUMBERS, names="anchor,near,far")),
}  # fmt: skip


@pytest.mark.parametrize("contents", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_gives_the_clean_rows(saved, contents):
    instance = read(saved(contents))
    assert instance.label_rows() == ROWS
    assert weights_of(instance) == [1, 1, 1]


@pytest.mark.parametrize(
    "labels",
    [
        ("13", "7", "0"),
        ("10", "20", "30"),
        ("-1", "0", "1"),
        ("0.1", "0.5", "0.9"),
        ("007", "7", "70"),
        ("1.5", "1", "x"),
        ("a", "A", "b"),
        ("iced tea", "café", "緑茶"),
        ("#ff0000", "#00ff00", "#"),
        ("NA", "EU", "None"),
        ("=1+1", "<b>x</b>", "'tis"),
    ],
)
def test_labels_are_labels(saved, labels):
    assert read(saved("anchor,near,far\n" + ",".join(labels))).labels == labels


def test_leading_zeros_make_another_item_and_a_note(saved):
    instance = read(saved("anchor,near,far\n007,1,2\n7,1,2\n"))
    assert instance.labels == ("007", "1", "2", "7")
    assert "'007' and '7'" in instance.notes[0]


def test_an_accent_is_the_same_however_it_is_stored(saved):
    assert read(saved("anchor,near,far\ncaf\xe9,a,b\na,cafe\u0301,b\n")).num_items == 3


def test_decimal_commas_are_read_in_labels_and_weights(saved):
    instance = read(saved("anchor;near;far;weight\n0,25;0,5;1;0,3\n1;0,5;0,25;2\n"))
    assert instance.labels == ("0.25", "0.5", "1")
    assert weights_of(instance) == [Fraction(3, 10), 2]


def test_weights_are_exact_and_may_be_zero(saved):
    rows = "".join(f"a,b,c,{weight}\n" for weight in ("0.1", "0", "2.5e1", 1 / 3))
    assert weights_of(read(saved("anchor,near,far,Weight\n" + rows))) == [
        Fraction(1, 10),
        0,
        25,
        Fraction(1, 3),
    ]


def test_instruction_rows_and_unanswered_trials_are_skipped_and_counted(saved):
    answers = read_answers(
        saved("resp,S1,S2,S3,who\n,,,,x\nspace,,,,x\n1,1,2,3,y\nNone,1,2,4,x\n0,1,2,3,z\n")
    )
    assert answers.instance.label_rows() == [("2", "1", "3"), ("2", "3", "1")]
    assert answers.instance.labels == ("2", "1", "3")
    assert answers.instance.notes[1:] == (
        "Rows with no items were skipped: 2.",
        "Unanswered trials were skipped: 1.",
    )
    assert answers.lines.tolist() == [4, 6]
    assert answers.column("Who") == ["y", "z"]


def test_only_mlds_files_presume_the_order(saved):
    instance = read(saved("resp,S1,S2,S3,S4\n1,1,2,3,4\n0,1,2,3,5\n"))
    assert instance.label_rows() == [("1", "2", "3", "4"), ("3", "5", "1", "2")]
    assert instance.design
    assert "the order of its design: 1, 2, 3, 4, 5." in instance.notes[0]
    assert not read(saved(CLEAN)).design


CODED = "ref,a,b,key,sure,who\n1,2,3,left,2,p\n2,10,3,RIGHT,1,q\n1,2,3,late,1,q\n3,2,1,left,5,p\n"
CODES = {"columns": ["ref", "a", "b"], "answer": "key", "first_closer": "left", "second_closer": "right"}


@pytest.mark.parametrize(
    ("contents", "options"),
    [
        (CODED, {**CODES, "no_answer": "late"}),
        ("resp,S1,S2,S3\n2,2,1,3\n1,10,2,3\n2,2,3,1\n", {"first_closer": 2, "second_closer": 1}),
        (
            "center,left,right,answer\n1,3,2,R\n2,3,10,L\n3,1,2,R\n",
            {"first_closer": "L", "second_closer": "R"},
        ),
        ("x,y,z,pick\n1,3,2,2\n2,3,10,3\n3,1,2,2\n", {"columns": "x,y,z", "winner": "pick"}),
        ("9,3,2,1\n9,10,3,2\n9,1,2,3\n", {"columns": [4, 3, 2]}),
        ("0,1,2\n" + CLEAN.partition("\n")[2], {"columns": [0, 1, 2]}),
        ("anchor,near,far,count\n1,2,3,1\n2,3,10,2\n3,2,1,3\n", {"weight": "none"}),
        (CLEAN.replace("far", "far,choice"), {"answer": "none"}),
        (("Müller\n" + CLEAN).encode("cp1252"), {"encoding": "cp1252"}),
        (workbook(one=[[7, 8, 9]], two=NUMBERS), {"sheet": "two"}),
    ],
    ids=lambda _: "",
)
def test_options_say_what_a_header_does_not(saved, contents, options):
    assert read(saved(contents), **options).label_rows() == ROWS


def test_a_group_is_the_same_by_where_as_by_split(saved):
    options = {**CODES, "no_answer": ["late"], "weight": "sure"}
    groups = read_answers(saved(CODED), **options).split_by("who")
    assert list(groups) == ["p", "q"]
    assert weights_of(groups["p"]) == [2, 5]
    for name, group in groups.items():
        alone = read(saved(CODED), **options, where={"who": name})
        assert (group.labels, group.label_rows()) == (alone.labels, alone.label_rows())


WEIGHTED = "anchor,near,far,weight\na,b,c,1\n\nb,c,a,{}\n"


@pytest.mark.parametrize(
    ("contents", "options", "message"),
    [
        ("", {}, ": the file is empty"),
        ("anchor,near,far\n", {}, ": there are no comparisons"),
        ("a,b\n1,2\n", {}, ": there are no comparisons: they need at least three columns"),
        ("resp,S1,S2,S3\n,1,2,3\n", {}, ": there are no comparisons: no trial has an answer"),
        (CLEAN + "1,,3\n", {}, ", line 5: the item in column 'near' is missing"),
        (CLEAN + "1,2\n", {}, ", line 5: the item in column 'far' is missing"),
        (CLEAN + "1,NA,3\n", {}, ", line 5: the item in column 'near' is missing"),
        ("1,2\n1,2,3\n2,3,4\n", {}, ", line 1: the item in column '3' is missing"),
        (CLEAN + "1,2,3,4\n", {}, ", line 5: it has 4 cells"),
        ("anchor,near,far\n3,2,1,5\n1,2,3,7\n", {}, ", line 2: it has 4 cells"),
        ('anchor,near,far,note\n1,2,3,"two\nlines"\n1,,3,\n', {}, ", line 4: the item"),
        ('anchor,near,far,note\n1,2,3,\n1,2,3,"oops\n2,3,1,\n', {}, ", line 3: a quotation mark is not"),
        (CLEAN + "1,2,3\n" * 2000 + ",2,3\n", {}, ", line 2005: the item"),
        ("1,2,3\n" + CLEAN, {}, ", line 1: this comparison stands above the header"),
        (CLEAN + "far,near,anchor\n3,2,1\n", {}, ", line 5: the header comes again"),
        (WEIGHTED.format(-1), {}, ", line 4: weight '-1' is negative"),
        (WEIGHTED.format("NaN"), {}, ", line 4: weight 'NaN' is not a finite number"),
        (WEIGHTED.format("heavy"), {}, ", line 4: weight 'heavy' is not a number"),
        (WEIGHTED.format(""), {}, ", line 4: the weight is missing"),
        (WEIGHTED.format('"1,250"'), {}, ", line 4: weight '1,250' is ambiguous"),
        ("anchor;near;far;weight\na;b;c;0,5\na;b;c;1.250,5\n", {}, ", line 3: weight '1.250,5' is ambiguous"),
        ("anchor;near;far;weight\na;b;c;500\na;b;c;1.250\n", {}, ", line 3: weight '1.250' is ambiguous"),
        ("anchor,near,far,count\na,b,c,4\n", {}, "--weight count"),
        ("anchor,near,far,response\na,b,c,False\n", {}, "--answer response"),
        ("ref,a,b,choice\n1,2,3,b\n", {"columns": "ref,a,b"}, "--answer choice"),
        ("anchor,near,far,near\na,b,c,d\n", {}, ": 2 columns are named 'near'"),
        ("anchor,near,far\ntea,b,c\nb,tea,c\nb,c,Tea\n", {}, ", line 4: 'Tea' looks like 'tea'"),
        ("1,2,3,4\n", {}, "--columns 1,2,3,4"),
        (npy(np.ones((2, 4))), {}, "--columns 1,2,3,4"),
        ("ref,left,right\n1,2,3\n", {}, "--columns"),
        ("a,b,c\nb,c,a\n", {}, "--columns 1,2,3"),
        ("ref,left,right\n1,2,3\n", {"columns": [1, 2, 3]}, "give --columns these names"),
        ("ref,left,right\n1,2,3\n", {"columns": "ref,left,rihgt"}, "there is no column 'rihgt'"),
        ("resp,S1,S2,S3\n1,1,2,3\n2,1,2,3\n", {}, ", line 3: the answer '2' in column 'resp' is neither"),
        ("resp,S1,S2,S3\n1,1,2,3\n", {"columns": "S1,S2,S3"}, "--first-closer"),
        ("center,left,right,answer\n5,6,7,L\n", {}, "--first-closer"),
        ("center,left,right,answer\n5,1,2,1\n5,6,7,2\n", {}, ", line 3: the answer '2'"),
        (CODED, {"columns": "ref,a,b", "answer": "key"}, "holds 'left', 'RIGHT', 'late'; say what"),
        (CODED, CODES, ", line 4: the answer 'late'"),
        (CODED, {**CODES, "where": {"who": "r"}}, "never holds 'r', only 'p', 'q'"),
        ("Pilot\nMüller".encode("cp1252"), {}, ", line 2: this is not UTF-8 text"),
        (workbook(one=NUMBERS, two=NUMBERS), {}, "choose one with --sheet"),
        (workbook(one=[["anchor", "near", "far"], [1, None, 3]]), {}, ", sheet 'one', row 2: the item"),
        (workbook(one=NUMBERS)[:500], {}, ": cannot read this workbook"),
        (npy(np.array(NUMBERS, object)), {}, ": cannot read this array"),
        (npy(np.arange(3)), {}, ": an array of shape (3,)"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)  # fmt: skip
def test_a_refusal_is_one_line_with_the_file_the_line_and_the_cause(saved, contents, options, message):
    path = saved(contents)
    with pytest.raises(InputError, match=re.escape(message)) as refusal:
        read(path, **options)
    assert str(refusal.value).startswith(str(path))
    assert "\n" not in str(refusal.value)


def test_exact_labels_keeps_lookalikes_apart(saved):
    assert read(saved("anchor,near,far\ntea,b,c\nb,c,Tea\n"), exact_labels=True).num_items == 4


def test_files_that_cannot_be_opened(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match="cannot read it"):
            read(path)


def test_the_limits_hold_for_files_and_pipes(saved, monkeypatch):
    monkeypatch.setattr(table.Table, "most_rows", 2)
    with pytest.raises(InputError, match="more rows than the limit of 2"):
        read(saved(CLEAN))
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 10)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    for source in (saved(CLEAN), "-"):
        with pytest.raises(InputError, match="larger than the limit of 10 bytes"):
            read(source)

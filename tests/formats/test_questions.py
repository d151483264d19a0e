"""Each kind of question gives its triplets, and no answer is left unread. `/` separates lines."""

import re
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from lloc_opt import InputError, read, read_answers, solve
from lloc_opt.api.inputs import as_instance
from lloc_opt.cli.main import main

ODD = "a,b,c,odd / 1,2,3,3 / 1,2,3,1"
COUNTED = "ref,s1,s2,n_s1_farther,n / p,q,r,1,5 / q,p,r,2,5 / r,p,q,4,5"
JSPSYCH = 'stimulus,choices,response / p,"[""q"",""r""]",0 / p,"[""q"",""r""]",1 / q,"[""p"",""r""]",0'


@pytest.fixture
def typed(saved):
    return lambda text: saved(text.replace(" / ", "\n") + "\n")


def triplets(instance):
    return " ".join(sorted("".join(map(str, row)) for row in instance.label_rows()))


@pytest.mark.parametrize(
    ("text", "options", "violated", "total"),
    [
        (ODD, {"columns": "a,b,c", "odd": "odd"}, 1, 4),
        (COUNTED, {"columns": "ref,s2,s1", "count": "n_s1_farther", "out_of": "n"}, 4, 15),
        (JSPSYCH, {"columns": "stimulus,choices", "chosen": "response", "index_from": 0}, 1, 3),
        (
            JSPSYCH,
            {"columns": "stimulus,choices", "answer": "response", "first_closer": 0, "second_closer": 1},
            1,
            3,
        ),
    ],
)
def test_the_optimum(typed, text, options, violated, total):
    result = solve(read(typed(text), **options))
    assert (result.violated, result.total_weight, result.status) == (violated, total, "optimal")


CHOSEN, RANKED = "rba rbd rca rcd", "rba rbc rbd rca rcd rda"
XYZ = {"columns": "x,y,z"}
KEYS = {**XYZ, "answer": "key_resp.keys"}
QUALTRICS = 'x,y,z,Q1 / A,B,C,Which is odd? / "{""ImportId"":""x""}",y,z,q / a,b,c,c'
WIDE = {"columns": "ref,s1,s2,s3,s4"}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("x,y,z,k / a,b,c,b", {"columns": "x,y,z", "odd": "k"}, "acb cab"),
        ("x,y,z,k / a,b,c,b", {"columns": "x,y,z", "central": "k"}, "abc cba"),
        ("x,y,z,k / a,b,c,y", {"columns": "x,y,z", "odd": "k"}, "acb cab"),
        ("x,y,z,k / a,b,c,2 / a,b,c,", {"columns": "x,y,z", "odd": "k", "index_from": 1}, "acb cab"),
        ("x,y,z / a,c,b", {"columns": "x,y,z", "odd": "z"}, "acb cab"),
        ("a c b", {"columns": [1, 2, 3], "odd": 3}, "acb cab"),
        ("shown,k / ['a' 'b' 'c'],1", {"columns": "shown", "odd": "k", "index_from": 0}, "acb cab"),
        ("ref,s1,s2,s3,s4,k1,k2 / r,a,b,c,d,c,b", {**WIDE, "chosen": "k1,k2"}, CHOSEN),
        ("ref,s1,s2,s3,s4,k / r,a,b,c,d,c;b", {**WIDE, "chosen": "k"}, CHOSEN),
        ("ref,s1,s2,s3,s4,k / r,a,b,c,d,[1 2]", {**WIDE, "chosen": "k", "index_from": 0}, CHOSEN),
        ("ref,s1,s2,s3,s4 / r,b,c,a,d", {**WIDE, "chosen": "s1,s2"}, CHOSEN),
        ("ref,yes,no / r,b|c,a|d / a,b,r", {"columns": "ref,yes,no", "chosen": "yes"}, f"abr {CHOSEN}"),
        (
            "ref,s1,s2,s3,s4,k / r,a,b,,,b / r,a,b,c,d,late",
            {**WIDE, "chosen": "k", "no_answer": "late"},
            "rba",
        ),
        ("ref,s1,s2,s3,s4,k / r,a,b,c,d,\"['s2', 's3', 's4', 's1']\"", {**WIDE, "ranked": "k"}, RANKED),
        ("ref,s1,s2,s3,s4,k1,k2 / r,a,b,c,d,b,c", {**WIDE, "ranked": "k1,k2"}, RANKED.removesuffix(" rda")),
        ("ref,s1,s2,s3,s4 / r,b,c,d,a", {"columns": "ref", "ranked": "s1,s2,s3,s4"}, RANKED),
        ("ref,order / r,b > c > d > a", {"columns": "ref", "ranked": "order"}, RANKED),
        ("ref,order / r,b = c > d = a", {"columns": "ref", "ranked": "order"}, CHOSEN),
        ('ref,shown,k / r,"c(a, b, c, d)","c(b, c)"', {"columns": "ref,shown", "chosen": "k"}, CHOSEN),
        ("ref;x;y;k / 0,5;1,5;2;1,5", {"columns": "ref,x,y", "chosen": "k"}, "0.51.52"),
        ("ref,x,y,z,rx,ry,rz / r,a,b,c,2,3,1", {"columns": "ref,x,y,z", "ranks": "rx,ry,rz"}, "rab rca rcb"),
        ("ref,a,b,c / r,2,,1 / a,,,", {"columns": "ref", "ranks": "a,b,c"}, "rab rca rcb"),
        ("ref,x,y,z,k / r,a,b,NA,a", {"columns": "ref,x,y,z", "chosen": "k"}, "rab"),
        ("ref,x,y,k / r,<a;1>,<b>,<b>", {"columns": "ref,x,y", "chosen": "k"}, "r<b><a;1>"),
        ("ref,x,y / r,a b,c / a,r,b / b,a,r", {"columns": "ref,x,y", "chosen": "x"}, "arb bar rac rbc"),
        (QUALTRICS, {"columns": "x,y,z", "odd": "Q1"}, "abc bac"),
        ("x,y,z,key_resp.keys / a,b,c,['j']", {**KEYS, "first_closer": "f", "second_closer": "j"}, "acb"),
        ("x,y,z,observer,RT (ms),lab / a,b,c,p,310,A / a,c,b,q,550,A / b,a,c,q,1,A", XYZ, "abc acb bac"),
        ("anchor,near,far,sure,left,right / a,b,c,1,c,b / a,c,b,0,c,b", {}, "abc acb"),
        ("anchor,near,far / % a,b,c", {}, "% abc"),
        ("| anchor | near | far | / |---|---|---| / | a | b | c |", {}, "abc"),
        ("Trial,Response,s1,s2,s3 / 0,1,a,b,c / 1,0,a,b,d", {}, "bac bda"),
        (
            "stimulus,choices,k / Welcome,,space / r,a b,1",
            {"columns": "stimulus,choices", "chosen": "k", "index_from": 0},
            "rba",
        ),
    ],
)
def test_the_triplets(typed, text, options, expected):
    assert triplets(read(typed(text), **options)) == expected


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(
        st.tuples(st.permutations("abcdefg"), st.integers(2, 6), st.integers(1, 5)), min_size=1, max_size=5
    )
)
def test_lists_of_any_length_in_a_frame(trials):
    rows = [(order[0], sorted(order[1 : size + 1]), order[1 : min(size, k + 1)]) for order, size, k in trials]
    frame = pd.DataFrame(rows, columns=["ref", "shown", "picked"])
    for question in ("chosen", "ranked"):
        expected = []
        for trial, (ref, shown, picked) in enumerate(rows):
            pairs = [(near, far) for near in picked for far in shown if far not in picked]
            pairs += combinations(picked, 2) if question == "ranked" else []
            expected += [(trial, (ref, *pair)) for pair in pairs]
        instance = read(frame, columns=["ref", "shown"], **{question: "picked"})
        assert sorted(zip(instance.trials.tolist(), instance.label_rows(), strict=True)) == sorted(expected)


def test_each_triplet_keeps_its_trial_count_weight_line_and_group(typed):
    text = "a,b,c,odd,n,weight,who / 1,2,3,3,2,0.5,p / 1,2,3,1,0,1,p / 1,2,4,1,3,2,q / 1,2,4,2,1,1,q"
    answers = read_answers(typed(text), columns="a,b,c", odd="odd", count="n")
    instance = answers.instance
    assert instance.trials.tolist() == [0, 0, 1, 1, 2, 2]
    assert instance.counts.tolist() == [2, 2, 3, 3, 1, 1]
    assert instance.total_weight == 16
    assert answers.lines.tolist() == [2, 2, 4, 4, 5, 5]
    group = answers.split_by("who")["q"]
    assert (group.trials.tolist(), group.counts.tolist(), group.num_items) == ([1, 1, 2, 2], [3, 3, 1, 1], 3)


def test_a_count_is_no_weight(typed):
    path = typed("anchor,near,far,k,m / a,b,c,4,1")
    assert read(path, weight="k").counts is None
    assert read(path, count="k").counts.tolist() == [4]
    both = read(path, count="k", against="m")
    assert (both.label_rows(), both.counts.tolist(), both.trials) == (
        [tuple("abc"), tuple("acb")],
        [4, 1],
        None,
    )


def test_an_array_takes_the_options_of_a_file_with_no_header():
    assert triplets(read(np.array([[1, 2, 3, 2]]), columns=[1, 2, 3], central=4)) == "123 321"


def test_tensors_hold_signed_counts():
    dense = np.zeros((3, 3, 3), int)
    dense[0, 1, 2], dense[1, 0, 2] = 1, -2
    pydata = SimpleNamespace(coords=np.argwhere(dense).T, data=dense[dense != 0], shape=dense.shape, nnz=2)
    pydata.asformat = lambda _: pydata
    for tensor in (dense, pydata, scipy.sparse.csr_matrix(dense.reshape(3, 9))):
        instance = as_instance(tensor, [3, 1])
        assert (instance.label_rows(), instance.counts.tolist()) == ([(0, 1, 2), (1, 2, 0)], [1, 2])
        assert instance.total_weight == 5
    with pytest.raises(InputError, match="has shape"):
        as_instance(scipy.sparse.eye(8))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (ODD, {"columns": "a,b,c"}, "column 'odd' looks like the answer"),
        (ODD.replace("odd", "k"), {"columns": "a,b,c"}, "--odd, --central, --chosen or --ranked"),
        ("1,2,3,3 / 1,2,3,1", {"columns": "1,2,3"}, "column '4' looks like the answer"),
        (
            "ref,s1,s2,k / p,q,r,\"['s2', 's1']\"",
            {"columns": "ref,s1,s2"},
            "column 'k' looks like the answer",
        ),
        ("ref,s1,s2,R / p,q,r,0 / p,q,r,1 / q,p,r,0", {"columns": "ref,s1,s2"}, "column 'R' looks like"),
        (JSPSYCH, {"columns": "stimulus,choices"}, "column 'response' looks like the answer"),
        (JSPSYCH, {"columns": "stimulus,choices", "chosen": "response"}, "--index-from 0"),
        (
            JSPSYCH,
            {"columns": "stimulus,choices", "chosen": "response", "index_from": 1},
            "line 2: the answer '0'",
        ),
        ("ref,l,r,l_votes,r_votes / x,y,z,7,3", {"columns": "ref,l,r"}, "--count l_votes"),
        (
            "ref,target1,target2,pick / x,y,z,y",
            {"columns": "ref,target1,target2"},
            "column 'pick' looks like",
        ),
        ("r,x,y,z,k1,k2 / r,a,b,c,a,b", {"columns": "r,x,y,z", "chosen": "k1"}, "column 'k2' looks like"),
        ("x,y,z,k / " + "a,b,c,0 / " * 250 + "a,b,c,1", XYZ, "column 'k' looks like the answer"),
        ("x,y,z,k / a,b,c,-30 / a,c,b,12 / b,a,c,44", XYZ, "column 'k' looks like the answer"),
        ("x,y,z,hit,Answer.label / a,b,c,h,Image A / a,c,b,i,Image B", XYZ, "ignore 'hit', 'Answer.label'"),
        ("1,1,2,3,1 / 2,2,1,3,0", {"columns": "2,3,4"}, "ignore '1', '5'"),
        ("ref,source1,source2,k / a,b,c,1 / a,c,b,2", {"columns": "ref,source1,source2"}, "column 'k'"),
        ("anchor,near,far,picked / a,b,c,b / a,c,b,b", {}, "column 'picked' looks like"),
        ("anchor,near,far,correct / a,b,c,0", {}, "column 'correct' looks like"),
        ("x,y,z,k / a,b,c,a", {**XYZ, "odd": "z"}, "column 'k' looks like"),
        ("x,y,z,nx,ny / a,b,c,3,1", {**XYZ, "odd": "x", "count": "nx"}, "a row of its own"),
        ("x,y,z,left,right / a,b,c,3,1", {**XYZ, "count": "left"}, "--against right"),
        ("r,x,y,z,best,next / r,a,b,c,a,c", {"columns": "r,x,y,z", "ranked": "best"}, "column 'next'"),
        ("r,s1,s2,s3,k / r,a,b,c,a", {"columns": "r,s1,s2", "chosen": "k"}, "column 's3'"),
        (
            "r,x,y,z,k1,k2 / r,a,b,c,,b",
            {"columns": "r,x,y,z", "ranked": "k1,k2"},
            "earlier choice is missing",
        ),
        ("r,x,y,rx,ry / r,a,b,2,1", {"columns": "r,x,y", "ranked": "rx,ry"}, "use --ranks"),
        ('r,yes,no / r,"a,b","c,d"', {"columns": "r,yes,no", "chosen": "yes"}, "'a,b' may be a list"),
        ("anchor,near,far / 1.1,1.2,1.3 / 1.2,1.10,1.3", {}, "looks like"),
        ("resp,S1,S2,S3,n / 1,1,2,3,4 / 0,1,2,3,2", {}, "--count n"),
        (COUNTED, {"columns": "ref,s1,s2"}, "--count n_s1_farther"),
        (COUNTED, {"columns": "ref,s2,s1", "count": "n_s1_farther"}, "--out-of"),
        (
            COUNTED,
            {"columns": "ref,s2,s1", "count": "n", "out_of": "n_s1_farther"},
            "line 2: the count 5 is more",
        ),
        ("anchor,near,far,n / a,b,c,0.5", {"count": "n"}, "line 2: count '0.5' is not a whole number"),
        ("x,y,z,k / a,b,c,d", {"columns": "x,y,z", "odd": "k"}, "line 2: the answer 'd'"),
        ("x,y,z,k / a,b,c,a;b", {"columns": "x,y,z", "odd": "k"}, "line 2: the answer 'a;b'"),
        ("x,y,z,k / a,b,c,b b", {"columns": "x,y,z", "ranked": "k"}, "names one twice"),
        ("ref,shown / r,a b c", {"columns": "ref,shown"}, "use --chosen or --ranked"),
        ("x,y,z,key,note / 1,2,3,, / 2,3,1,,", {}, "the first row, 'x', 'y', 'z', 'key', 'note',"),
        ("center,left,right,answer / a,b,c,#REF!", {}, "line 2: the answer '#REF!'"),
        ("anchor,near,far / a,b,#DIV/0!", {}, "line 2: an item is the spreadsheet error"),
        ("anchor,near,far / 1.1,2,3 / 1.10,3,2", {}, "looks like"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_what_would_be_misread_is_refused(typed, text, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(typed(text), **options)


def test_the_column_that_groups_the_rows_is_no_answer(typed):
    path = typed("x,y,z,method / a,b,c,new / b,c,a,old")
    assert (
        CliRunner().invoke(main, ["solve", str(path), "--columns", "x,y,z", "--by", "method"]).exit_code == 0
    )


def test_a_note_says_what_was_assumed(typed):
    assert (
        "3 of the 6 columns went unused" in read(typed("0,1,2,1,0,2 / 0,1,2,2,1,0"), columns="1,2,3").notes[0]
    )
    assert "start on line 2" in read(typed("Day one / 0,1,2")).notes[1]
    assert "read as anchor, near, far" in read(typed("0,1,2")).notes[0]
    assert "Unused columns: 'rt'" in read(typed("x,y,z,rt / a,b,c,0.4"), columns="x,y,z").notes[0]


def test_equal_numbers_are_one_item(typed):
    path = typed("anchor,near,far / 30,27.5,40.0 / 30,30.0,40.0 / 40,42.5,30.0 / 40,30.0,27.5")
    assert read(path).labels == ("30", "27.5", "40", "42.5")
    assert read(path, exact_labels=True).num_items == 6
    assert read(typed("anchor,near,far / 0.5,0.25,1.00 / 1,0.50,0.25")).labels == ("0.5", "0.25", "1")

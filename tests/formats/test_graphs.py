from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lloc_opt import InputError
from lloc_opt.formats.graphs import read_graph
from lloc_opt.formats.layout import LAYOUTS

NAMED = {("a", "b"): 3, ("b", "c"): 2, ("c", "a"): 1}
NUMBERED = {(0, 1): 3, (1, 2): 2, (2, 0): 1}
VOTES = {("a", "b"): 2, ("b", "a"): 1, ("a", "c"): 3, ("b", "c"): 3}


@pytest.fixture(scope="module")
def arcs_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("graphs") / "graph"

    def read(text, layout=None):
        path.write_bytes(text.encode())
        graph, arcs = read_graph(path, layout), Counter()
        for tail, head, weight in zip(graph.tails, graph.heads, graph.weights, strict=True):
            arcs[graph.labels[tail], graph.labels[head]] += graph.weight_of(weight)
        return dict(arcs)

    return read


@pytest.mark.parametrize(
    ("text", "arcs"),
    [
        ("a b 3\nb c 2\nc a 1\n", NAMED),
        ("# made by hand\n\n a  b\t3 \nb c 2\n\nc a 1", NAMED),
        ("\ufeffSource,Target,Weight\r\na,b,3\r\nb,c,2\r\nc,a,1\r\n", NAMED),
        ("My graph\nweight;to;from;kind\n3,0;b;a;x\n2;c;b;x\n1;a;c;y\n", NAMED),
        ("parent\tchild\tweight\na\tb\t3\nb\tc\t2\nc\ta\t1\n", NAMED),
        ('"","from","to","weight"\n"1","a","b",3\n"2","b","c",2\n"3","c","a",1\n', NAMED),
        ("a b\na b\na b\nb c\nb c\nc a\n", NAMED),
        (",a,b,c\na,0,3,0\nb,0,0,2\nc,1,0,0\n", NAMED),
        ("a b c\na 0 3 0\nb 0 0 2\nc 1 0 0\n", NAMED),
        ("u v\n007 7\n7 007\n", {("007", "7"): 1, ("7", "007"): 1}),
        ("New York,Rome\nRome,Rome\n", {("New York", "Rome"): 1, ("Rome", "Rome"): 1}),
        ("3\n 9 3 0\n 0 9 2\n 1 0 9\n", NUMBERED),
        ("A title of some words\n3\n0 3 0 0 0\n2 1 0 0\n", NUMBERED),
        ("7,3,0,0\n0,0,2,0\n1,0,0.0,0\n0,0,0,0\n", NUMBERED),
        (",0,1,2\n0,0,3,0\n1,0,0,2\n2,1,0,0\n", {(str(u), str(v)): w for (u, v), w in NUMBERED.items()}),
        ("Ann: a b c\nBo: b a c\nCy: a b c\n", VOTES),
        ("1: a > b > c\n2: b > a > c\n3: a > b > c\n", VOTES),
        ("# NUMBER VOTERS: 3\n2: a,b,c\n1: b,a,c\n", VOTES),
    ],
)
def test_files_as_people_write_them(arcs_of, text, arcs):
    assert arcs_of(text) == arcs


def test_a_layout_settles_what_the_contents_leave_open(arcs_of):
    text = "1 2 3\n2 3 1\n3 1 2\n"
    assert arcs_of(text, "edges") == {("1", "2"): 3, ("2", "3"): 1, ("3", "1"): 2}
    assert sum(arcs_of(text, "matrix").values()) == 18
    assert sum(arcs_of(text, "lolib").values()) == 12
    assert sum(arcs_of(text, "rankings").values()) == 9
    assert arcs_of("x: a b\ny: b c\n", "rankings") == {("a", "b"): 1, ("b", "c"): 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1 3\n1 2 2\n2 0 1\n", "3 arcs or a 3 by 3 matrix"),
        ("1 2 3\n2 3 1\n3 1 2\n1 3 2\n", "may be rankings"),
        ("3 3\n0 1\n1 2\n2 0\n", "line 1: this may be an arc, or count"),
        ("a b 1\nb c -1\n", "line 2: weight '-1' is negative"),
        ("a b 1\nb c\n", "line 2: the weight is missing"),
        ("a b\nc\nd e\n", "line 2: the item in column '2' is missing"),
        ("a b 1 2\nb c 1 2\n", "an arc has a tail"),
        ("from,to,year\na,b,1999\n", "--weight year"),
        ("source target\nsource a\na target\n", "names a column and a node"),
        ("3\n0 1 0\n0 0 1\n", "has 9 numbers, not 6"),
        ("2\n0 1\nx 0\n", "line 3: weight 'x' is not a number"),
        ("0 1 0 0\n0 0 1\n0 0 0 1\n1 0 0 0\n", "line 2: a matrix of 4 rows needs 4 numbers"),
        (",a,b,c\na,0,3,0\nc,1,0,0\nb,0,0,2\n", "same distinct names"),
        ("x: a b c\ny: a b\n", "line 2: it lacks 'c'"),
        ("x: a b\ny: a b a\n", "line 2: 'a' is ranked twice"),
        ("source,target\n", "there are no arcs"),
        ("", "the file is empty"),
        ("5: a,b\n2: b,a\n", "names or counts"),
    ],
)
def test_doubt_and_damage_get_a_message(arcs_of, text, message):
    with pytest.raises(InputError, match=message):
        arcs_of(text)


@settings(derandomize=True, deadline=None, max_examples=250)
@given(
    st.lists(st.sampled_from([*'0123ab ,;\t\n\n\r:#"-.', "from,to", "weight", "x: ", "0 1\n"]), max_size=20),
    st.sampled_from([None, None, *LAYOUTS]),
)
def test_any_text_gives_a_graph_or_a_message(arcs_of, pieces, layout):
    try:
        weights = arcs_of("".join(pieces), layout).values()
    except InputError:
        return
    assert all(weight >= 0 for weight in weights)

"""Results and rankings as people keep them. `/` separates lines."""

import re
from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import SHARED_DATA, needs_public_data

from lloc_opt import InputError, feedback_arc_set, read_graph
from lloc_opt.api.inputs import graph_from

GAMES = "player1,player2,win1,win2 / ash,birch,7,3 / birch,cedar,6,4 / cedar,ash,8,2"
RANKS = "ash,birch,cedar,elm / 2,3,1,4 / 2,3,1,4 / 2,4,1,3"
NAMES = " / ".join(
    f"# ALTERNATIVE NAME {k}: {name}" for k, name in enumerate(["ash", "birch", "cedar", "elm"], 1)
)
PREFLIB = f"# DATA TYPE: toc / {NAMES} / 3: 1,2,{{3,4}} / 2: 3,1,{{2,4}} / 1: 4,{{1,2,3}}"
BALLOTS = "voter,first,second,third / v1,ash,birch,cedar / v2,ash,cedar,birch / v3,ash,birch,"
RANKINGS = {"layout": "rankings"}


@pytest.fixture
def graph_in(saved):
    return lambda text, **options: read_graph(saved(text.replace(" / ", "\n") + "\n"), **options)


@pytest.mark.parametrize(
    ("text", "options", "weight", "total"),
    [
        ("# a remark / " * 210 + "a, b / b, c / c, a", {}, 1, 3),
        ("winner_name,loser_name / ash,birch / birch,cedar / cedar,ash", {}, 1, 3),
        (
            "date,winner,loser,score / 1 May,ash,birch,21 / 2 May,birch,cedar,15 / 3 May,cedar,ash,18",
            {},
            1,
            3,
        ),
        (GAMES, {"columns": "player1,player2", "count": "win1", "against": "win2"}, 11, 30),
        (
            "a,b,winner / x,y,a / x,y,b / y,z,a / x,z,tie",
            {"columns": "a,b", "winner": "winner", "no_answer": "tie"},
            1,
            3,
        ),
        ("# arcs go from left to right / a b / b a", {}, 1, 2),
        ("x: (a,b),c / y: c,(b,a)", {}, 2, 4),
        ('"Ann: a, b, c" / "Bo: c, b, a"', {}, 3, 6),
        ("Ann:;a;b / Bo:;b;a", RANKINGS, 1, 2),
        ("x: a ~ b > c", {}, 0, 2),
        ("a,b / , / b,a", {}, 1, 2),
        ("a b 0,5 / b a 1,5", {}, 0.5, 2),
        ("% from KONECT / 1 2 / 2 1 / 2 3", {}, 1, 3),
        ("Paris,Rome / Rome,PARIS", {"exact_labels": True}, 0, 2),
        (",a,b,c / a,-,3, / b,,-,2 / c,1,,", {}, 1, 6),
        ("c a remark / p sp 3 3 / a 1 2 5 / a 2 3 4 / c another / a 3 1 2", {}, 2, 11),
        (PREFLIB, {}, 7, 28),
        (f"# {'long ' * 100} / " * 250 + PREFLIB, {}, 7, 28),
        ("# DATA TYPE: soi / 3: 1,2 / 1: 2,1,3", {}, 1, 6),
        ("j1: ash > birch=cedar > elm", {}, 0, 5),
        ("[[2], [3], [1]]", RANKINGS, 0, 3),
        ("[[2], [3], [1]] / [[1], [2, 3]]", RANKINGS, 2, 5),
        (RANKS, {"layout": "ranks"}, 1, 18),
        ("judge,ash,birch,n / 7,1,2,5 / 8,2,1,2 / 9,,1,4", {"layout": "ranks", "count": "n"}, 2, 7),
        (BALLOTS, {**RANKINGS, "columns": "first,second,third"}, 1, 7),
        ("a c / b c / d e", RANKINGS, 0, 3),
        ("x: a -> b >= c", {}, 0, 2),
        ('"a" "b" / "1" 1 2 / "2" 2 1', {"layout": "ranks"}, 1, 2),
        ("group,a,b,c / 1,1,2,0 / 2,0,2,1", {"layout": "ranks", "no_answer": 0}, 0, 2),
        ("x,y,z / a,skip,b / b,a,NA", {**RANKINGS, "columns": "x,y,z", "no_answer": "skip"}, 1, 2),
        ("source,target,weight,n / a,b,2,4 / b,a,1,9", {}, 1, 3),
        ("order,n / a>b>c,5 / b>a>c,2", {**RANKINGS, "columns": "order", "count": "n"}, 2, 21),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "",
)
def test_the_optimum(graph_in, text, options, weight, total):
    result = feedback_arc_set(graph_in(text, **options))
    assert (result.weight, result.total_weight, result.status) == (weight, total, "optimal")


def test_the_items_have_their_names(graph_in):
    assert feedback_arc_set(graph_in(RANKS, layout="ranks")).order == ["cedar", "ash", "birch", "elm"]
    assert (
        graph_in(PREFLIB).labels
        == graph_in("j1: ash > birch=cedar > elm").labels
        == ("ash", "birch", "cedar", "elm")
    )
    assert graph_in("[[2], [3], [1]]", **RANKINGS).labels == ("2", "3", "1")
    assert graph_in("x,y,k,m / a,b,1,0 / b,c,0,0", columns="x,y", count="k", against="m").labels == tuple(
        "abc"
    )
    assert graph_in("p sp 3 1 / a 3 1 5").labels == ("3", "1", "2")


def test_a_stored_certificate_may_know_preflib_items_by_number(graph_in):
    assert graph_in(PREFLIB, known_as=["4", "3", "2", "1"]).labels == ("1", "2", "3", "4")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("home,away / ash,birch / birch,cedar / cedar,ash", {}, "'home', 'away', may be a header"),
        ("Paris,Rome / Rome,Oslo / Oslo,Paris / PARIS,Oslo", {}, "line 4: 'PARIS' looks like 'Paris'"),
        (GAMES, {}, "--columns A,B"),
        (GAMES, {"columns": "player1,player2"}, "--count win1"),
        (GAMES, {"columns": "player1,player2", "count": "win1"}, "--against"),
        ("a,b,victor / x,y,x / y,z,z", {"columns": "a,b"}, "column 'victor' looks like the answer"),
        (RANKS, {}, "--layout ranks"),
        (RANKS, RANKINGS, "--layout ranks"),
        ("item,j1,j2 / ash,1,2 / birch,2,1 / cedar,3,3", {"layout": "ranks"}, "a row is one ranking"),
        (BALLOTS, RANKINGS, "line 1: no other row ranks these items"),
        (BALLOTS.partition(" / ")[2], RANKINGS, "may be a voter"),
        ("x: Tea milk / y: milk tea / z: tea milk", {}, "line 1: 'Tea' looks like 'tea'"),
        ("3,a,b,c / 3,b,a,c / 1,c,a,b", RANKINGS, "may be a voter or a count"),
        ("x: a > b, c / y: a > b > c", RANKINGS, "'b, c' may be a tie"),
        ("x y 3 / a b / b c", {}, "line 2: the weight is missing"),
        ("1. a > b > c / 2. b > a > c", RANKINGS, "may be a voter"),
        (",,a,b / ,a,0,2 / ,b,1,0", {}, "is not a known one"),
        ("winner,loser,wins / a,b,3", {}, "--count wins"),
        ("home,away / a,b / c,d", {}, "may be a header"),
        ("source,target,type / a,b,Undirected", {}, "undirected"),
        ("winner,loser,draw / a,b,False / b,c,True", {}, "column 'draw'"),
        ("a,b,c / 1,2,0", {"layout": "ranks"}, "line 2: the rank '0'"),
        ("a,b,c,5 / b,a,c,2", RANKINGS, "the last cell of each row may be"),
        ("north,a,b,c / north,b,a,c / south,a,c,b", RANKINGS, "the first cell of each row may be"),
        (",a,b,Total / a,0,2,2 / b,1,0,1 / Total,1,2,3", {}, "looks like a margin"),
        ("p sp 3 0", {}, "there are no arcs"),
        ("p sp 3 3 / a 1 2 5", {}, "it announces 3 arcs, but has 1"),
        ("p edge 2 1 / e 1 2", {}, "line 2: this edge has no direction"),
    ],
)
def test_what_would_be_misread_is_refused(graph_in, text, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        graph_in(text, **options)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.dictionaries(st.sampled_from("abcde"), st.integers(1, 3), min_size=1), min_size=1, max_size=5)
)
def test_ties_and_gaps_give_the_same_votes_as_tiers_and_as_ranks(ballots):
    expected = {}
    for ballot in ballots:
        for better, worse in combinations(sorted(ballot, key=ballot.get), 2):
            if ballot[better] < ballot[worse]:
                expected[better, worse] = expected.get((better, worse), 0) + 1
    tiers = [[{item for item in ballot if ballot[item] == rank} for rank in (1, 2, 3)] for ballot in ballots]
    frame = pd.DataFrame(ballots)
    for graph in (graph_from(tiers, "rankings"), read_graph(frame, "ranks", columns=frame.columns)):
        arcs = zip(graph.tails, graph.heads, graph.weights, strict=True)
        assert {(graph.labels[u], graph.labels[v]): graph.weight_of(w) for u, v, w in arcs} == expected


def test_a_frame_of_results_is_read_by_its_header():
    assert graph_from(pd.DataFrame({"loser": ["b"], "winner": ["a"]})).labels == ("a", "b")
    assert graph_from(pd.DataFrame({"target": ["b"], "source": ["a"]}), "edges").labels == ("a", "b")


def test_a_frame_of_rankings_may_have_voters_gaps_and_ties():
    frame = pd.DataFrame({"voter": ["p", "q"], "first": ["a", {"b", "c"}], "second": [None, "a"]})
    graph = graph_from(frame, "rankings")
    assert (graph.labels, graph.rows.tolist()) == (("a", "b", "c"), [[1, 0], [2, 0]])


@needs_public_data
def test_a_preflib_file_as_published():
    graph = read_graph(SHARED_DATA / "fas" / "kemeny" / "nasa.toc")
    assert set(graph.labels) == {f"Trajectory {number}" for number in range(1, 33)}

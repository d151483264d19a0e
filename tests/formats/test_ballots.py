"""Counts, ranks, scores and totals in the files of `lloc fas`."""

import pytest

from lloc_opt import InputError, feedback_arc_set, read, read_graph, verify
from lloc_opt.formats import rankings

PREFLIB = """# DATA TYPE: soi
# NUMBER ALTERNATIVES: 3
# NUMBER VOTERS: 5
# ALTERNATIVE NAME 1: tea
# ALTERNATIVE NAME 2: gin
# ALTERNATIVE NAME 3: ale
3: 1,2
2: 2,1
"""
GAMES = "home,away,home_score,away_score\nA,B,1,0\nA,B,1,0\nB,A,5,0\nC,A,2,2\n"


def answer(graph):
    result = feedback_arc_set(graph)
    return result.order, result.weight, result.total_weight


def test_a_count_on_some_ballots_is_kept(saved):
    assert answer(read_graph(saved("10:a,b,c\nc,b,a\nc,b,a\n"), "rankings")) == (["a", "b", "c"], 6, 36)


@pytest.mark.parametrize(
    "text",
    ["10,a,b,c\nc,b,a\nc,b,a\n", "a b c x10\nc b a\nc b a\n", "2: a,b\n3: b,a\n", "10: a,b\nann: b,a\nb,a\n"],
)
def test_what_may_be_a_count_is_never_an_item_or_a_name(saved, text):
    with pytest.raises(InputError, match="count"):
        read_graph(saved(text), "rankings")


def test_ranks_from_zero(saved):
    path = saved("tea,gin,ale\n0,1,2\n0,2,1\n")
    with pytest.raises(InputError, match="if 0 is the best rank, give --index-from 0"):
        read_graph(path, "ranks")
    assert answer(read_graph(path, "ranks", index_from=0))[0][0] == "tea"
    instance = read(saved("to,tea,gin\nale,1,0\n"), columns="to", ranks="tea,gin", index_from=0)
    assert instance.label_rows() == [("ale", "gin", "tea")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PREFLIB.removesuffix("2: 2,1\n"), "announces 5 voters, but it has 3"),
        (PREFLIB.replace("2: 2,1", "2: 4,1"), "more alternatives than the 3"),
        ("p sp 2 2\na 1 2\na 2 7\n", "announces 2 nodes, but has a node 7"),
    ],
)
def test_a_file_is_held_to_its_own_totals(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_graph(saved(text))


def test_an_alternative_that_nobody_ranks_is_in_the_order(saved):
    result = feedback_arc_set(saved(PREFLIB))
    assert sorted(result.order) == ["ale", "gin", "tea"]
    assert any("2 groups" in note for note in result.notes)


def test_a_stored_certificate_without_that_alternative_still_verifies(saved, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(rankings, "_alternatives", lambda *_: ["tea", "gin"])
        feedback_arc_set(saved(PREFLIB), certificate=tmp_path / "proof")
    assert verify(saved(PREFLIB), tmp_path / "proof").value == 2


def test_the_higher_score_wins(saved):
    with pytest.raises(InputError, match="--scores A,B, where column A has the score of 'home'"):
        read_graph(saved(GAMES), columns="home,away")
    graph = read_graph(saved(GAMES), columns="home,away", scores="home_score,away_score")
    order, *weights = answer(graph)
    assert ([team for team in order if team != "C"], len(order), weights) == (["A", "B"], 3, [1, 3])
    assert graph.notes == ("Draws and games with no score were skipped: 1.",)


def test_unconnected_ballots_get_their_note_in_python_too():
    assert "2 groups" in feedback_arc_set([["a", "b"], ["c", "d"]], layout="rankings").notes[0]

import numpy as np
import pytest

from lloc_opt import InputError, Instance, solve
from lloc_opt.problem import indexing, questions


def test_a_list_may_mix_triplets_and_quadruples():
    rows = [("a", "b", "c"), ("c", "d", "a", "b"), ("a", "c", "c", "d")]
    assert Instance.from_rows(rows).label_rows() == [("a", "b", "a", "c"), *rows[1:]]
    assert solve(rows).violated == 1


def test_a_row_of_another_length_is_named():
    with pytest.raises(InputError, match="row 1: a comparison has 3 or 4 items, not 2"):
        Instance.from_rows([(1, 2, 3), (1, 2)])


@pytest.mark.parametrize("kind", [np.int64, np.uint8, float])
def test_a_large_array_is_numbered_as_a_list_is(kind, monkeypatch):
    monkeypatch.setattr(indexing, "_ROWS_AT_A_TIME", 7)
    array = np.random.default_rng(0).integers(0, 256, (100, 3)).astype(kind)
    looked_up, listed = Instance.from_rows(array), Instance.from_rows(array.tolist())
    assert repr(looked_up.labels) == repr(listed.labels)
    assert (looked_up.rows == listed.rows).all()


def test_too_many_rows_are_refused_unread():
    with pytest.raises(InputError, match="50,000,001 comparisons are more than the limit of 50,000,000"):
        solve(np.broadcast_to([np.nan, 1, 2], (50_000_001, 3)))


def test_too_many_distinct_questions_are_refused_but_repeats_are_not(monkeypatch):
    monkeypatch.setattr(questions, "MAX_QUESTIONS", 2)
    rows = [(0, 1, 2), (0, 2, 1), (1, 0, 2), (0, 1, 1, 2)]
    assert solve(rows).violated == 1
    with pytest.raises(InputError, match="3 distinct questions are more than the limit of 2"):
        solve([*rows, (2, 1, 0)])

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from lloc_opt import InputError, read
from lloc_opt.api.inputs import as_instance

QUESTIONS = np.array([[0, 1, 2], [1, 3, 2]])
ANSWERED = [(0, 1, 2), (1, 2, 3)]


def test_a_filtered_frame_keeps_its_labels_and_weights():
    frame = pd.DataFrame({"far": [2, 9, 3], "near": [1, 9, 2], "anchor": [0, 9, 1], "weight": [0.1, 1, 0.3]})
    instance = as_instance(frame[frame.far < 9].astype({"weight": "float32"}))
    assert instance.label_rows() == ANSWERED
    assert instance.total_weight == Fraction(2, 5)


@pytest.mark.parametrize("dtype", ["float64", "Int64", "object"])
def test_empty_rows_of_a_frame_are_skipped_with_their_weights(dtype):
    frame = pd.DataFrame(
        [ANSWERED[0], [None] * 3, ANSWERED[1]], columns=["anchor", "near", "far"], dtype=dtype
    )
    instance = as_instance(frame, pd.Series([1, 50, 2], index=[7, 8, 9]))
    assert repr(instance.label_rows()) == repr(ANSWERED)
    assert instance.weights.tolist() == [1, 2]


def test_a_frame_with_a_missing_item_names_the_row():
    with pytest.raises(InputError, match="row 1: the item in column 'near' is missing"):
        as_instance(pd.DataFrame({"anchor": ["a", "b"], "near": ["b", None], "far": ["c", "a"]}))


def test_a_frame_needs_known_names_or_none_or_a_mapping():
    assert as_instance(pd.DataFrame(ANSWERED)).label_rows() == ANSWERED
    frame = pd.DataFrame(QUESTIONS, columns=["ref", "left", "right"]).assign(chose_left=[True, False])
    with pytest.raises(InputError, match="columns="):
        as_instance(frame)
    instance = read(
        frame, columns=frame.columns[:3], answer="chose_left", first_closer=True, second_closer=False
    )
    assert instance.label_rows() == ANSWERED


def test_an_mlds_frame_presumes_the_order():
    assert as_instance(pd.DataFrame({"resp": [1], "S1": [1], "S2": [2], "S3": [3]})).design


@pytest.mark.parametrize(
    ("responses", "weights"),
    [([True, False], [1, 1]), ([1, -1], [1, 1]), ([3.0, -2.0], [3, 2]), (np.int8([0, -128]), [0, 128])],
)
def test_cblearn_responses_turn_and_weigh_their_rows(responses, weights):
    instance = as_instance((QUESTIONS, responses))
    assert instance.label_rows() == ANSWERED
    assert [instance.weight_of(weight) for weight in instance.weights] == weights


def test_counted_responses_are_counts_and_may_be_weighed():
    instance = as_instance((QUESTIONS, [3, -2]), [0.5, 1])
    assert (instance.counts.tolist(), instance.total_weight) == ([3, 2], 3.5)
    with pytest.raises(InputError, match="weights already"):
        as_instance((QUESTIONS, [0.5, 1.5]), [1, 1])


def test_a_list_may_mix_triplets_and_quadruples():
    assert as_instance([(0, 1, 2), (0, 1, 2, 3)]).label_rows() == [(0, 1, 0, 2), (0, 1, 2, 3)]


@pytest.mark.parametrize("responses", [[1, 0], [1, 2], ["left", "right"], [True], [1, np.nan], [True, None]])
def test_responses_are_never_guessed(responses):
    with pytest.raises(InputError):
        as_instance((QUESTIONS, responses))


@pytest.mark.parametrize(
    "two_rows", [np.array(ANSWERED), tuple(ANSWERED), tuple(np.array(ANSWERED)), ANSWERED]
)
def test_exactly_two_rows_are_two_rows(two_rows):
    assert as_instance(two_rows).label_rows() == ANSWERED

import pickle

import numpy as np
import pandas as pd
import pytest
from oracles import count_violated
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import lloc_opt
from lloc_opt.analysis.estimator import LineEmbedding

INSTANCE, POINTS = lloc_opt.generate("gauss", 7, 150, 0.05)
TRIPLETS = np.array(INSTANCE.label_rows(), np.uint32)


def test_the_embedding_is_the_optimum_by_object_index():
    embedding = LineEmbedding().fit_transform(TRIPLETS)
    assert embedding.shape == (7, 1)
    assert count_violated(TRIPLETS, embedding[:, 0]) == lloc_opt.solve(INSTANCE).violated
    assert abs(np.corrcoef(embedding[:, 0], POINTS)[0, 1]) > 0.98


def test_every_form_of_response_gives_the_same_fit_and_score():
    first_closer = TRIPLETS[:, 1] < TRIPLETS[:, 2]
    questions = np.where(first_closer[:, None], TRIPLETS, TRIPLETS[:, [0, 2, 1]])
    fitted = LineEmbedding().fit(TRIPLETS)
    expected = 1 - fitted.result_.violated / 150
    for responses in (first_closer, np.where(first_closer, 1, -1)):
        assert LineEmbedding().fit(questions, responses).score(questions, responses) == pytest.approx(
            expected
        )
    assert np.mean(fitted.predict(questions, "list-boolean") == first_closer) == pytest.approx(expected)
    assert np.mean((fitted.predict(questions) == TRIPLETS).all(axis=1)) == pytest.approx(expected)


def test_it_works_in_model_selection():
    assert cross_val_score(LineEmbedding(), TRIPLETS, cv=3).min() > 0.8
    search = GridSearchCV(LineEmbedding(), {"replicates": [0, 10]}, cv=2).fit(TRIPLETS)
    assert pickle.loads(pickle.dumps(search.best_estimator_)).score(TRIPLETS) > 0.85
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_).predict(TRIPLETS)


def test_weights_count_and_unseen_objects_lie_in_the_middle():
    fitted = LineEmbedding().fit([[0, 1, 3], [0, 3, 1]], sample_weight=[1, 2.5], n_objects=5)
    assert fitted.predict([[0, 1, 3]]).tolist() == [[0, 3, 1]]
    assert fitted.embedding_[[2, 4], 0].tolist() == [0.5, 0.5]
    assert fitted.score([[9, 2, 0]]) == (fitted.embedding_[0, 0] != 0.5)


@pytest.mark.parametrize(
    "rows", [[[0, 1, -2]], [[0, 1, 2.5]], [["a", "b", "c"]], [0, 1, 2], [[0, 1, 10**12]]]
)
def test_rows_that_are_no_indices_are_refused(rows):
    with pytest.raises(lloc_opt.InputError):
        LineEmbedding().fit(rows)


def test_more_than_one_dimension_is_refused():
    with pytest.raises(ValueError, match="n_components"):
        LineEmbedding(2).fit(TRIPLETS)


def test_counts_and_sample_weights_multiply_without_overflow():
    rows = [[0, 1, 2], [0, 2, 1], [1, 0, 2]]
    fitted = LineEmbedding().fit(rows, [2**32, 1, 1], sample_weight=[2**32 + 1, 2**33, 1])
    assert fitted.result_.violated == 8_589_934_592


def test_a_tensor_of_counts_fits_like_its_rows():
    tensor = np.zeros((7, 7, 7), int)
    np.add.at(tensor, tuple(TRIPLETS.T), 1)
    fitted = LineEmbedding().fit(tensor)
    assert fitted.result_.violated == lloc_opt.solve(INSTANCE).violated
    assert fitted.score(tensor) == pytest.approx(fitted.score(TRIPLETS))


def test_the_probit_method_gives_the_probit_scale():
    fitted = LineEmbedding(method="probit").fit(TRIPLETS)
    expected = lloc_opt.probit(TRIPLETS).positions
    assert fitted.embedding_[:, 0] == pytest.approx([expected[item] for item in range(7)], abs=1e-3)
    assert fitted.probit_.d_prime > 5
    with pytest.raises(lloc_opt.InputError, match="method"):
        LineEmbedding(method="logit").fit(TRIPLETS)


def test_transform_needs_no_rows_and_gives_frames_by_object():
    embedding, frame = LineEmbedding().fit(TRIPLETS).transform(), pd.DataFrame(TRIPLETS)
    estimator = clone(LineEmbedding().set_output(transform="pandas"))
    for output in (estimator.fit_transform(frame), estimator.transform(), estimator.transform(frame)):
        assert output.to_dict() == {"position": dict(enumerate(embedding[:, 0]))}


def test_counts_of_one_and_two_are_counts_in_every_fold():
    counts = np.random.default_rng(0).integers(1, 3, len(TRIPLETS))
    counts[0] = 3
    assert cross_val_score(LineEmbedding(), TRIPLETS, counts, cv=3, error_score="raise").min() > 0.7


def test_codes_of_one_and_two_are_still_refused():
    codes = np.random.default_rng(0).integers(1, 3, len(TRIPLETS))
    with pytest.raises(lloc_opt.InputError, match="fit as codes"):
        LineEmbedding().fit(np.where(codes[:, None] == 2, TRIPLETS[:, [0, 2, 1]], TRIPLETS), codes)

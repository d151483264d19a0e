"""A scikit-learn estimator that stands in for cblearn's `SOE(n_components=1)`."""

from collections.abc import Hashable
from typing import Any, Self

import numpy as np

try:
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils.validation import check_is_fitted, check_random_state
except ImportError as error:
    raise ImportError("LineEmbedding needs scikit-learn: pip install 'lloc-opt[sklearn]'") from error

from lloc_opt.analysis.model.probit import probit
from lloc_opt.analysis.violations.resampling import bootstrap
from lloc_opt.api.reversal import quick_fit
from lloc_opt.api.solving import solve
from lloc_opt.formats.responses import from_counts, from_responses, tensor_entries
from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.limits import MAX_ITEMS, require_at_most
from lloc_opt.problem.net import Net
from lloc_opt.problem.orders import Order
from lloc_opt.problem.result import Result
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run


class _Output(TransformerMixin, BaseEstimator):
    """scikit-learn turns what this returns into the container that `set_output` asks for."""

    def transform(self, X: Any) -> Any:
        return X

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(["position"], object)


class _ByObject:
    """The output has a row for each object, not for each row of `X`.

    In an estimator's own class, scikit-learn would wrap these methods to require `X` and to copy its index.
    """

    def transform(self: Any, X: Any = None) -> Any:
        """The embedding, whatever `X` is."""
        check_is_fitted(self)
        return _Output.transform(self, self.embedding_)

    def fit_transform(self: Any, X: Any, y: Any = None, **fit_options: Any) -> Any:
        return self.fit(X, y, **fit_options).transform()


class LineEmbedding(_ByObject, _Output):
    """The placement that violates least, the mean scale of `replicates`, or the scale of method "probit".

    `X` has rows `(anchor, near, far)`, or of two pairs, of object indices from 0. With `y` the rows are
    questions, and True or a positive count says that the first is the closer. `embedding_[i, 0]` is the
    position of object i, and `result_` the Result. An object that `fit` did not see lies at 0.5.

    >>> LineEmbedding().fit([[0, 1, 2], [2, 1, 0], [1, 0, 2]]).predict([[1, 2, 0]]).tolist()
    [[1, 0, 2]]
    """

    def __init__(
        self,
        n_components: int = 1,
        order: Order = None,
        replicates: int = 0,
        time_limit: float | None = 60,
        random_state: Any = 0,
        method: str = "optimum",
    ) -> None:
        self.n_components = n_components
        self.order = order
        self.replicates = replicates
        self.time_limit = time_limit
        self.random_state = random_state
        self.method = method

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, n_objects: int | None = None) -> Self:
        if self.n_components != 1:
            raise InputError(
                f"a line has one dimension, so n_components must be 1, not {self.n_components!r}"
            )
        questions, instance = _answers(X, y, sample_weight)
        size = int(questions.max()) + 1 if n_objects is None else n_objects
        if size <= questions.max():
            raise InputError(f"object {questions.max()} does not fit n_objects={size}")
        require_at_most(size, MAX_ITEMS, "objects")
        with Run() as run:
            self.result_, positions = self._fitted(instance)
        if run.stopped_by == "interrupt":
            raise KeyboardInterrupt  # Or a search over parameters would carry on with its next fit.
        self.embedding_ = np.full((size, 1), 0.5)
        self.embedding_[np.array(list(positions)), 0] = list(positions.values())
        self.n_features_in_ = questions.shape[1]
        return self

    def predict(self, X: Any, result_format: str | None = None) -> Any:
        """As in cblearn: each row with the closer first, or "list-boolean", or "list-count" (1 and -1)."""
        questions = _indices(X)
        is_triplets = questions.shape[1] == 3
        first_closer = self._holds(questions[:, [0, 1, 0, 2]] if is_triplets else questions)
        if result_format in (None, "list-order"):
            return np.where(
                first_closer[:, None], questions, questions[:, [0, 2, 1] if is_triplets else [2, 3, 0, 1]]
            )
        if result_format not in ("list-boolean", "list-count"):
            raise InputError(
                f"result_format must be list-order, list-boolean or list-count, not {result_format!r}"
            )
        return first_closer if result_format == "list-boolean" else np.where(first_closer, 1, -1)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The share of the answers' weight that the embedding satisfies."""
        _, answers = _answers(X, y, sample_weight)
        return float(np.average(self._holds(np.array(answers.labels)[answers.rows]), weights=answers.weights))

    def _fitted(self, instance: Instance) -> tuple[Result, dict[Hashable, float]]:
        if self.method not in ("optimum", "probit"):
            raise InputError(f"method must be 'optimum' or 'probit', not {self.method!r}")
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        options: dict[str, Any] = {"order": self.order, "time_limit": self.time_limit, "seed": seed}
        if self.method == "probit":
            if self.replicates:
                raise InputError("replicates are for method 'optimum', not 'probit'")
            self.probit_ = probit(instance, **options)
            return self.probit_.result, self.probit_.positions
        if self.replicates:
            resampled = bootstrap(instance, replicates=self.replicates, **options)
            return resampled.result, resampled.mean
        result = solve(instance, **options)
        return result, result.positions

    def _holds(self, rows: Ints) -> Bools:
        check_is_fitted(self)
        # A fold of a cross-validation can hold the only rows of the last object.
        known = np.append(self.embedding_[:, 0], 0.5)
        a, b, c, d = known[np.minimum(rows, len(self.embedding_))].T
        return np.asarray(abs(a - b) < abs(c - d))


def _indices(questions: Any) -> Ints:
    array = np.asarray(questions)
    is_table = array.ndim == 2 and len(array) and array.shape[1] in (3, 4) and array.dtype.kind in "iuf"
    if not is_table or not ((array >= 0) & (array < 2**62) & (array == np.floor(array))).all():
        raise InputError(
            "X must have rows of 3 or 4 object indices, 0 or more; lloc_opt.solve takes any labels"
        )
    return array.astype(np.int64)


def _answers(X: Any, responses: Any, weights: Any) -> tuple[Ints, Instance]:
    if entries := tensor_entries(X):
        if responses is not None:
            raise InputError("a tensor holds its own responses, so y must be None")
        answers = from_counts(questions := _indices(entries[0]), entries[1])
    else:
        questions = _indices(X)
        if responses is None:
            answers = Instance.from_rows(questions)
        elif np.shape(responses) == (len(questions),) and set(np.asarray(responses).tolist()) == {1, 2}:
            answers = _from_ones_and_twos(questions, np.asarray(responses, np.int64))
        else:
            answers = from_responses(questions, responses)
    return questions, answers if weights is None else answers.scaled(weights)


def _from_ones_and_twos(questions: Ints, responses: Ints) -> Instance:
    """Counts, as in any other fold, unless the answers fit far better with 2 as a code for the second."""

    def violated(signs: Ints) -> int:
        answers = from_counts(questions, signs)
        net = Net.from_rows(answers.num_items, answers.rows, answers.weights)
        return net.forced + quick_fit(net, Run())

    as_counts = violated(np.ones_like(responses))
    if violated(3 - 2 * responses) < as_counts - 2 * np.sqrt(as_counts):
        raise InputError("the responses 1 and 2 fit as codes, not as counts; pass the booleans y == 1")
    return from_counts(questions, responses)

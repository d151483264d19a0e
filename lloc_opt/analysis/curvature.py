"""Draw errors from the normal distribution that the likelihood's curvature gives (Laplace's method)."""

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, solve_triangular
from scipy.special import chdtrc, ndtr, ndtri, stdtrit

from lloc_opt.analysis.likelihood import PRIOR_ATTENTIVE, PRIOR_LAPSES, Fit, Model
from lloc_opt.analysis.trials import Trials
from lloc_opt.problem.arrays import Floats

# With few hard questions for each item the curvature alone is too sure: in simulated sessions of 84 answers
# its 95% intervals cover 91%. These constants restore that.
_WIDENING, _MOST_WIDENING = 0.35, 0.25
# Of the votes on one question. With less, their distribution is far from normal.
_LEAST_VARIANCE = 2.0


def drawn_errors(
    model: Model, fit: Fit, fits_lapse: bool, trials: Trials, level: float, count: int, seed: int
) -> Floats:
    """`count` rows of errors in the positions, in d'. Few observers make them depend on the `level`."""
    size, lapse = model.num_items, fit.lapse
    given, other, slopes = _probabilities_and_slopes(model, fit, fits_lapse)
    information = (slopes.T @ sparse.diags_array(model.weights / (given * other)) @ slopes).toarray()
    # The added constant pins the mean position, which no answer does.
    information[:size, :size] += model.prior_precision(fit.points) + 1 / size
    information[size, size] += (PRIOR_LAPSES + PRIOR_ATTENTIVE) * lapse * (1 - lapse) if fits_lapse else 1
    root = cholesky(information)
    normal = _standard_normal(count, size + 1, np.random.default_rng(seed))
    if not trials.are_plain:
        scores = sparse.diags_array(trials.worth() / given[model.of_row]) @ slopes[model.of_row]
        normal = normal @ _excess_spread(scores, root, trials, level)
    num_hard = float(model.weights @ np.exp(-2 / np.pi * model.slacks(fit.points) ** 2))
    widening = 1 + min(_WIDENING * np.sqrt(size / max(num_hard, 1)), _MOST_WIDENING)
    return np.asarray(widening * solve_triangular(root, normal.T)[:size].T)


def dispersion(model: Model, fit: Fit) -> float:
    """By what factor the votes on repeated questions vary more about the model than chance explains.

    It is Pearson's statistic for each degree of freedom, or 1 unless that is clearly more.
    """
    pairs = model.rows.reshape(-1, 2, 2) @ [model.num_items, 1]
    _, first, question = np.unique(np.sort(pairs), axis=0, return_index=True, return_inverse=True)
    votes = np.bincount(question, model.weights)
    share = fit.lapse / 2 + (1 - fit.lapse) * ndtr(model.slacks(fit.points)[first])
    variance = votes * share * (1 - share)
    is_counted = (variance >= _LEAST_VARIANCE) & (pairs[first, 0] != pairs[first, 1])
    freedom = is_counted.sum() * (1 - model.num_items / len(votes))
    pearson = ((model.weights[first] - votes * share)[is_counted] ** 2 / variance[is_counted]).sum()
    return float(pearson / freedom) if freedom >= 1 and chdtrc(freedom, pearson) < 0.001 else 1.0


def _probabilities_and_slopes(
    model: Model, fit: Fit, fits_lapse: bool
) -> tuple[Floats, Floats, sparse.csr_array]:
    """Of each answer and its opposite; and the first's slopes in the positions and the lapse rate's logit."""
    x, lapse, rows = fit.points[:, 0], fit.lapse, model.rows
    slack = np.clip(model.slacks(fit.points), -25, 25)
    near, far = np.ones((2, len(rows))) if model.signed else np.sign(x[rows[:, 1::2]] - x[rows[:, ::2]]).T
    density = (1 - lapse) * np.exp(-(slack**2) / 2) / np.sqrt(2 * np.pi)
    by_lapse = (0.5 - ndtr(slack)) * lapse * (1 - lapse) * fits_lapse
    values = np.stack([near * density, -near * density, -far * density, far * density, by_lapse], axis=1)
    columns = np.column_stack([rows, np.full(len(rows), len(x))])
    slopes = sparse.csr_array(
        (values.ravel(), (np.repeat(np.arange(len(rows)), 5), columns.ravel())), (len(rows), len(x) + 1)
    )
    given, other = (lapse / 2 + (1 - lapse) * ndtr(side * slack) for side in (1, -1))
    return given, other, slopes


def _excess_spread(scores: sparse.csr_array, root: Floats, trials: Trials, level: float) -> Floats:
    """How much more whole trials or observers vary than independent answers would (Huber's sandwich).

    It never narrows a direction: few units, or answers without an error, would make it far too narrow.
    """
    rows = np.arange(len(trials.of_row))
    if trials.observers is None:
        by_unit = sparse.csr_array((np.sqrt(trials.counts), (trials.of_row, rows)))
        num_units = float(trials.repeats.sum())
    else:
        by_unit = sparse.csr_array((trials.counts.astype(float), (trials.observers, rows)))
        # Observers who gave few of the answers say little about how observers vary.
        shares = by_unit @ trials.importance
        num_units = shares.sum() ** 2 / (shares @ shares) if shares.any() else 0
    totals, freedom = by_unit @ scores, max(num_units - 1, 2)
    half = solve_triangular(root, (totals.T @ totals).toarray() * (freedom + 1) / freedom, trans="T")
    variances, directions = np.linalg.eigh(solve_triangular(root, half.T, trans="T"))
    student = (stdtrit(freedom, (1 + level) / 2) / ndtri((1 + level) / 2)) ** 2
    return np.asarray(np.sqrt(1 + student * np.maximum(variances - 1, 0))[:, None] * directions.T)


def _standard_normal(count: int, size: int, rng: np.random.Generator) -> Floats:
    """In opposite pairs and, if there are enough, of exactly unit covariance, so the seed matters little."""
    half = rng.standard_normal((count // 2, size))
    if len(half) > size:
        half = np.linalg.qr(half)[0] * np.sqrt(len(half))
    return np.concatenate([half, -half])

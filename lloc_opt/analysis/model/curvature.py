"""The normal distribution that the likelihood's curvature gives (Laplace's method)."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.special import chdtrc, ndtri, stdtrit

from lloc_opt.analysis.data.trials import Trials
from lloc_opt.analysis.model.fitting import PRIOR_ATTENTIVE, PRIOR_LAPSES, TRAIT_SDS, Fit, prior_precision
from lloc_opt.analysis.model.likelihood import Chances, Model
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.pairs import question_keys

# With few hard questions for each item the curvature alone is too sure: in simulated sessions of 84 answers
# its 95% intervals cover 91%. These constants restore that.
_WIDENING, _MOST_WIDENING = 0.35, 0.25
# Of the votes on one question. With less, their distribution is far from normal.
_LEAST_VARIANCE = 2.0
# Questions count as chosen once the share of hard ones is this much above that of random ones.
_EXCESS_IF_CHOSEN, _MOST_OVERFIT = (0.1, 0.25), 1.55
_RANDOM_QUESTIONS = 4000
_SURE = 25


class Curvature:
    """The variables are the positions, the lapse rate's logit, and the other traits."""

    def __init__(self, model: Model, fit: Fit) -> None:
        self._model, self._fit = model, fit
        near, far = model.distances(fit.points)
        self._evidence = np.clip(model.evidence(near, far, fit.traits), -_SURE, _SURE)
        by_far, by_growth = model.sensitivities(fit.traits), model.slopes_in_growth(far - near, fit.traits)
        by_near = -by_far
        if not model.signed:
            by_near, by_far = np.sign(fit.x[model.ends[1::2]] - fit.x[model.ends[::2]]) * [by_near, by_far]
        none = np.zeros_like(near)
        self._slopes = np.stack([-by_near, by_near, -by_far, by_far, none, model.sides, none, by_growth], 1)

    @cached_property
    def root(self) -> Floats:
        """The Cholesky factor of Fisher's information and the priors."""
        model, fit, size = self._model, self._fit, self._model.num_items
        information = np.zeros((size + 4, size + 4))
        for direction, is_same in [(1, False), (-1, False), (1, True)][: model.num_choices]:
            chances = model.chances(direction * self._evidence, fit.traits, np.full(len(model.rows), is_same))
            slopes = self._slopes_of(chances, direction, np.sqrt(model.weights / chances.value))
            information += (slopes.T @ slopes).toarray()
        # The added constant pins the mean position, which no answer does.
        information[:size, :size] += prior_precision(fit.x, model.signed) + 1 / size
        lapses = (PRIOR_LAPSES + PRIOR_ATTENTIVE) * fit.traits.lapse * (1 - fit.traits.lapse)
        information[size:, size:] += np.diag(np.where(fit.is_free, [lapses, *TRAIT_SDS**-2], 1))
        return np.asarray(cholesky(information))

    @cached_property
    def crowding(self) -> float:
        """The items for each hard question. A fit overstates d' by about this share."""
        num_hard = float(self._model.weights @ _hardness(self._evidence))
        return self._model.num_items / max(num_hard, 1)

    @cached_property
    def overfit(self) -> float:
        """How many times too long the peak may be, if the questions were chosen to be hard.

        Such questions hardly fix the length, and more shapes fit nearly as well at a lesser one.
        """
        x = self._fit.x - self._fit.x.mean()
        excess = len(x) / self.crowding / max(self._model.weights.sum(), 1) - self._hard_share_at_random()
        along = np.append(x / (x @ x or 1), np.zeros(4))
        most = min((len(x) - 2) * along @ self.solved(along), np.log(_MOST_OVERFIT))
        return float(np.exp(most * np.interp(excess, _EXCESS_IF_CHOSEN, [0, 1])))

    @property
    def widening(self) -> float:
        """In free order, the prior has already shortened the fit by about its `overfit`."""
        usual = 1 + min(_WIDENING * self.crowding**0.5, _MOST_WIDENING)
        return usual * self.overfit if self._model.signed else usual

    def solved(self, slopes: Floats) -> Floats:
        """How far these slopes of the log-likelihood, one to a column, would move the fit."""
        return np.asarray(cho_solve((self.root, False), slopes))

    def scores(self, units: Ints, factors: Floats) -> sparse.csr_array:
        """The slopes of each unit's log-likelihood, given a unit and a factor for each row of the data."""
        model = self._model
        chances = model.chances(self._evidence, self._fit.traits, model.same)
        by_unit = sparse.csr_array((factors, (units, model.of_row)), (int(units.max()) + 1, len(model.rows)))
        return by_unit @ self._slopes_of(chances, 1, 1 / chances.value)

    def drawn_errors(self, trials: Trials, level: float, count: int, seed: int) -> Floats:
        """`count` rows of errors in the variables. Few observers make them depend on the `level`."""
        normal = _standard_normal(count, len(self.root), np.random.default_rng(seed))
        if not trials.are_plain:
            normal = normal @ self._excess_spread(trials, level)
        return np.asarray(self.widening * solve_triangular(self.root, normal.T).T)

    def dispersion(self) -> float:
        """By what factor the votes on repeated questions vary more about the model than chance explains.

        It is Pearson's statistic for each degree of freedom, or 1 unless that is clearly more.
        """
        model, never = self._model, np.zeros(len(self._evidence), bool)
        keys, is_forward = question_keys(model.rows, model.num_items)
        question = np.unique(keys, return_inverse=True)[1]
        share = model.chances(np.where(is_forward, 1, -1) * self._evidence, self._fit.traits, never).value
        weights = model.weights * (model.rows[:, :2] != model.rows[:, 2:]).any(axis=1)
        excess = np.bincount(question, weights * ((is_forward & ~model.same) - share))
        variance = np.bincount(question, weights * share * (1 - share))
        is_counted = variance >= _LEAST_VARIANCE
        freedom = is_counted.sum() * (1 - model.num_items / len(variance))
        pearson = (excess[is_counted] ** 2 / variance[is_counted]).sum()
        return float(pearson / freedom) if freedom >= 1 and chdtrc(freedom, pearson) < 0.001 else 1.0

    def _hard_share_at_random(self) -> float:
        """Among triplets or quadruples, as the data has. In a known order they are those of MLDS."""
        model = self._model
        has_quadruples = np.diff(np.sort(model.rows)).all(axis=1).mean() > 0.5
        asked = np.random.default_rng(0).integers(
            model.num_items, size=(_RANDOM_QUESTIONS, 3 + has_quadruples)
        )
        asked = asked[np.diff(np.sort(asked)).all(axis=1)]
        distances = np.abs(np.diff(self._fit.x[np.sort(asked) if model.signed else asked]))
        return float(_hardness(distances[:, 0] - distances[:, -1]).sum() / max(len(asked), 1))

    def _slopes_of(self, chances: Chances, direction: int, factors: Floats) -> sparse.csr_array:
        """Of each chance, times its factor, in the variables."""
        model, lapse = self._model, self._fit.traits.lapse
        values = self._slopes * (direction * chances.by_evidence)[:, None]
        values[:, 4], values[:, 6] = chances.by_lapse * lapse * (1 - lapse), chances.by_band
        free = np.flatnonzero(self._fit.is_free)
        values = values[:, [0, 1, 2, 3, *(4 + free)]] * factors[:, None]
        columns = np.hstack([model.rows, np.tile(model.num_items + free, (len(values), 1))])
        starts = values.shape[1] * np.arange(len(values) + 1)
        return sparse.csr_array((values.ravel(), columns.ravel(), starts), (len(values), model.num_items + 4))

    def _excess_spread(self, trials: Trials, level: float) -> Floats:
        """How much more whole trials or observers vary than independent answers would (Huber's sandwich).

        It never narrows a direction: few units, or answers without an error, would make it far too narrow.
        """
        if trials.observers is None:
            totals = self.scores(trials.of_row, trials.worth() * np.sqrt(trials.counts))
            num_units = float(trials.repeats.sum())
        else:
            totals = self.scores(trials.observers, trials.worth() * trials.counts)
            # Observers who gave few of the answers say little about how observers vary.
            shares = np.bincount(trials.observers, trials.worth() * trials.counts)
            num_units = shares.sum() ** 2 / (shares @ shares) if shares.any() else 0
        freedom = max(num_units - 1, 2)
        half = solve_triangular(self.root, (totals.T @ totals).toarray() * (freedom + 1) / freedom, trans="T")
        variances, directions = np.linalg.eigh(solve_triangular(self.root, half.T, trans="T"))
        student = (stdtrit(freedom, (1 + level) / 2) / ndtri((1 + level) / 2)) ** 2
        return np.asarray(np.sqrt(1 + student * np.maximum(variances - 1, 0))[:, None] * directions.T)


def _hardness(evidence: Floats) -> Floats:
    """About the information in an answer, as a share of that in the answer to a tie."""
    return np.asarray(np.exp(-2 / np.pi * evidence**2))


def _standard_normal(count: int, size: int, rng: np.random.Generator) -> Floats:
    """In opposite pairs and, if there are enough, of exactly unit covariance, so the seed matters little."""
    half = rng.standard_normal((count // 2, size))
    if len(half) > size:
        half = np.linalg.qr(half)[0] * np.sqrt(len(half))
    return np.concatenate([half, -half])

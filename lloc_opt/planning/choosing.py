"""Choose the questions whose answers are expected to tell most about the shape of the scale."""

import numpy as np

from lloc_opt.analysis.model.curvature import Curvature
from lloc_opt.analysis.model.fitting import Fit
from lloc_opt.analysis.model.likelihood import Model
from lloc_opt.problem.arrays import Floats, Ints

# Trusting a question never to be missed would keep it from being asked again.
_LEAST_LAPSE = 0.02


def most_telling(model: Model, fit: Fit, pool: Ints, count: int) -> Ints:
    """Greedily, under the normal approximation of the posterior, which each choice narrows for the next.

    A question asks about a linear form `d` of the positions. If S is their covariance, its answer is expected
    to take `weight * (S d)(S d)'` from S. What counts is the trace of that, bar shift and stretch.
    """
    x, size = fit.x, model.num_items
    covariance = Curvature(model, fit).solved(np.eye(size + 4, size))[:size]
    along = (x - x.mean()) / (np.linalg.norm(x - x.mean()) or 1)

    def of_shape(vectors: Floats) -> Floats:
        return np.asarray(vectors - vectors.mean(axis=0) - np.multiply.outer(along, along @ vectors))

    ends, guide = pool.T, np.arange(size) if model.signed else x
    near, far = np.sign(guide[ends[1::2]] - guide[ends[::2]])
    signs = np.array([near, -near, -far, far])

    def applied(vector: Floats) -> Floats:
        return np.asarray((signs * vector[ends]).sum(axis=0))

    def squared(matrix: Floats) -> Floats:
        return np.asarray(sum(signs[k] * (signs * matrix[ends[k], ends]).sum(axis=0) for k in range(4)))

    slacks, variances, gains = applied(x), squared(covariance), squared(covariance @ of_shape(covariance))
    traits = fit.traits._replace(lapse=max(fit.traits.lapse, _LEAST_LAPSE), band=0)
    chosen, never = [], np.zeros(len(pool), bool)
    for _ in range(count):
        chances = model.chances(slacks / np.sqrt(1 + variances), traits, never)
        weights = chances.by_evidence**2 / (chances.value * (1 - chances.value) * (1 + variances))
        chosen.append(best := int((weights * gains).argmax()))
        moved = covariance[:, ends[:, best]] @ signs[:, best]
        shared, weight = applied(moved), weights[best]
        gains += weight * shared * (weight * gains[best] * shared - 2 * applied(covariance @ of_shape(moved)))
        variances -= weight * shared**2
        covariance -= weight * np.outer(moved, moved)
    return pool[chosen]

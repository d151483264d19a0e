"""In free order the likelihood has many peaks, above all where the line may fold back on itself."""

import numpy as np
from scipy import sparse
from scipy.linalg import eigh

from lloc_opt.analysis.model.fitting import ROUGHLY, START_RANGE, Fit, climb, prior
from lloc_opt.analysis.model.likelihood import Model
from lloc_opt.analysis.model.mirrors import Joints, Mirror
from lloc_opt.problem.arrays import Floats
from lloc_opt.runtime.run import Run

_MOST_ITEMS_FOR_A_SPECTRUM = 3000
_MOST_FOLDS, _MOST_CLIMBS = 40, 4
# Losses of log-likelihood: that of a fold which is worth a climb, and that which rules a peak out.
_WORTH_A_CLIMB, _RULED_OUT = 25.0, 4.0
# Scales that correlate more than this differ only by errors that the curvature shows.
_SAME_PEAK = 0.995


def peaks(model: Model, guess: Fit, joints: Joints, run: Run, preferred: Floats | None = None) -> list[Fit]:
    """Rough fits that the answers cannot rule out, the likeliest first, or else that from `preferred`."""
    if joints.anchor is not None:  # Only distances from the anchor are known, so all items go to one side.
        return [climb(model, guess.moved_to(abs(guess.x - guess.x[joints.anchor])), run, ROUGHLY)]
    if model.signed:
        return [climb(model, guess, run, ROUGHLY)]
    if joints.mirrors and preferred is not None:  # Scales that are compared must take the same images.
        return [climb(model, guess.moved_to(preferred), run, ROUGHLY)]
    starts = [*([] if preferred is None else [preferred]), guess.x, *spectral_start(model)]
    found = [climb(model, guess.moved_to(start), run, ROUGHLY) for start in starts]

    def misfit(fit: Fit) -> float:
        """Without the prior, which would favour a folded line for being compact."""
        return fit.loss - prior(fit.points, False)[0]

    for _ in range(_MOST_CLIMBS):
        best = min(found, key=misfit)
        found += [climb(model, best.moved_to(x), run, ROUGHLY) for x in _folds(model, best, joints, run)]
        if (least := min(map(misfit, found))) > misfit(best) - 1:
            break
    kept: list[Fit] = []
    for fit in sorted(found, key=lambda fit: (preferred is None or fit is not found[0], misfit(fit))):
        if misfit(fit) <= least + _RULED_OUT and not any(_is_same_peak(fit.x, other.x) for other in kept):
            kept.append(fit)
    return kept


def spectral_start(model: Model) -> list[Floats]:
    """The slowest mode of diffusion along the pairs that were asked about, which has no fold."""
    size = model.num_items
    if not 3 < size <= _MOST_ITEMS_FOR_A_SPECTRUM:
        return []
    weights = np.outer([1, 0.25], model.weights).ravel()  # Near pairs say more.
    pairs = model.ends[::2].ravel(), model.ends[1::2].ravel()
    links = sparse.coo_array((weights, pairs), (size, size)).toarray()
    links += links.T + (links.mean() or 1) / 1000
    scale = 1 / np.sqrt(links.sum(axis=1))
    mode = scale * eigh(links * np.outer(scale, scale), subset_by_index=[size - 2] * 2)[1][:, 0]
    # Where questions stay among neighbours, the whole line is many of their distances long.
    ranks = mode.argsort().argsort() / size
    span = np.average(model.distances(ranks[:, None])[1], weights=model.weights + 1e-9)
    return [ranks * START_RANGE / max(2 * span, 0.05)]


def _folds(model: Model, fit: Fit, joints: Joints, run: Run) -> list[Floats]:
    """The likeliest reflections of everything beyond one item, bar those that the design leaves open."""
    order = fit.x.argsort()
    open_ones = {frozenset(mirror.items.tolist()) for mirror in joints.mirrors}
    places = range(1, len(order) - 1, len(order) // _MOST_FOLDS + 1)
    lines = [
        Mirror(int(order[place]), order[:place]).reflect(fit.x.copy())
        for place in places
        if not {frozenset(order[:place].tolist()), frozenset(order[place + 1 :].tolist())} & open_ones
    ]
    if not (lines and run.remaining):
        return []
    own, *losses = model.losses_of_lines(np.array([fit.x, *lines]), fit.traits)
    return [lines[k] for k in np.argsort(losses)[:_MOST_CLIMBS] if losses[k] < own + _WORTH_A_CLIMB]


def _is_same_peak(x: Floats, other: Floats) -> bool:
    x, other = x - x.mean(), other - other.mean()
    return bool(abs(x @ other) >= _SAME_PEAK * np.linalg.norm(x) * np.linalg.norm(other))

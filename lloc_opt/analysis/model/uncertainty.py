"""The intervals of a fit: from the curvature at its peak, widened by what it leaves open elsewhere."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from lloc_opt.analysis.data.alignment import aligned, extent, hull
from lloc_opt.analysis.data.trials import FEWEST_OBSERVERS, Trials
from lloc_opt.analysis.model.curvature import Curvature
from lloc_opt.analysis.model.fitted import Fitted
from lloc_opt.analysis.model.fitting import ROUGHLY, climb
from lloc_opt.analysis.model.own_scales import bends
from lloc_opt.analysis.model.slides import slides, stretches
from lloc_opt.problem.arrays import Bools, Floats
from lloc_opt.runtime.run import Run

_DRAWS, _DRAWS_FOR_AN_IMAGE = 2000, 400
_MOST_IMAGES = 64
_MOST_OVERSTATED = 0.3
_SLACK_PRIOR = 0.05


class Uncertainty(NamedTuple):
    """`intervals`, `replicates` and `extremes` are in the units of the scale, and the others in d'.

    `errors` are draws of the error in each position. `by_observer` has a scale for each observer, such that
    these vary as the observers do (pseudo-values).
    """

    intervals: Floats
    replicates: Floats
    extremes: Floats
    errors: Floats
    in_d_prime: Floats
    d_prime: Floats
    spread: Floats
    traits: Floats
    by_observer: Floats | None = None
    dispersion: float | None = None

    @classmethod
    def unknown(cls, num_items: int) -> "Uncertainty":
        none, each, one = np.empty((0, num_items)), np.full((num_items, 2), np.nan), np.full(2, np.nan)
        return cls(each, none, none, none, each, one, one, np.full((4, 2), np.nan))


def uncertainty_of(found: Fitted, trials: Trials, positions: Floats, level: float, run: Run) -> Uncertainty:
    """`positions` is the fit, shifted and stretched."""
    model, fit, (connected, _, anchor) = found.model, found.fit, found.joints
    x, ordered, curvature = fit.x, model.signed, Curvature(model, fit)
    slid = np.sort(aligned(slides(model, fit, level, run).T, positions, ordered, by=x[None]).T)
    extremes = aligned(stretched := stretches(model, fit, level, run), positions, ordered)
    # Where trials or observers are resampled whole, their own spread shows any misfit.
    dispersion = curvature.dispersion() if trials.are_plain else None
    drawn = (dispersion or 1) ** 0.5 * curvature.drawn_errors(trials, level, _DRAWS, run.seed)
    errors, of_shape = drawn[:, : len(x)], _of_shape_only(drawn[:, : len(x)], x, connected, ordered)

    def on_the_scale(lines: Floats) -> Floats:
        return aligned(np.where(connected, lines, np.nan), positions, ordered)

    replicates = on_the_scale(x + of_shape)
    intervals = hull(_central(replicates, level), extent(extremes))
    if ordered:
        _slide_between_neighbours(intervals, slid)
    else:
        intervals = hull(intervals, slid)
    stretch = _stretch(found, curvature, errors, trials, level, run)
    lengths = [hull(_length(x, errors, ordered, level), np.sort(_span(x, ordered) * stretch))]
    lengths += [np.full(2, _span(line, ordered)) for line in stretched]
    others = list(stretched)
    for lines in _other_images(found, of_shape[:_DRAWS_FOR_AN_IMAGE], run.seed):
        run.check()
        intervals = hull(intervals, _central(on_the_scale(lines), level))
        if anchor is None:
            others.append(image := lines.mean(axis=0))
            lengths.append(np.sort(lengths[0] * _span(image, ordered) / _span(x, ordered)))
    if found.own.differ and (count := len(found.own.lines)) >= FEWEST_OBSERVERS:
        # The sandwich is too narrow where the observers are far apart, as each then pulls no harder.
        own = on_the_scale(found.own.lines)
        reach = stdtrit(count - 1, (1 + level) / 2) * own.std(axis=0, ddof=1) / np.sqrt(count)
        intervals = hull(intervals, own.mean(axis=0)[:, None] + np.outer(reach, [-1, 1]))
    intervals[~connected] = np.nanmin(intervals[:, 0]), np.nanmax(intervals[:, 1])
    in_d_prime = _in_d_prime(found, others, errors, stretch, level)
    if anchor is None:  # An item may also slide.
        slope = (x - x.mean()) @ positions / positions.var() / len(x)
        own = (x - (x[0] if ordered else x.min()))[:, None]
        in_d_prime = hull(in_d_prime, np.sort(own + slope * (intervals - positions[:, None])))
    by_observer = None
    if found.gains:
        scores = curvature.scores(model.observers[model.of_row], trials.worth() * trials.counts)
        moves = _of_shape_only(curvature.solved(scores.toarray().T)[: len(x)].T, x, connected, ordered)
        moves = aligned(x + moves, positions, ordered) - positions
        moves = found.gains.are_sound.sum() * (moves - moves[found.gains.are_sound].mean(axis=0))
        # An observer's own scale is surer than their pull on the fit, which levels off.
        smooth, (who, lines, is_whole, *_) = bends(x)[:, 1:], found.own
        wanted = aligned(lines, positions, ordered) - positions
        moves[who] += (wanted - moves[who]) @ smooth @ np.linalg.pinv(smooth)
        moves[who[is_whole]] = wanted[is_whole]
        by_observer = positions + moves
    return Uncertainty(
        intervals=intervals + 0.0,
        replicates=replicates,
        extremes=extremes,
        errors=errors,
        in_d_prime=in_d_prime + 0.0,
        d_prime=hull(*lengths),
        spread=x[connected].std() * stretch,
        traits=np.array(fit.traits)[:, None] + fit.is_free[:, None] * _central(drawn[:, len(x) :], level),
        by_observer=by_observer,
        dispersion=dispersion,
    )


def _other_images(found: Fitted, errors: Floats, seed: int) -> Iterator[Floats]:
    """Draws about each rival, and about the images in the mirrors that the design leaves open."""
    mirrors = found.joints.mirrors
    yield from (rival + errors for rival in found.rivals)
    choices: np.ndarray
    if 2 ** len(mirrors) <= _MOST_IMAGES:
        choices = np.arange(1, 2 ** len(mirrors))[:, None] >> np.arange(len(mirrors)) & 1
    else:  # A few mirrors move an item further than many do, which even each other out.
        shares = np.linspace(0.02, 0.98, _MOST_IMAGES)[:, None]
        choices = np.random.default_rng(seed).random((_MOST_IMAGES, len(mirrors))) < shares
    for chosen in choices:
        lines = found.fit.x + errors
        for place in np.flatnonzero(chosen):
            mirrors[place].reflect(lines)
        yield lines


def _in_d_prime(found: Fitted, others: list[Floats], errors: Floats, stretch: Floats, level: float) -> Floats:
    """From the first item or the only anchor. Otherwise any item may be first, so the mean is pinned."""
    x, origin = found.fit.x, 0 if found.model.signed else found.joints.anchor

    def pinned(lines: Floats) -> Floats:
        return lines - (lines.mean(axis=1, keepdims=True) if origin is None else lines[:, [origin]])

    lines = pinned(np.array([x, *others]))
    if origin is None:
        lines *= np.where(lines @ lines[0] < 0, -1, 1)[:, None]
    spans = hull(*(extent(factor * lines) for factor in stretch))
    # The errors of shape add as squares to those of length.
    along = pinned(errors) @ lines[0] / (lines[0] @ lines[0] or 1)
    reach = _central(pinned(errors) - np.outer(along, lines[0]), level)
    spans = lines[0][:, None] + [-1, 1] * np.hypot(spans - lines[0][:, None], reach)
    # That is too narrow for an item whose two errors go together.
    spans = hull(spans, lines[0][:, None] + _central(pinned(errors), level))
    return np.asarray(spans + (x.mean() - x.min() if origin is None else 0))


def _span(x: Floats, ordered: bool) -> float:
    return float(x[-1] - x[0] if ordered else np.ptp(x))


def _length(x: Floats, errors: Floats, ordered: bool, level: float) -> Floats:
    left, right = (0, -1) if ordered else (x.argmin(), x.argmax())
    return np.asarray(x[right] - x[left] + _central(errors[:, right] - errors[:, left], level))


def _stretch(
    found: Fitted, curvature: Curvature, errors: Floats, trials: Trials, level: float, run: Run
) -> Floats:
    """The interval of the factor by which the true scale is longer than the fit.

    The prior shortens the fit, and fitting many items to few hard questions lengthens it.
    """
    connected, gains = found.joints.connected, found.gains
    x = (found.fit.x - found.fit.x[connected].mean()) * connected
    along = x / (x @ x or 1)
    reach = _central(errors @ along, level)[1]
    if gains and trials.observers is not None and (count := gains.are_sound.sum()) > 2:
        between = gains.own[gains.are_sound].std(ddof=1) / np.sqrt(count)
        reach = max(reach, stdtrit(count - 1, (1 + level) / 2) * between)
    freer = climb(found.model, found.fit, run, ROUGHLY / 10, firmness=_SLACK_PRIOR).x[connected].std()
    ratio, overstated = freer / (x[connected].std() or 1), min(curvature.crowding, _MOST_OVERSTATED)
    overstated += (curvature.overfit**2 - 1) * found.model.signed
    return np.array([min(ratio, 1) / (1 + reach + overstated), max(ratio, 1) * np.exp(min(reach, 3))])


def _of_shape_only(errors: Floats, x: Floats, is_connected: Bools, ordered: bool) -> Floats:
    """Without the part that only lengthens the scale, which the delta method also drops.

    Where few answers are wrong the length is open upwards only, but a normal draw would take it through 0.
    """
    length = (x - x[is_connected].mean()) * is_connected
    if ordered:
        length = np.zeros_like(x)
        length[[0, -1]] = -1, 1
    return np.asarray(errors - np.outer(errors @ length / (x @ length or 1), x))


def _slide_between_neighbours(intervals: Floats, slid: Floats) -> None:
    for item in range(1, len(slid) - 1):
        intervals[item, 0] = min(intervals[item, 0], max(slid[item, 0], intervals[item - 1, 0]))
    for item in range(len(slid) - 2, 0, -1):
        intervals[item, 1] = max(intervals[item, 1], min(slid[item, 1], intervals[item + 1, 1]))


def _central(values: Floats, level: float) -> Floats:
    return np.quantile(values, [(1 - level) / 2, (1 + level) / 2], axis=0).T

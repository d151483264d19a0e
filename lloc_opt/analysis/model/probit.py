"""`probit`: the likeliest scale under Gaussian noise and lapses, with its intervals."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from lloc_opt.analysis.data.alignment import aligned, hull
from lloc_opt.analysis.data.observed import Observed, Observer
from lloc_opt.analysis.data.solved import BRIEF_SOLVE_SECONDS, Solved, Spans
from lloc_opt.analysis.estimate import Estimate
from lloc_opt.analysis.model.fitted import MAX_ITEMS, Assumptions, Fitted, fitted, model_of
from lloc_opt.analysis.model.fitting import START_RANGE
from lloc_opt.analysis.model.uncertainty import Uncertainty, uncertainty_of
from lloc_opt.problem.arrays import Floats
from lloc_opt.problem.orders import Order
from lloc_opt.problem.result import describe_stop
from lloc_opt.runtime.run import Run, Stopped

_MOST_ITEMS_FOR_THE_ENDS = 100

# Under the first, a scale has no length to divide by. Over the second, a loose d' is not one that may be 0.
_LEAST_D_PRIME, _CLEAR_D_PRIME = 1e-3, 5.0


Span = tuple[float, float]


class ObserverFit(NamedTuple):
    answers: int
    d_prime: float
    interval: Span
    kind: Literal["sound", "guesses", "reverses"]


class Basis(NamedTuple):
    """What a `Probit` rests on. Its arrays have the items as `solved.instance` has them."""

    solved: Solved
    fitted: Fitted
    uncertainty: Uncertainty


@dataclass(frozen=True, eq=False)
class Probit(Estimate):
    """A fitted scale, which nothing proves best. `result` is the placement that it was started from.

    `d_prime` is the length of the whole scale in units of the noise, `spread` the standard deviation of the
    items in those units, and `sigma` the noise in units of the scale. `lapse` is the share of answers given
    at random. `bias` is the lean to the first side, and `band` half the width of the answer "same", both in
    d'; each is None where the answers cannot show it. `growth` is the share of the noise that grows with
    distance. `mirrors` has each item about which some others may be reflected, with those others. `anchor` is
    set where all distances are from one item. `extremes` are scales with one gap as wide as the answers
    allow, which the replicates may not reach.
    """

    positions: dict[Hashable, float] = field(repr=False)
    d_prime: float
    d_prime_interval: Span
    d_prime_intervals: Spans = field(repr=False)
    spread: float
    spread_interval: Span
    sigma: float
    lapse: float
    bias: float | None
    bias_interval: Span
    band: float | None
    growth: float
    observers: dict[Hashable, ObserverFit] = field(repr=False)
    mirrors: list[tuple[Hashable, list[Hashable]]] = field(repr=False)
    anchor: Hashable | None
    extremes: Floats = field(repr=False)
    basis: Basis = field(repr=False)

    _NAME, _COLUMN = "Probit scale", "position"

    @property
    def scale(self) -> dict[Hashable, float]:
        return self.positions

    def in_d_prime(self) -> Floats:
        """The positions in units of the noise, from 0 at the first item, or at the only anchor."""
        positions = np.array(list(self.positions.values()))
        origin = positions[0] if self.anchor is None else self.positions[self.anchor]
        return np.asarray((positions - origin) * np.sign(self.d_prime) / self.sigma + 0.0)

    def __str__(self) -> str:
        length = f"d' {with_interval(self.d_prime, self.d_prime_interval)} from end to end"
        if self.is_spread_surer:
            length = f"d' {with_interval(self.spread, self.spread_interval)} in standard deviation"
        bias = "" if self.bias is None else f", bias {with_interval(self.bias, self.bias_interval)}"
        band = "" if self.band is None else f", band of 'same' {self.band:.2f}"
        return f"Probit scale: {length}, sigma {self.sigma:.3f}, lapse rate {self.lapse:.1%}{bias}{band}."

    @property
    def is_spread_surer(self) -> bool:
        """Among very many items, some that are loosely held are at the ends, however many answer."""
        return self.result.order == "free" and len(self.positions) > _MOST_ITEMS_FOR_THE_ENDS


def probit(
    data: Any,
    order: Order = None,
    time_limit: float | None = 60,
    seed: int = 0,
    *,
    weights: Iterable[Any] | None = None,
    observer: Observer = None,
    lapse: float | None = None,
    bias: float | None = None,
    level: float = 0.95,
) -> Probit:
    """Solve briefly, then climb the likelihood. The lapse rate and the bias are fitted unless given.

    >>> fit = probit("instances/drinks.csv")
    >>> low, high = fit.intervals["cola"]
    >>> low < fit.positions["cola"] < high
    True
    """
    (given := Assumptions(lapse, bias, level)).require_valid()
    with Run(time_limit, seed, threads=None) as run:
        solved = Solved.of(Observed.of(data, weights, observer), order, run, BRIEF_SOLVE_SECONDS)
        return fit_probit(solved, given, run)


def fit_probit(
    solved: Solved, given: Assumptions, run: Run, units: Mapping[Hashable, float] | None = None
) -> Probit:
    """The scale runs from 0 to 1 or, in free order, has the mean and spread of `units` if they are given."""
    run, labels, ordered = run.with_grace(), solved.instance.labels, solved.ordered
    reference = None if units is None or ordered else np.array([units[label] for label in labels])
    preferred = None if reference is None else START_RANGE * reference
    found = fitted(model_of(solved), solved.positions, given, run, preferred)
    found = _facing(found, solved.positions if reference is None else reference)
    x, traits, anchor = found.fit.x, found.fit.traits, found.joints.anchor
    length = float(x[-1] - x[0] if ordered else np.ptp(x))
    is_flat = abs(length) < _LEAST_D_PRIME
    positions = solved.positions if is_flat else (x - (x[0] if ordered else x.min())) / length
    if reference is not None and len(x) > 1:
        positions = aligned(positions[None], reference, False)[0]
    doubt, notes = _intervals_or_why_not(found, solved, positions, is_flat, given.level, run)
    *_, most, differ = found.own
    d_prime, (low, high) = length * (most if differ else 1), _lengthened(doubt.d_prime, most).tolist()
    if differ:
        notes.append(
            "The observers' scales differ in shape. This is their mean, and d' is that of their own."
        )
    has_errors = solved.result.violated or traits.band
    if not is_flat and (not has_errors or (low <= 0 <= high and abs(d_prime) > _CLEAR_D_PRIME)):
        notes.append("Too few answers are wrong to measure the noise: d' and sigma come from a weak prior.")
        low = high = np.nan
    if d_prime < -_LEAST_D_PRIME:
        notes.append("The probit scale falls along the given order (d' is negative) and is shown upturned.")
    columns = np.arange(len(x)) if ordered else positions.argsort(kind="stable")
    known = np.nan if low != low else 1.0

    def by_label(spans: Floats) -> Spans:
        return {labels[item]: (float(spans[item, 0]), float(spans[item, 1])) for item in columns}

    return Probit(
        result=solved.result,
        intervals=by_label(doubt.intervals),
        level=given.level,
        unit="answer" if solved.trials.observers is None else "observer",
        replicates=doubt.replicates[:, columns],
        notes=(*solved.observed.notes, *notes),
        positions={labels[item]: float(positions[item]) + 0.0 for item in columns},
        d_prime=d_prime,
        d_prime_interval=(low, high),
        d_prime_intervals=by_label(known * _lengthened(doubt.in_d_prime, most)),
        spread=float(x[found.joints.connected].std()) * (most if differ else 1),
        spread_interval=tuple((known * _lengthened(doubt.spread, most)).tolist()),
        sigma=np.inf if is_flat else float(1 if ordered else np.ptp(positions)) / abs(d_prime),
        lapse=traits.lapse,
        bias=traits.bias if found.model.sides.any() else None,
        bias_interval=tuple(doubt.traits[1].tolist()),
        band=traits.band or None,
        growth=traits.growth,
        observers=dict(_observers(found, solved, d_prime, (low, high))),
        mirrors=[(labels[pivot], [labels[item] for item in items]) for pivot, items in found.joints.mirrors],
        anchor=None if anchor is None else labels[anchor],
        extremes=doubt.extremes[:, columns],
        basis=Basis(solved, found, doubt),
    )


def with_interval(value: float, span: Span) -> str:
    return f"{value:z.2f}" + (" ({:z.2f} to {:z.2f})".format(*span) if span[0] < span[1] else "")


def _facing(found: Fitted, reference: Floats) -> Fitted:
    x = found.fit.x
    if found.model.signed or found.joints.anchor is not None or (x - x.mean()) @ reference >= 0:
        return found
    return found._replace(fit=found.fit._replace(points=-x[:, None]), rivals=[-one for one in found.rivals])


def _intervals_or_why_not(
    found: Fitted, solved: Solved, positions: Floats, is_flat: bool, level: float, run: Run
) -> tuple[Uncertainty, list[str]]:
    if not found.fit.converged:
        reason = describe_stop(run.stopped_by) if run.stopped_by else "it did not settle"
        note = f"The probit fit is unfinished and has no intervals: {reason}."
    elif is_flat:
        note = "The answers do not tell the items apart, so the probit scale has no intervals."
    elif len(positions) > MAX_ITEMS:
        note = f"There are no intervals: they take at most {MAX_ITEMS:,} items."
    else:
        try:
            doubt = uncertainty_of(found, solved.trials, positions, level, run)
        except Stopped:
            note = f"There are no intervals: {describe_stop(run.stopped_by)}."
        else:
            widening = (doubt.dispersion or 1) ** 0.5
            note = (
                "Repeated questions show that the probit model is not exactly right for these answers, so "
                f"its intervals were made {widening:.1f} times as wide."
            )
            return doubt, [note] * (widening > 1)
    return Uncertainty.unknown(len(positions)), [note]


def _lengthened(spans: Floats, factor: float) -> Floats:
    """Intervals that also hold themselves times the factor."""
    return hull(spans, factor * spans)


def _observers(
    found: Fitted, solved: Solved, d_prime: float, span: Span
) -> Iterator[tuple[Hashable, ObserverFit]]:
    if not (found.gains and (observers := solved.observed.observers)):
        return
    gains, trials = found.gains, solved.trials
    first_rows = np.unique(trials.of_row, return_index=True)[1]
    answers = np.bincount(observers.of_row[first_rows], trials.repeats, len(observers.names))
    for who, name in enumerate(observers.names):
        own = float(gains.mean[who] * d_prime)
        # The errors in an observer's gain and in the common d' add as squares.
        ends = np.sort([gains.intervals[who] * d_prime, gains.mean[who] * np.array(span)])
        below, above = np.hypot(*(ends - own)).tolist()
        kind: Any = "guesses" if gains.guesses[who] else "reverses" if gains.reverses[who] else "sound"
        yield name, ObserverFit(int(answers[who]), own, (own - below, own + above), kind)

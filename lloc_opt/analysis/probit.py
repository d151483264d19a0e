"""`probit`: the likeliest scale under Gaussian noise and lapses, with its intervals."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lloc_opt.analysis.alignment import aligned
from lloc_opt.analysis.estimate import Estimate, require_level
from lloc_opt.analysis.likelihood import Model
from lloc_opt.analysis.observed import Observed, Observer
from lloc_opt.analysis.solved import BRIEF_SOLVE_SECONDS, Solved
from lloc_opt.analysis.uncertainty import Uncertainty, uncertainty_of
from lloc_opt.problem.arrays import Floats
from lloc_opt.problem.orders import Order
from lloc_opt.problem.result import describe_stop
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run, Stopped

MAX_ITEMS = 2000

# Under the first, a scale has no length to divide by. Over the second, a loose d' is not one that may be 0.
_LEAST_D_PRIME, _CLEAR_D_PRIME = 1e-3, 5.0


@dataclass(frozen=True, eq=False)
class Probit(Estimate):
    """A fitted scale, which nothing proves best. `result` is the placement that it was started from.

    `d_prime` is the length of the whole scale in units of the noise, and `sigma` the noise in units of the
    scale. `lapse` is the share of answers given at random. `extremes` are scales with one gap as wide as
    the answers allow, which the replicates may not reach.
    """

    positions: dict[Hashable, float] = field(repr=False)
    d_prime: float
    d_prime_interval: tuple[float, float]
    sigma: float
    lapse: float
    extremes: Floats = field(repr=False)

    _NAME, _COLUMN = "Probit scale", "position"

    @property
    def scale(self) -> dict[Hashable, float]:
        return self.positions

    def in_d_prime(self) -> Floats:
        """The positions in units of the noise, from 0 at the first item."""
        positions = np.array(list(self.positions.values()))
        return np.asarray((positions - positions[0]) * np.sign(self.d_prime) / self.sigma + 0.0)

    def __str__(self) -> str:
        low, high = self.d_prime_interval
        interval = f" ({low:z.2f} to {high:z.2f})" if low == low else ""
        return (
            f"Probit scale: d' {self.d_prime:z.2f}{interval} from end to end, "
            f"sigma {self.sigma:.3f}, lapse rate {self.lapse:.1%}."
        )


def probit(
    data: Any,
    order: Order = None,
    time_limit: float | None = 60,
    seed: int = 0,
    *,
    weights: Iterable[Any] | None = None,
    observer: Observer = None,
    lapse: float | None = None,
    level: float = 0.95,
) -> Probit:
    """Solve briefly, then climb the likelihood from that placement. The lapse rate is fitted unless given.

    >>> fit = probit("instances/drinks.csv")
    >>> low, high = fit.intervals["cola"]
    >>> low < fit.positions["cola"] < high
    True
    """
    require_level(level)
    require_lapse(lapse)
    with Run(time_limit, seed, threads=None) as run:
        solved = Solved.of(Observed.of(data, weights, observer), order, run, BRIEF_SOLVE_SECONDS)
        return fit_probit(solved, lapse, level, run)


def require_lapse(lapse: float | None) -> None:
    if lapse is not None and not (isinstance(lapse, int | float | np.number) and 0 <= lapse < 1):
        raise InputError(f"the lapse rate must be at least 0 and under 1, not {lapse!r}")


def model_of(solved: Solved) -> Model:
    instance, trials = solved.instance, solved.trials
    return Model.of(instance.num_items, instance.rows, trials.counts * trials.worth(), solved.ordered)


def fit_probit(
    solved: Solved, lapse: float | None, level: float, run: Run, units: Mapping[Hashable, float] | None = None
) -> Probit:
    """The scale runs from 0 to 1 or, in free order, has the mean and spread of `units` if they are given."""
    run, labels, ordered = run.with_grace(), solved.instance.labels, solved.ordered
    model = model_of(solved)
    fit = model.best_fit(solved.positions[:, None], run, None if lapse is None else float(lapse))
    x = fit.points[:, 0]
    d_prime = float(x[-1] - x[0] if ordered else np.ptp(x))
    is_flat = abs(d_prime) < _LEAST_D_PRIME
    positions = solved.positions if is_flat else (x - (x[0] if ordered else x.min())) / d_prime
    if units is not None and not ordered and len(x) > 1:
        positions = aligned(positions[None], np.array([units[label] for label in labels]), False)[0]
    found, notes = Uncertainty.unknown(len(x)), list(solved.observed.notes)
    if not fit.converged:
        reason = describe_stop(run.stopped_by) if run.stopped_by else "it did not settle"
        notes.append(f"The probit fit is unfinished and has no intervals: {reason}.")
    elif is_flat:
        notes.append("The answers do not tell the items apart, so the probit scale has no intervals.")
    elif len(x) > MAX_ITEMS:
        notes.append(f"There are no intervals: they take at most {MAX_ITEMS:,} items.")
    else:
        try:
            found = uncertainty_of(model, fit, lapse is None, solved.trials, positions, level, run)
        except Stopped:
            notes.append(f"There are no intervals: {describe_stop(run.stopped_by)}.")
    if found.misfit_widening > 1:
        notes.append(
            "Repeated questions show that the probit model is not exactly right for these answers, so its "
            f"intervals were made {found.misfit_widening:.1f} times as wide."
        )
    low, high = found.d_prime
    if not is_flat and (not solved.result.violated or (low <= 0 <= high and abs(d_prime) > _CLEAR_D_PRIME)):
        notes.append("Too few answers are wrong to measure the noise: d' and sigma come from a weak prior.")
        low = high = np.nan
    if d_prime < -_LEAST_D_PRIME:
        notes.append("The probit scale falls along the given order (d' is negative) and is shown upturned.")
    columns = np.arange(len(x)) if ordered else positions.argsort(kind="stable")
    spans = solved.pairs_by_label(found.intervals)
    return Probit(
        result=solved.result,
        intervals={labels[item]: spans[labels[item]] for item in columns},
        level=level,
        unit="answer" if solved.trials.observers is None else "observer",
        replicates=found.replicates[:, columns],
        notes=tuple(notes),
        positions={labels[item]: float(positions[item]) + 0.0 for item in columns},
        d_prime=d_prime,
        d_prime_interval=(low, high),
        sigma=np.inf if is_flat else float(1 if ordered else np.ptp(positions)) / abs(d_prime),
        lapse=fit.lapse,
        extremes=found.extremes[:, columns],
    )

"""Minimise any weights with a solver that takes int64: scale, solve, and scale again to the better answer."""

from collections.abc import Callable
from fractions import Fraction
from math import ceil
from typing import Generic, NamedTuple, Protocol, TypeVar

from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.scaling import DIGITS, Scale, agree, scale_for
from lloc_opt.problem.weights import ExactWeights, Weight, unscale
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Run

# An answer that is this much better than the one which its scale was made for sees too few digits.
_FAR_BETTER = 10**6


class Attempt(Protocol):
    """One solve with int64 weights. It has an answer and a bound from the start."""

    @property
    def violated(self) -> int: ...

    @property
    def lower_bound(self) -> int: ...

    def violated_rows(self) -> Bools: ...

    def guess(self, run: Run) -> None:
        """Find a good answer quickly, whatever time is left."""

    def solve(self, run: Run, tolerance: int) -> None:
        """Work until the bound is within `tolerance` of the answer, or the run is over."""


Some = TypeVar("Some", bound=Attempt)


class Minimum(NamedTuple, Generic[Some]):
    """The attempt with the best answer, its scale if it had one, and a bound in the user's terms.

    `claim` is the value for a certificate, in the weights that it states. It is None if the attempt's own
    bound falls short.
    """

    attempt: Some
    scale: Scale | None
    lower_bound: Weight
    claim: int | None

    def is_optimal(self, violated: Weight) -> bool:
        """Given the recounted weight of the answer."""
        if violated < self.lower_bound:
            raise SolverError(f"the bound is {self.lower_bound}, but {violated} is reached")
        return violated == self.lower_bound or (self.scale is not None and agree(violated, self.lower_bound))

    def digits(self, violated: Weight) -> int | None:
        return DIGITS if violated != self.lower_bound and self.is_optimal(violated) else None

    def notes(self, violated: Weight) -> list[str]:
        is_solved = self.scale and self.attempt.violated - self.attempt.lower_bound <= self.scale.tolerance
        if is_solved and not self.is_optimal(violated):
            return [f"The answer is optimal for the weights once rounded, which kept under {DIGITS} digits."]
        return []


def minimise(
    given: ExactWeights,
    forced: int,
    start: Callable[[Ints, Some | None], Some],
    run: Run,
    for_certificate: bool = False,
) -> Minimum[Some]:
    """`start` makes an attempt from integer weights and the best attempt so far. Every answer pays `forced`.

    Wide weights must be positive, and should be netted: what cancels would use up their digits.
    """
    amounts, unit = given
    if given.is_wide and len(amounts):
        return _minimise_rounded(given, forced, start, run, for_certificate)
    only = start(amounts.astype("int64", copy=False), None)
    run.standing = lambda: (unscale(forced + only.violated, unit), unscale(forced + only.lower_bound, unit))
    only.solve(run, 0)
    claim = only.violated + (0 if given.is_wide else forced) if only.violated == only.lower_bound else None
    return Minimum(only, None, unscale(forced + only.lower_bound, unit), claim)


def _minimise_rounded(
    given: ExactWeights,
    forced: int,
    start: Callable[[Ints, Some | None], Some],
    run: Run,
    for_certificate: bool,
) -> Minimum[Some]:
    """Quick guesses find the size of the optimum, so that one solve at the right scale is usually enough."""
    amounts, unit = given

    def measure() -> tuple[int, Fraction]:
        """The true cost and the true bound of the present attempt, as amounts."""
        return int(amounts[attempt.violated_rows()].sum()), scale.true_bound(attempt.lower_bound) / unit

    def standing() -> tuple[Weight, Weight]:
        cost, own_bound = measure()
        return unscale(forced + min(cost, upper), unit), unscale(forced + ceil(max(own_bound, bound)), unit)

    upper, bound, num_violated, is_guess = int(amounts.sum()), Fraction(0), 1, True
    scale, was_guess = scale_for(given, upper, None), False
    best: tuple[Some, Scale, Fraction] | None = None
    while True:
        is_same = best and was_guess and best[1].weights is scale.weights
        attempt = best[0] if best and is_same else start(scale.weights, best and best[0])
        run.standing = standing
        if is_guess:
            attempt.guess(run)
        else:
            attempt.solve(run, 0 if for_certificate else scale.tolerance)
        cost, own_bound = measure()
        is_done = agree(cost, own_bound) and not (is_guess and for_certificate)
        is_far_better = 0 < cost * _FAR_BETTER < upper
        if best is None or cost <= upper or is_done:
            best, upper = (attempt, scale, own_bound), cost
        bound = max(bound, own_bound)
        has_given_up = not is_guess and attempt.violated - attempt.lower_bound > scale.tolerance
        if is_done or not (run.remaining or is_guess) or (has_given_up and not is_far_better):
            break
        # A proof that fell short of the digits is followed by one that is ten times as fine, if there is one.
        num_violated = max(int(attempt.violated_rows().sum()), 1 if is_guess else 10 * num_violated)
        was_guess, is_guess = is_guess, is_guess and is_far_better and bool(run.remaining)
        before, scale = (
            scale,
            scale_for(given, upper or amounts.min(), None if is_guess else num_violated, scale),
        )
        if not was_guess and 2 * scale.step > before.step and scale.tolerance >= before.tolerance:
            break
    attempt, scale, own_bound = best
    is_certain = attempt.violated == attempt.lower_bound and agree(forced + upper, forced + own_bound)
    # Every cost is a whole amount, so the bound rounds up.
    return Minimum(
        attempt, scale, unscale(forced + ceil(bound), unit), attempt.violated if is_certain else None
    )

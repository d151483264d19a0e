"""Minimise any weights with a solver that takes int64: scale, solve, and scale again to the better answer."""

from collections.abc import Callable
from typing import Generic, NamedTuple, Protocol, TypeVar

from lloc_opt.problem.arrays import Bools, Ints
from lloc_opt.problem.scaling import DIGITS, Scale, agree, scale_for
from lloc_opt.problem.weights import ExactWeights, Weight, unscale
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Run

# An answer that is this much better than the one which its scale was made for sees too few digits.
_FAR_BETTER = 10**6
_SHARE_FOR_A_GUESS = 0.1


class Attempt(Protocol):
    """One solve with int64 weights. It has an answer and a bound from the start."""

    @property
    def violated(self) -> int: ...

    @property
    def lower_bound(self) -> int: ...

    def violated_rows(self) -> Bools: ...

    def guess(self, run: Run) -> None:
        """Find a good answer quickly."""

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

    def in_users_terms(value: int, bound: int) -> tuple[Weight, Weight]:
        return unscale(forced + value, unit), unscale(forced + bound, unit)

    if not given.is_wide or not len(amounts):
        only = start(amounts.astype("int64", copy=False), None)
        run.standing = lambda: in_users_terms(only.violated, only.lower_bound)
        only.solve(run, 0)
        claim = (
            only.violated + (0 if given.is_wide else forced) if only.violated == only.lower_bound else None
        )
        return Minimum(only, None, unscale(forced + only.lower_bound, unit), claim)

    def measure() -> tuple[int, int]:
        """The true cost of the present attempt and its true bound. Costs are whole, so that rounds up."""
        cost = int(amounts[attempt.violated_rows()].sum())
        return cost, -(-scale.true_bound(attempt.lower_bound) // unit)

    def standing() -> tuple[Weight, Weight]:
        cost, own_bound = measure()
        return in_users_terms(min(cost, upper), max(own_bound, bound))

    upper, bound, num_violated, guessing = int(amounts.sum()), 0, 1, True
    scale = scale_for(given, upper, None)
    best: tuple[Some, Scale] | None = None
    while True:
        attempt = start(scale.weights, best and best[0])
        run.standing = standing
        if guessing:
            attempt.guess(run.share(_SHARE_FOR_A_GUESS * run.remaining))
        else:
            attempt.solve(run, 0 if for_certificate else scale.tolerance)
        cost, own_bound = measure()
        is_done = agree(cost * unit, scale.true_bound(attempt.lower_bound)) and not (
            guessing and for_certificate
        )
        is_far_better = 0 < cost * _FAR_BETTER < upper
        if best is None or cost <= upper or is_done:
            best, upper = (attempt, scale), cost
        bound = max(bound, own_bound)
        has_given_up = not guessing and attempt.violated - attempt.lower_bound > scale.tolerance
        if is_done or not run.remaining or (has_given_up and not is_far_better):
            break
        # A proof that fell short of the digits is followed by one that is ten times as fine.
        num_violated = max(int(attempt.violated_rows().sum()), 1 if guessing else 10 * num_violated)
        was_guessing, guessing = guessing, guessing and is_far_better
        before, scale = scale, scale_for(given, upper or amounts.min(), None if guessing else num_violated)
        if not was_guessing and 2 * scale.step > before.step and scale.tolerance >= before.tolerance:
            break
    attempt, scale = best
    is_closed = attempt.violated == attempt.lower_bound
    is_close = agree((forced + upper) * unit, forced * unit + scale.true_bound(attempt.lower_bound))
    claim = attempt.violated if is_closed and is_close else None
    return Minimum(attempt, scale, unscale(forced + bound, unit), claim)

"""The verdicts at the top of a report on several groups."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

from lloc_opt.analysis.findings import Finding, guessers_finding, listed
from lloc_opt.analysis.held_out import HeldOut
from lloc_opt.analysis.observed import Observed
from lloc_opt.analysis.permutation import Difference

_SIGNIFICANT = 0.05


def group_findings(
    observed: Observed,
    difference: Difference | None,
    checks: Mapping[Hashable, HeldOut | None],
    falling: Sequence[Hashable],
    guessers: Sequence[Hashable],
) -> Iterator[Finding]:
    noun = observed.group_noun
    yield _on_difference(difference, noun)
    checked = {name: check for name, check in checks.items() if check}
    scope = f"all {len(checked):,} {noun}" + " that were checked" * (len(checked) < len(checks))
    sound = {name: check for name, check in checked.items() if check.beats_chance}
    if reversed_ones := [name for name in falling if name in sound]:
        detail = "Their scale falls along the given order. Check what their answer codes mean."
        yield Finding(False, f"The answers of {listed(reversed_ones)} seem to be reversed.", detail)
    if at_chance := [name for name in checked if name not in sound]:
        headline = f"The scale is not clearly better than chance for {listed(at_chance)}."
        yield Finding(False, headline, "Their answers are too few, or too noisy, for a scale of their own.")
    elif checked:
        errors = sorted(check.line for check in checked.values())
        yield Finding(
            True,
            f"The answers are better than chance for {scope}.",
            f"On answers that it was not fitted to, a scale is wrong {errors[0]:.1%} to {errors[-1]:.1%} "
            "of the time (guessing: 50%).",
        )
    if curved := [name for name, check in sound.items() if check.needs_second_dimension]:
        detail = (
            "A map in two dimensions predicts their answers clearly better, so a single scale distorts them."
        )
        yield Finding(False, f"One dimension is not enough for {listed(curved)}.", detail)
    if unclear := [name for name, check in sound.items() if check.needs_second_dimension is None]:
        headline = f"It is not clear whether one dimension is enough for {listed(unclear)}."
        yield Finding(None, headline, "A map in two dimensions predicts a little better, which may be luck.")
    if straight := [name for name, check in sound.items() if check.needs_second_dimension is False]:
        headline = (
            f"One dimension is enough for {scope if len(straight) == len(checked) else listed(straight)}."
        )
        yield Finding(True, headline, "A map in two dimensions brings no clear gain.")
    if guessers:
        yield guessers_finding(guessers, observed.num_observers)


def _on_difference(test: Difference | None, noun: str) -> Finding:
    if test is None or 1 / (1 + test.permutations) > _SIGNIFICANT:
        return Finding(None, f"It is not known whether the {noun} differ.", "The notes say why.")
    differ = test.p_value <= _SIGNIFICANT
    headline = (
        f"The scales of the {noun} differ" if differ else f"There is no clear sign that the {noun} differ"
    )
    detail = (
        f"The best line for each contradicts {test.violated:.1%} of the answers. After {test.shuffled} are "
        f"swapped at random between the {noun}, that is {test.violated_if_shuffled:.1%} on average."
    )
    if test.shuffled != "answers to the same question":
        detail += " This test assumes that the questions were chosen in the same way for all of them."
    return Finding(None, f"{headline} (p = {test.p_value:.3f}).", detail)

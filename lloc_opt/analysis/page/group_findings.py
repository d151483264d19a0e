"""The verdicts at the top of a report on several groups."""

from collections.abc import Hashable, Iterator, Mapping

from lloc_opt.analysis.model.comparison import Difference
from lloc_opt.analysis.model.fitted import CLEAR_GROWTH
from lloc_opt.analysis.model.held_out import HeldOut
from lloc_opt.analysis.model.probit import Probit, with_interval
from lloc_opt.analysis.page.findings import Finding, has_clear_bias, listed

_SIGNIFICANT = 0.05


def group_findings(
    scales: Mapping[Hashable, Probit], checks: Mapping[Hashable, HeldOut | None], noun: str
) -> Iterator[Finding]:
    checked = {name: check for name, check in checks.items() if check}
    scope = f"all {len(checked):,} {noun}" + " that were checked" * (len(checked) < len(checks))
    sound = {name: check for name, check in checked.items() if check.beats_chance}
    if reversed_ones := [name for name in sound if scales[name].d_prime < 0]:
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
    sound = {name: check for name, check in sound.items() if scales[name].anchor is None}
    if curved := [name for name, check in sound.items() if check.needs_second_dimension]:
        detail = (
            "A map predicts their answers clearly better. A report on one of them, with --where, shows it."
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
    if leaning := [name for name, scale in scales.items() if has_clear_bias(scale, len(scales))]:
        yield Finding(
            None, f"The answers of {listed(leaning)} lean to one side.", "Their scales allow for it."
        )
    p_values = {name: scale.basis.fitted.growth_p_value for name, scale in scales.items() if scale.growth}
    if growing := [
        name for name, p in p_values.items() if (p or 0) * len(scales) < CLEAR_GROWTH and name not in curved
    ]:
        detail = "Their scales allow for it, but d' holds only for distances of the mean size."
        yield Finding(False, f"The noise grows with distance for {listed(growing)}.", detail)


def on_differences(shape: Difference | None, sensitivity: Difference | None, noun: str) -> Iterator[Finding]:
    for what, test in (("shape", shape), ("sensitivity", sensitivity)):
        if test is None:
            yield Finding(None, f"It is not known whether the {noun} differ in {what}.", "The notes say why.")
            continue
        start = "The" if test.p_value <= _SIGNIFICANT else "There is no clear sign that the"
        where = "in d'" if test.item is None else f"of the scale at {test.item}"
        size = f"The largest difference is {with_interval(test.size, test.interval)} {where}, "
        size += "by which {} lies above {}. ".format(*test.groups)
        scope = "This is about these observers, not others like them."
        if test.unit == "observer":
            scope = (
                "Observers are compared with themselves." if test.is_paired else "Observers are the units."
            )
        headline = f"{start} {noun} differ in {what} ({format_p(test.p_value)})."
        yield Finding(None, headline, size * (test.size == test.size) + scope)


def format_p(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"

"""The verdicts at the top of a report, in plain words. Each rests on a fit or a test that finished."""

import shlex
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from lloc_opt.analysis.model.held_out import HeldOut
from lloc_opt.analysis.model.probit import ObserverFit, Probit, with_interval

_MOST_NAMED, _MOST_QUESTIONS = 12, 3


class Finding(NamedTuple):
    """`is_good` is None for a finding that is neither good nor bad. `options` are for `lloc report`."""

    is_good: bool | None
    headline: str
    detail: str
    options: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, [self.headline, self.detail, self.options]))


def findings_of(scale: Probit, held_out: HeldOut | None, is_reversed: bool) -> Iterator[Finding]:
    yield from on_mirrors(scale)
    if is_reversed:
        detail = "A scale fits their opposites far better. Check what the answer codes mean."
        yield Finding(False, "The answers seem to be reversed.", detail)
    if held_out is None:
        yield Finding(None, "The fit was not checked.", "The notes say why.")
    else:
        wrong = f"the scale is wrong {held_out.line:.1%} of the time (guessing: 50%)"
        detail = f"On answers that it was not fitted to, {wrong}."
        if not held_out.beats_chance:
            headline = "The answers are not clearly better than chance."
            yield Finding(False, headline, f"{detail} Do not rely on it.")
            return
        yield Finding(True, "The answers are better than chance.", detail)
        if scale.anchor is None:  # Distances from one point always fit on a line.
            yield _on_dimension(held_out)
    if not scale.basis.fitted.fit.converged:
        return
    if not (is_reversed or (held_out and held_out.needs_second_dimension)):
        yield from _on_fit(scale, is_whole=held_out is not None)
    yield from on_observers(scale.observers, len(scale.observers))


def on_mirrors(scale: Probit) -> Iterator[Finding]:
    if not scale.mirrors:
        return
    questions = "; ".join(_settling_question(scale, *mirror) for mirror in scale.mirrors[:_MOST_QUESTIONS])
    advice = f"To settle it, give the order, or ask questions such as these: {questions}."
    if scale.anchor is not None:
        yield Finding(
            False,
            f"Only distances from {scale.anchor} are known.",
            "It is the anchor of every question, so any stimulus may lie on either side of it, or off the "
            "line. All are drawn on one side. Quote the distances in d', as the intervals from 0 to 1 allow "
            f"for both sides. {advice}",
        )
        return
    (pivot, items), *others = scale.mirrors
    more = f", and there are {len(others):,} more such parts" * bool(others)
    yield Finding(
        False,
        "The answers leave open which way a part of the scale faces.",
        f"Reflecting {listed(items)} about {pivot} changes no distance that was asked about"
        f"{more}. The intervals hold both images. {advice}",
    )


def on_observers(observers: Mapping[Hashable, ObserverFit], total: int) -> Iterator[Finding]:
    guessing, reversing = (
        [name for name, one in observers.items() if one.kind == kind] for kind in ("guesses", "reverses")
    )
    if guessing:
        yield Finding(
            False,
            f"{len(guessing):,} of {total:,} observers {'is' if len(guessing) == 1 else 'are'} at chance.",
            f"The answers of {listed(guessing)} agree with the scale no better than coin tosses, and count "
            "for next to nothing in it. To leave them out, add:",
            _leaving_out(guessing),
        )
    if reversing:
        yield Finding(
            False,
            f"The answers of {listed(reversing)} are reversed.",
            "They seem to answer the opposite question, and the model reads them so. To leave them out, add:",
            _leaving_out(reversing),
        )
    if observers and not (guessing or reversing):
        yield Finding(True, "No observer stands out as guessing.", f"There are {total:,} observers.")


def has_clear_bias(scale: Probit, num_tested: int = 1) -> bool:
    error = np.ptp(scale.bias_interval) / (2 * ndtri((1 + scale.level) / 2))
    return bool(abs(scale.bias or 0) > error * ndtri(1 - (1 - scale.level) / 2 / num_tested) > 0)


def listed(names: Sequence[Hashable]) -> str:
    texts = list(map(str, names))
    if len(texts) > _MOST_NAMED:
        texts[_MOST_NAMED - 1 :] = [f"{len(texts) - _MOST_NAMED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), texts[-1]]))


def _on_dimension(held_out: HeldOut) -> Finding:
    gain = f"A map in two dimensions is wrong {held_out.plane:.1%} of the time"
    if held_out.needs_second_dimension:
        harm = "Any single scale distorts these judgements, and its intervals do not show that."
        return Finding(
            False,
            "One dimension is not enough.",
            f"{gain}, against {held_out.line:.1%} for the scale. {harm}",
        )
    if held_out.needs_second_dimension is None:
        return Finding(
            None, "It is not clear whether one dimension is enough.", f"{gain}, but that gain may be luck."
        )
    return Finding(True, "One dimension is enough.", f"{gain}, which is no clear gain.")


def _on_fit(scale: Probit, is_whole: bool) -> list[Finding]:
    """The causes of misfit that were found or, if the checks are `is_whole`, those that were not."""
    _, found, doubt = scale.basis
    causes = []
    if found.num_folds:
        detail = "Some stimuli could lie quite differently. The intervals hold each arrangement."
        causes.append(Finding(None, "Another arrangement fits nearly as well.", detail))
    if scale.bias and has_clear_bias(scale):
        causes.append(
            Finding(
                None,
                f"The answers lean to the {'first' if scale.bias > 0 else 'second'} side.",
                f"The bias is {with_interval(scale.bias, scale.bias_interval)} in d', and is allowed for.",
            )
        )
    if scale.growth:
        causes.append(
            Finding(
                False,
                "The noise grows with the distances that are compared.",
                f"About {scale.growth:.0%} of it is in proportion to them. The scale allows for that, but d' "
                "holds only for distances of the mean size.",
            )
        )
    if (doubt.dispersion or 1) > 1:
        detail = "Their votes stray from it, for no cause that was found. The intervals are widened."
        causes.append(Finding(False, "The model misses repeated questions.", detail))
    if causes or not is_whole or found.growth_p_value is None or not len(scale.replicates):
        return causes
    bias = ", or of a bias for one side" * ("bias" in found.fit.free)
    return [
        Finding(
            True,
            "No misfit of the model was found.",
            f"There is no clear sign of noise that grows with distance{bias}.",
        )
    ]


def _settling_question(scale: Probit, pivot: Hashable, items: list[Hashable]) -> str:
    """Of two items as far from the pivot, each is nearer to the other only if they lie on the same side."""
    distance = {label: abs(x - scale.positions[pivot]) for label, x in scale.positions.items()}
    inside = max(items, key=distance.__getitem__)
    rest = distance.keys() - {pivot, *items}
    outside = min(sorted(rest, key=str), key=lambda label: abs(distance[label] - distance[inside]))
    return f"is {inside} more like {outside} or {pivot}"


def _leaving_out(names: Sequence[Hashable]) -> str:
    return " ".join(f"--leave-out {shlex.quote(str(name))}" for name in names)

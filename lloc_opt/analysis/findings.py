"""The verdicts at the top of a report, in plain words."""

import shlex
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from lloc_opt.analysis.held_out import HeldOut

_MOST_NAMED = 12


class Finding(NamedTuple):
    """`is_good` is None for a finding that is neither good nor bad. `options` are for `lloc report`."""

    is_good: bool | None
    headline: str
    detail: str
    options: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, [self.headline, self.detail, self.options]))


def findings_of(held_out: HeldOut | None, is_reversed: bool, num_observers: int) -> Iterator[Finding]:
    if is_reversed:
        yield Finding(
            False,
            "The answers seem to be reversed.",
            "A scale fits their opposites far better. Check what the answer codes mean.",
        )
    if held_out is None:
        yield Finding(None, "The fit was not checked.", "The notes say why.")
        return
    line, plane = f"{held_out.line:.1%}", f"{held_out.plane:.1%}"
    detail = f"On answers that it was not fitted to, the scale is wrong {line} of the time (guessing: 50%)."
    if not held_out.beats_chance:
        yield Finding(
            False, "The answers are not clearly better than chance.", f"{detail} Do not rely on it."
        )
        return
    yield Finding(True, "The answers are better than chance.", detail)
    if held_out.needs_second_dimension:
        yield Finding(
            False,
            "One dimension is not enough.",
            f"A map in two dimensions is wrong only {plane} of the time, against {line} for the scale. "
            "Any single scale distorts these judgements, and its intervals do not show that.",
        )
    elif held_out.needs_second_dimension is None:
        yield Finding(
            None,
            "It is not clear whether one dimension is enough.",
            f"A map in two dimensions is wrong {plane} of the time, but that gain may be luck.",
        )
    else:
        yield Finding(
            True,
            "One dimension is enough.",
            f"A map in two dimensions is wrong {plane} of the time, which is no clear gain.",
        )
    if held_out.guessers:
        yield guessers_finding(held_out.guessers, num_observers)
    elif num_observers > 1:
        yield Finding(True, "No observer stands out as guessing.", f"There are {num_observers:,} observers.")


def guessers_finding(names: Sequence[Hashable], num_observers: int) -> Finding:
    return Finding(
        False,
        f"{len(names):,} of {num_observers:,} observers {'is' if len(names) == 1 else 'are'} at chance.",
        f"The answers of {listed(names)} are predicted no better than coin tosses. To leave them out, add:",
        " ".join(f"--leave-out {shlex.quote(str(name))}" for name in names),
    )


def listed(names: Sequence[Hashable]) -> str:
    texts = list(map(str, names))
    if len(texts) > _MOST_NAMED:
        texts[_MOST_NAMED - 1 :] = [f"{len(texts) - _MOST_NAMED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), texts[-1]]))

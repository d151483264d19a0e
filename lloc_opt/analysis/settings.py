"""What a report was asked for."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from lloc_opt.analysis.stimuli import Stimuli

Show = Callable[[str], object]


@dataclass(frozen=True)
class Settings:
    lapse: float | None
    level: float
    leave_out: tuple[Hashable, ...]
    stimuli: Stimuli

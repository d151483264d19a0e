"""What a report was asked for."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

from lloc_opt.analysis.data.stimuli import Stimuli
from lloc_opt.analysis.model.fitted import Assumptions

Show = Callable[[str], object]


@dataclass(frozen=True)
class Settings:
    given: Assumptions
    leave_out: tuple[Hashable, ...]
    stimuli: Stimuli

    def stimuli_in(self, in_d_prime: bool) -> Stimuli:
        return (
            replace(self.stimuli, scale_label=f"{self.stimuli.scale_label} (d')")
            if in_d_prime
            else self.stimuli
        )

"""salmon's default sampler. This runs in an environment that has salmon, and perhaps not our package."""

import logging
from typing import Any

_current: dict[str, Any] = {}


def start(num_items: int, seed: int) -> None:
    from salmon.triplets.samplers import ARR

    logging.disable(logging.WARNING)
    _current["sampler"] = ARR(n=num_items, d=1, random_state=seed)


def exchange(answers: list[list[int]]) -> list[list[int]]:
    """Takes rows `(anchor, near, far)`, and gives the next question for each anchor."""
    sampler = _current["sampler"]
    sampler.process_answers([{"head": a, "left": b, "right": c, "winner": b} for a, b, c in answers])
    return sampler.get_queries(num=12_000)[0].tolist()

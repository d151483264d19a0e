"""The lower bound: long sets with no three-term progression and no large gap."""

from collections.abc import Callable
from contextlib import suppress

from lloc_opt.runtime.run import Run, Stopped
from lloc_opt.studies.hausdorff import hausdorff_to_cube
from lloc_opt.studies.radius import exact_ranges
from lloc_opt.studies.study import Row, Study, require_count

MAX_GAP = 12


def lower_bound(
    max_gap: int = 7, time_limit: float | None = 60, on_progress: Callable[[int, int], object] | None = None
) -> Study:
    """For k = 1 to `max_gap`, the set from 1 to the largest M with no progression and no gap above k.

    Scaled by 1/M it has no tie nearer than 1/M, so each point can move almost `safe_move`, 1/(4M).
    A search that is stopped gives a last row whose status is "feasible".
    """
    require_count(max_gap, "the largest gap", 1, MAX_GAP)
    rows: list[Row] = []
    with Run(time_limit) as run:
        longest = [1, 2]
        for gap in range(1, max_gap + 1):
            proved = False
            with suppress(Stopped):
                _extend([1], 0, 0, gap, longest, run)
                proved = True
            rows.append(_row(gap, longest, proved))
            if not proved:
                break
            if on_progress:
                on_progress(gap, max_gap)
    return Study("lower-bound", {"sets": rows}, None if proved else run.stopped_by)


def _extend(members: list[int], behind: int, banned: int, gap: int, longest: list[int], run: Run) -> None:
    """Bit j of `behind` marks a member j before the last; of `banned`, a progression's end j after it."""
    run.check()
    if members[-1] > longest[-1]:
        longest[:] = members
    for step in range(gap, 0, -1):
        if not banned >> step & 1:
            earlier = (behind | 1) << step
            _extend([*members, members[-1] + step], earlier, banned >> step | earlier, gap, longest, run)


def _row(gap: int, members: list[int], proved: bool) -> Row:
    length = members[-1]
    return {
        "k": gap,
        "M": length,
        "status": "optimal" if proved else "feasible",
        "alpha": hausdorff_to_cube([member / length for member in members]),
        "safe_move": 1 / (4 * length),
        "radius": exact_ranges(members).radius,
        "members": " ".join(map(str, members)),
    }

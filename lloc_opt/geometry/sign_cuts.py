"""Farkas cuts for an LP whose variables say which sign some forms have."""

from typing import NamedTuple

import numpy as np

from lloc_opt.cutting.rows import Rows
from lloc_opt.geometry.short_rays import NO_RAY, Finder, sample_ray
from lloc_opt.problem.arrays import Bools, Floats, Ints
from lloc_opt.problem.bits import wrapped
from lloc_opt.runtime.jit import kernel


class _Found(NamedTuple):
    starts: Ints
    literals: np.ndarray
    multipliers: Ints


def sign_cuts(finder: Finder, reasons: Ints, most: int, work: int) -> tuple[Rows, Ints]:
    """Distinct violated clauses, and for each literal the multiplier of its form.

    Form k of the finder is positive wherever the literals `reasons[k]` all hold; 0 stands for no literal.
    """
    cuts = Rows.blank(most, most * (len(finder.items) + 1) * reasons.shape[1])
    found = _Found(cuts.starts, cuts.literals, np.empty(len(cuts.literals), np.int64))
    return cuts.first(_collect(finder, reasons, work, found)), found.multipliers


@kernel
def hold_likelier_signs(finder: Finder, forms: Ints, values: Floats, reasons: Ints) -> None:
    """For variables that are true where their forms are positive, and false where they are negative."""
    for variable in range(len(values)):
        is_true = values[variable] >= 0.5
        reasons[variable, 0] = variable + 1 if is_true else -variable - 1
        finder.slack[variable] = max(0.0, min(values[variable], 1 - values[variable]))
        for term in range(4):
            finder.forms[variable, term] = forms[variable, term if is_true else term ^ 2]


@kernel
def is_near_border(steps: Ints, values: Floats, depth: int) -> Bools:
    """Which variables are not implied through a chain of more than `depth` others that are as certain.

    Each step is a variable and one that it implies, and comes after all steps that lead to its first.
    """
    behind = np.zeros((2, len(values)), np.int64)
    for step in range(len(steps)):
        strong, weak = steps[step, 0], steps[step, 1]
        behind[0, weak] = max(behind[0, weak], (behind[0, strong] + 1) * (values[strong] > 0.98))
        strong, weak = steps[len(steps) - 1 - step, 0], steps[len(steps) - 1 - step, 1]
        behind[1, strong] = max(behind[1, strong], (behind[1, weak] + 1) * (values[weak] < 0.02))
    is_near = np.empty(len(values), np.bool_)
    for variable in range(len(values)):
        is_near[variable] = max(behind[0, variable], behind[1, variable]) <= depth
    return is_near


@kernel
def _collect(finder: Finder, reasons: Ints, work: int, found: _Found) -> int:
    """Write cuts until there is no room, the work is spent or tries keep failing."""
    starts, literals = found.starts, found.literals
    digests = np.empty(len(starts), np.int64)
    count = failures = 0
    last_work = finder.work[0] + work
    while count + 1 < len(starts) and finder.work[0] < last_work and failures < 3 * len(finder.items):
        end, digest, length = starts[count], 0, sample_ray(finder, len(reasons))
        if length == NO_RAY:
            break
        for entry in range(length):
            for column in range(reasons.shape[1]):
                literal = -reasons[finder.ray[entry], column]
                for earlier in range(starts[count], end):
                    literal *= literals[earlier] != literal
                if literal:
                    literals[end], found.multipliers[end] = literal, finder.multipliers[entry]
                    mixed = wrapped(literal * 0x2545F4914F6CDD1D)
                    end, digest = end + 1, wrapped(digest + (mixed ^ mixed >> 29))
        is_new = end > starts[count]
        for earlier in range(count):
            is_new &= digests[earlier] != digest
        failures = 0 if is_new else failures + 1
        digests[count], starts[count + 1] = digest, end
        count += is_new
    return count

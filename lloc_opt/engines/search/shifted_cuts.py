"""New Farkas cuts from old ones, where every triple of ranks has a variable.

A ray uses only the order of its items, so it holds with the same multipliers on any other ranks in that
order. The cuts next to those that the LP leans on are the likeliest to be violated, and trying them all costs
less than finding one ray.
"""

import numpy as np

from lloc_opt.cutting.rows import Rows
from lloc_opt.engines.search.gap_variables import GapVariables
from lloc_opt.problem.arrays import Floats, Ints
from lloc_opt.problem.bits import count_bits, wrapped
from lloc_opt.runtime.jit import kernel, lean_kernel

_REACH, _MOVES = 2, 6
_MOST_WORTH = 0.97
WORK_PER_LITERAL = 70


def shifted_cuts(variables: GapVariables, rays: Rows, values: Floats) -> Rows:
    """At most one violated clause for each of these rows, which must all be implications or Farkas cuts."""
    cuts = Rows.blank(len(rays), len(rays.literals))
    tables = variables.forms, variables.of_triple
    return cuts.first(_descend(rays.starts, rays.literals, *tables, values, cuts.starts, cuts.literals))


def shapes(variables: GapVariables, cuts: Rows) -> list[int]:
    """A digest of each cut that shifting does not change. A clash can only make a proof fail."""
    digests = np.zeros(len(cuts), np.int64)
    _digest_shapes(cuts.starts, cuts.literals, variables.forms, digests)
    return list(digests.tolist())


@lean_kernel
def _ranks_of(clause: np.ndarray, forms: Ints) -> int:
    mask = 0
    for literal in clause:
        for term in range(3):
            mask |= 1 << forms[abs(literal) - 1, term]
    return mask


@lean_kernel
def _digest_shapes(starts: Ints, literals: np.ndarray, forms: Ints, digests: Ints) -> None:
    for row in range(len(digests)):
        clause = literals[starts[row] : starts[row + 1]]
        mask = _ranks_of(clause, forms)
        for literal in clause:
            word = np.int64(literal > 0)
            for term in range(3):
                word = 64 * word + count_bits(mask & (1 << forms[abs(literal) - 1, term]) - 1)
            digests[row] = wrapped((digests[row] ^ digests[row] >> 29 ^ word) * 0x2545F4914F6CDD1D)


@kernel
def _descend(
    starts: Ints,
    literals: np.ndarray,
    forms: Ints,
    of_triple: np.ndarray,
    values: Floats,
    new_starts: Ints,
    new_literals: np.ndarray,
) -> int:
    """Move the item of a cut that lowers its worth most, for as long as one does. The first move is free."""
    n, flat, count = len(of_triple), of_triple.reshape(-1), 0
    # Moving an item by one rank moves a literal's place in `flat` by its stride for that item.
    ranks, places, signs = np.empty(n + 2, np.int64), np.empty(n, np.int64), np.empty(n)
    strides = np.empty((n + 2, n), np.int64)
    for row in range(len(starts) - 1):
        clause = literals[starts[row] : starts[row + 1]]
        if not 2 < len(clause) <= n:
            continue
        mask = _ranks_of(clause, forms)
        size = count_bits(mask)
        ranks[0], ranks[size + 1], base = -1, n, 0.0
        for entry in range(len(clause)):
            places[entry], signs[entry] = 0, 1.0 if clause[entry] > 0 else -1.0
            base += clause[entry] < 0
            for item in range(1, size + 1):
                strides[item, entry] = 0
            for term, stride in enumerate((n * n, n, 1)):
                rank = forms[abs(clause[entry]) - 1, term]
                item = 1 + count_bits(mask & (1 << rank) - 1)
                ranks[item], strides[item, entry] = rank, stride
                places[entry] += rank * stride
        least = np.inf
        for _ in range(_MOVES):
            mover = move = 0
            for item in range(1, size + 1):
                lowest = max(-_REACH, ranks[item - 1] + 1 - ranks[item])
                for step in range(lowest, min(_REACH + 1, ranks[item + 1] - ranks[item])):
                    if not step:
                        continue
                    worth = base
                    for entry in range(len(clause)):
                        worth += (
                            signs[entry]
                            * values[flat[np.uint64(places[entry] + step * strides[item, entry])]]
                        )
                    if worth < least - 1e-3:
                        least, mover, move = worth, item, step
            if not move:
                break
            ranks[mover] += move
            for entry in range(len(clause)):
                places[entry] += move * strides[mover, entry]
        if least < _MOST_WORTH:
            for entry in range(len(clause)):
                new_literals[new_starts[count] + entry] = int(signs[entry]) * (flat[places[entry]] + 1)
            new_starts[count + 1] = new_starts[count] + len(clause)
            count += 1
    return count

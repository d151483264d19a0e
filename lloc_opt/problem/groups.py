"""Split a problem into groups of items that no comparison connects."""

import numpy as np

from lloc_opt.problem.arrays import Ints, Positions, as_positions
from lloc_opt.problem.net import Net
from lloc_opt.runtime.jit import kernel


def group_of_items(num_items: int, rows: Ints) -> Ints:
    """For each item, the lowest item that a chain of rows connects it with.

    SciPy has this too, but importing its graph routines would add a third to every start.
    """
    group = np.arange(num_items)
    _join(np.ascontiguousarray(rows, np.int64), group)
    return group


@kernel
def _join(rows: Ints, parent: Ints) -> None:
    """Disjoint sets with path halving. A parent is never a higher item than its child."""
    num_groups = len(parent)
    for row in range(len(rows)):
        if num_groups == 1:
            break
        lowest = -1
        for column in range(rows.shape[1]):
            root = rows[row, column]
            while parent[root] != root:
                parent[root] = parent[parent[root]]
                root = parent[root]
            if column and root != lowest:
                parent[max(root, lowest)] = min(root, lowest)
                num_groups -= 1
            lowest = min(root, lowest) if column else root
    for item in range(len(parent)):
        parent[item] = parent[parent[item]]


def split(net: Net) -> list[tuple[Ints, Net]]:
    """The items and the problem of each group, smallest first. A fixed order ties all items together."""
    group = np.zeros(net.num_items, np.int64) if net.ordered else group_of_items(net.num_items, net.rows)
    if not group.any():
        return [
            (np.arange(net.num_items), Net(net.num_items, net.rows, net.weights, 0, net.ordered, net.margin))
        ]
    _, group = np.unique(group, return_inverse=True)
    local = np.empty(net.num_items, np.int64)
    parts = []
    members = _members(group, int(group.max()) + 1)
    for items, rows in zip(members, _members(group[net.rows[:, 0]], len(members)), strict=True):
        local[items] = np.arange(len(items))
        parts.append((items, Net(len(items), local[net.rows[rows]], net.weights[rows], margin=net.margin)))
    return sorted(parts, key=lambda part: len(part[1]))


def side_by_side(placements: list[tuple[Ints, Positions]]) -> Positions:
    """One placement from those of the groups, each stretched to a width in proportion to its items."""
    if len(placements) == 1:
        return placements[0][1]
    spans = [int(positions.max() - positions.min()) or 1 for _, positions in placements]
    step = 8 * max(spans)
    joined = np.zeros(sum(len(items) for items, _ in placements), object)
    left = 0
    for (items, positions), span in zip(placements, spans, strict=True):
        stretch = step * (len(items) - 1) // span
        joined[items] = left + (positions - positions.min()).astype(object) * stretch
        left += step * len(items)
    return as_positions(joined)


def _members(group: Ints, num_groups: int) -> list[Ints]:
    return np.split(np.argsort(group, kind="stable"), np.bincount(group, minlength=num_groups).cumsum()[:-1])

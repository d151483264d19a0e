"""Say why the rows of the tree over all orders hold, for a certificate.

The search does not keep where a row came from, and the row itself tells. A clause of answers and orders is a
Farkas cut, whose ray is found again. Any other is an inequality on a few items, which take its roles as they
come.
"""

import threading
from itertools import compress

import numpy as np

from lloc_opt.certificate.records import Record
from lloc_opt.certificate.statements import BETWEEN, CLOSER, LEFT, MAX_ROLES, OUTSIDE, statement_numbers
from lloc_opt.cutting.rows import Rows
from lloc_opt.engines.search.all_orders.variables import Variables
from lloc_opt.geometry.farkas import Ray, find_point
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.problem.bits import wrapped
from lloc_opt.problem.proofs import ProofNode
from lloc_opt.problem.spool import Spool, line_of
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.jit import kernel
from lloc_opt.runtime.run import Run

_MOST_RAYS_KEPT = 100_000


class Reasons:
    """For the nodes of one tree, whose record lists the inequalities that they use."""

    def __init__(self, variables: Variables, spool: Spool) -> None:
        self.spool = spool
        self._num_items, self._num_variables = len(variables.left), len(variables.costs)
        # What each literal says, as a kind and four items. It is indexed by the literal itself.
        self._said = np.zeros((2 * self._num_variables + 1, 5), np.int16)
        for kind, table in (
            (CLOSER, variables.nearer),
            (BETWEEN, variables.between),
            (OUTSIDE, -variables.between),
        ):
            u, a, b = np.nonzero(table)
            ends = [u, a, u, b] if kind == CLOSER else [u, u, a, b]
            self._said[table[u, a, b]] = np.stack([0 * u + kind, *ends], axis=1)
        a, b = np.nonzero(variables.left)
        self._said[variables.left[a, b]] = np.stack([0 * a + LEFT, a, a, a, b], axis=1)
        self._inequalities: list[Record] = []
        self._number_of: dict[int, int] = {}
        self._rays: dict[bytes, tuple[np.ndarray, Positions]] = {}
        self._orders_apart: dict[bytes, Ints] = {}
        self._lock = threading.Lock()

    def set_apart(self, order: Ints, clause: Rows) -> None:
        """This clause asks for any order but one, which has a proof of its own."""
        self._orders_apart[clause.literals.tobytes()] = order

    def table(self, given: Ints, root: ProofNode) -> bytes:
        """The record before a tree in whose root these literals hold. It shares nothing with any other."""
        root.seal_all()  # Each node may add inequalities.
        kinds, *items = self._said[1 : self._num_variables + 1].astype(np.int64).T
        meanings = statement_numbers(kinds, items, self._num_items)
        return line_of({"variables": meanings, "given": given, "inequalities": self._inequalities})

    def __call__(self, rows: Rows, duals: Ints) -> Record:
        shapes, roles = np.empty(len(rows), np.int64), np.empty((len(rows), MAX_ROLES), np.int16)
        terms = np.empty((len(rows.literals), 6), np.int8)
        if not _give_roles(rows.arrays, self._said, shapes, roles, terms):
            raise SolverError("a row of the tree is of no kind that a certificate has")
        cuts, instances = np.flatnonzero(shapes == 0), np.flatnonzero(shapes)
        spans = zip(rows.starts[cuts].tolist(), rows.starts[cuts + 1].tolist(), strict=True)
        clauses = [rows.literals[start:end] for start, end in spans]
        is_apart = np.array([clause.tobytes() in self._orders_apart for clause in clauses], bool)
        distinct, first, shape_of = np.unique(shapes[instances], return_index=True, return_inverse=True)
        with self._lock:
            for shape, row in zip(distinct.tolist(), instances[first].tolist(), strict=True):
                if self._number_of.setdefault(shape, len(self._inequalities)) == len(self._inequalities):
                    own = terms[rows.starts[row] : rows.starts[row + 1]]
                    self._inequalities.append({"terms": own.ravel().tolist(), "side": int(rows.sides[row])})
        numbers = np.array([self._number_of[shape] for shape in distinct.tolist()], np.int64)[shape_of]
        # Sorted, the items take far less room once they are packed.
        by_items = roles[instances].astype(np.int64) @ (self._num_items + 1) ** np.arange(MAX_ROLES)[::-1]
        instances = instances[np.argsort(numbers * (self._num_items + 1) ** MAX_ROLES + by_items)]
        uses = np.bincount(numbers)
        items = np.concatenate([own.T.ravel() for own in np.split(roles[instances], uses.cumsum())])
        record = {
            "uses": uses.tolist(),
            "roles": items[items >= 0],
            "duals": duals[np.concatenate([instances, cuts[~is_apart], cuts[is_apart]])],
        }
        if is_apart.any():
            record["apart"] = np.concatenate(
                [self._orders_apart[c.tobytes()] for c in compress(clauses, is_apart)]
            )
        if is_apart.all():
            return record
        forms, multipliers = zip(*map(self._ray_of, compress(clauses, ~is_apart)), strict=True)
        lengths = np.array(list(map(len, forms)))
        return record | {
            "lengths": lengths,
            "lemmas": np.concatenate(forms),
            "multipliers": np.concatenate(multipliers),
        }

    def _ray_of(self, clause: np.ndarray) -> tuple[np.ndarray, Positions]:
        """The forms as a certificate spells them, and their multipliers."""
        if known := self._rays.get(clause.tobytes()):
            return known
        held = self._said[-clause].tolist()
        lefts = {(c, d) for kind, _, _, c, d in held if kind == LEFT}
        spelt = [(c, c, c, d, c, d) for c, d in sorted(lefts)]
        for kind, anchor, near, _, far in held:
            if kind == CLOSER and (near, far) in lefts:
                spelt.append((near, anchor, anchor, far, near, far))
            elif kind == CLOSER and (far, near) in lefts:
                spelt.append((anchor, near, far, anchor, far, near))
        forms = np.array(spelt, np.int16)
        items, renumbered = np.unique(forms[:, [3, 0, 2, 1]].ravel(), return_inverse=True)
        ray = find_point(renumbered.reshape(-1, 4), len(items), Run())
        if not isinstance(ray, Ray):
            raise SolverError("a cut of the tree does not hold")
        if len(self._rays) > _MOST_RAYS_KEPT:
            self._rays.clear()
        known = self._rays[clause.tobytes()] = forms[ray.rows], ray.multipliers
        return known


@kernel
def _give_roles(rows: tuple, said: np.ndarray, shapes: Ints, roles: np.ndarray, terms: np.ndarray) -> bool:
    """A shape is 0 for a Farkas cut, or else a digest of the terms. A clash only makes the proof fail."""
    starts, literals, coefficients, sides = rows
    for row in range(len(sides)):
        has_left, is_cut = False, sides[row] == 1
        for entry in range(starts[row], starts[row + 1]):
            has_left |= said[literals[entry], 0] == LEFT
            is_cut &= said[literals[entry], 0] <= LEFT
        shapes[row] = 0
        if is_cut and has_left:
            continue
        shape = np.int64(sides[row])
        for role in range(MAX_ROLES):
            roles[row, role] = -1
        for entry in range(starts[row], starts[row + 1]):
            terms[entry, 0], terms[entry, 1] = coefficients[entry], said[literals[entry], 0]
            for place in range(1, 5):
                item, role = said[literals[entry], place], 0
                while roles[row, role] >= 0 and roles[row, role] != item:
                    role += 1
                    if role == MAX_ROLES:
                        return False
                roles[row, role], terms[entry, place + 1] = item, role
            if terms[entry, 1] >= BETWEEN and terms[entry, 4] > terms[entry, 5]:
                terms[entry, 4], terms[entry, 5] = terms[entry, 5], terms[entry, 4]
            for place in range(6):
                shape = wrapped((shape ^ shape >> 29 ^ terms[entry, place]) * 0x2545F4914F6CDD1D)
        shapes[row] = shape | 1
    return True

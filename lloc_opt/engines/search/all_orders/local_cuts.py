"""Separate the inequalities on three to five items, with most of the work going to those that yield most."""

from itertools import permutations

import numpy as np

from lloc_opt.cutting.policy import fractionality
from lloc_opt.cutting.rows import Rows, truth_of
from lloc_opt.engines.search.all_orders.inequalities import BASIC, DEEP
from lloc_opt.engines.search.all_orders.matching import MAX_ROLES, ONE, TERM, Patterns, Scan, match
from lloc_opt.engines.search.all_orders.variables import Variables
from lloc_opt.problem.arrays import Floats
from lloc_opt.problem.vectors import LANES

_WORK_PER_VECTOR = 12
_LEAST_BASIC_DEPTH, _LEAST_DEEP_DEPTH = 0.02, 0.03
_LEAST_FRACTIONALITY = 0.05
_CUTS_PER_VARIABLE = 1.5


def patterns_for(variables: Variables) -> Patterns:
    """A table for each kind of literal and each place that the latest role can have in it."""
    n, inequalities = len(variables.left), BASIC + DEEP
    cubes = {"nearer": variables.nearer, "between": variables.between, "outside": -variables.between}
    tables = {
        (kind, place): np.moveaxis(cube, place, 2) for kind, cube in cubes.items() for place in range(3)
    }
    tables |= {("left", 0): -variables.left[:, None], ("left", 1): variables.left[:, None]}
    used: dict[tuple[str, int], int] = {}
    terms: list[tuple[int, ...]] = []
    starts = []
    for inequality in inequalities:
        ordered = sorted(inequality.terms, key=lambda term: max(term.roles))
        starts.append(
            len(terms) + np.searchsorted([max(term.roles) for term in ordered], range(MAX_ROLES + 1))
        )
        for term in ordered:
            role, others = max(term.roles), [role for role in term.roles if role != max(term.roles)]
            place = (
                term.roles.index(role) if term.kind in ("nearer", "left") else min(1, term.roles.index(role))
            )
            terms.append(
                (
                    used.setdefault((term.kind, place), len(used)),
                    others[0],
                    others[-1],
                    role,
                    term.coefficient,
                )
            )
    literals = np.zeros((len(used), n, n, -(-n // LANES) * LANES), np.int32)
    for key, table in used.items():
        literals[table, :, :, :n] = tables[key]
    return Patterns(
        sizes=np.array([inequality.size for inequality in inequalities]),
        sides=np.array([inequality.side for inequality in inequalities]),
        starts=np.array(starts),
        terms=np.array(terms, TERM),
        limits=ONE
        * np.array([[inequality.limit(role) for role in range(MAX_ROLES)] for inequality in inequalities]),
        literals=literals,
    )


class LocalCuts:
    """Work space for one thread."""

    def __init__(self, variables: Variables, patterns: Patterns, rng: np.random.Generator) -> None:
        self._patterns, count = patterns, len(patterns.sizes)
        pairs = rng.permutation(np.array(list(permutations(range(patterns.literals.shape[1]), 2))))
        self._questions, (_, n, _, width) = abs(variables.nearer), patterns.literals.shape
        self._is_deep = np.arange(count) >= len(BASIC)
        norms = np.array([inequality.norm for inequality in BASIC + DEEP])
        self._scan = Scan(
            pairs=pairs,
            cursors=rng.integers(len(pairs), size=count),
            budgets=np.zeros(count, np.int64),
            least_depths=(
                ONE * np.where(self._is_deep, _LEAST_DEEP_DEPTH * norms, _LEAST_BASIC_DEPTH)
            ).astype(np.int64),
            shared_roles=np.where(self._is_deep | (patterns.sizes == 3), 2, 3),
            needs_fraction=self._is_deep & (patterns.starts[:, 3] > patterns.starts[:, 2]),
            fractional=np.zeros((n, n, width // LANES), np.uint32),
            work=np.zeros(count, np.int64),
            gains=np.zeros(count),
        )
        self._norms, self._yields = norms, np.ones(count)
        self.work = 0

    def violated(self, values: Floats, basic_work: float, deep_work: float) -> Rows:
        scan, is_deep = self._scan, self._is_deep
        shares = np.sqrt(self._yields * is_deep) + 1e-9
        shares = 0.8 * shares / shares.sum() + 0.2 / is_deep.sum()
        scan.budgets[:] = np.where(is_deep, deep_work * shares, basic_work / len(BASIC)) / _WORK_PER_VECTOR
        truth = np.rint(ONE * truth_of(values)).astype(np.int16).take(self._patterns.literals.reshape(-1))
        if deep_work:
            self._mark_fractional(values)
        most = 2000 + int(_CUTS_PER_VARIABLE * len(values))
        cuts = Rows.blank(most, most * int(np.ptp(self._patterns.starts, axis=1).max()))
        count = match(self._patterns, scan, truth, cuts.arrays)
        looked = scan.work > 0
        self._yields[looked] = (
            0.7 * self._yields[looked] + 0.3 * (1e4 * scan.gains / self._norms**2)[looked] / scan.work[looked]
        )
        self.work += len(truth) + _WORK_PER_VECTOR * int(scan.work.sum())
        return cuts.first(count)

    def _mark_fractional(self, values: Floats) -> None:
        """The deep inequalities round sums of halves, and are seldom violated at a decided triple."""
        is_open = np.append(False, fractionality(values) > _LEAST_FRACTIONALITY).take(self._questions)
        bits = np.packbits(is_open | is_open.transpose(1, 0, 2) | is_open.transpose(1, 2, 0), 2, "little")
        self._scan.fractional.view(np.uint8)[:, :, : bits.shape[2]] = bits

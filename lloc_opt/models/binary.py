"""The 0/1 rows: what every placement obeys, said with no positions, no margin and no M.

A placement without ties ranks the midpoints of all pairs of items, where an item counts as a pair with
itself, and it ranks their distances. The clauses say that both rankings are transitive and that they agree.
Some 0/1 points that obey them are no placement: Farkas cuts remove those.
"""

from itertools import combinations, combinations_with_replacement

import numpy as np

from lloc_opt.cutting.rows import Rows
from lloc_opt.geometry.forms import chain, comparison_forms, form_values, left_of, negated
from lloc_opt.models.pair_ranking import Ranking, distinct, transitivity
from lloc_opt.problem.arrays import Bools, Ints, Positions
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

# These keep every key within an int64, and every step of the build within a fraction of a second.
MAX_ITEMS = 1_000
MAX_TRIPLES = 50_000
# A triple has some forty clauses, and Pyomo needs two kilobytes for each.
MAX_TRIPLES_IN_PYOMO = 15_000

_MIDPOINT_QUESTIONS = [[*u, *v] for u, v in combinations(combinations_with_replacement(range(3), 2), 2)]
_DISTANCE_QUESTIONS = [[0, 1, 0, 2], [1, 2, 1, 0], [2, 0, 2, 1]]


def size_refusal(net: Net, formulation: str | None = None) -> str | None:
    most = MAX_TRIPLES_IN_PYOMO if formulation == "strengthened" else MAX_TRIPLES
    if net.num_items > MAX_ITEMS:
        return f"it takes at most {MAX_ITEMS:,} items"
    # A triplet brings one triple of items at most, and a quadruple four.
    if len(net) + 3 * num_quadruples(net) > most:
        return f"it takes at most {most:,} distinct triplets, or a quarter as many quadruples"
    return None


def num_quadruples(net: Net) -> int:
    """The rows with four different items."""
    return int(np.diff(np.sort(net.rows, axis=1), axis=1).all(axis=1).sum())


class BinaryModel:
    """Variables and clauses for each three items that share a row, and for each quadruple.

    `ends` is a pair within some row that is to lie from left to right, which breaks the mirror symmetry.
    `known` has 1 for a variable that is true in advance, -1 for one that is false, and 0 for the others.
    """

    def __init__(self, net: Net, ends: Ints | None, run: Run) -> None:
        self._net, self._run = net, run
        self.triples = _triples_within(net.rows, net.num_items)
        lengths = np.concatenate([self.triples[:, _DISTANCE_QUESTIONS].reshape(-1, 4), net.rows])
        self._comparisons = np.concatenate(
            [self.triples[:, _MIDPOINT_QUESTIONS].reshape(-1, 4), *comparison_forms(net.rows)]
        )
        run.check()
        self.midpoints = Ranking(_cancelled(self._comparisons), net.num_items, 0)
        self.distances = Ranking(lengths, net.num_items, len(self.midpoints))
        self.known = np.zeros(len(self.midpoints) + len(self.distances), np.int64)
        self.given_forms = np.empty((0, 4), np.int64)
        if net.ordered:
            self.given_forms = chain(np.arange(net.num_items))
            p, q, r, s = self.midpoints.questions.T
            self.known[: len(p)] = (p <= r) & (q <= s)
        elif ends is not None:
            self.given_forms = chain(ends)
            (literal,) = self.left(ends[:1], ends[1:])
            self.known[abs(literal) - 1] = np.sign(literal)

    def left(self, items: Ints, others: Ints) -> Ints:
        return self.positive(left_of(items, others))

    def positive(self, forms: Ints) -> Ints:
        return -self.midpoints(_cancelled(forms))

    @property
    def is_order_variable(self) -> Bools:
        """For each midpoint variable, whether it compares two single items."""
        p, q, r, s = self.midpoints.questions.T
        return (p == q) & (r == s)

    @property
    def order_pairs(self) -> Ints:
        return self.midpoints.questions[self.is_order_variable][:, ::2]

    def values_at(self, positions: Positions) -> Bools:
        """The variables at a placement without ties."""
        ends = positions[self.distances.questions]
        closer = abs(ends[:, 0] - ends[:, 1]) < abs(ends[:, 2] - ends[:, 3])
        return np.concatenate([form_values(negated(self.midpoints.questions), positions) > 0, closer])

    def agreement(self) -> Rows:
        """A comparison holds exactly when its two forms share a sign, and then that is the far pair's.

        The forms add up to twice `x[d] - x[c]`, and they differ by twice `x[a] - x[b]`.
        """
        rows, holds = self.distances.questions, self.distances.literals
        first, second = (self.positive(forms) for forms in comparison_forms(rows))
        far, near = self.left(rows[:, 2], rows[:, 3]), self.left(rows[:, 1], rows[:, 0])
        equalities = [(holds, first, second), (holds, first, far), (holds, second, far)]
        equalities += [(-holds, first, -second), (-holds, first, near), (-holds, -second, near)]
        clauses = [[-case, sign * one, -sign * other] for case, one, other in equalities for sign in (1, -1)]
        return self._simplified(np.hstack(clauses).T)

    def midpoint_transitivity(self) -> Rows:
        return self._transitivity(self._comparisons, self.midpoints(_cancelled(self._comparisons)))

    def order_transitivity(self) -> Rows:
        """The part of `midpoint_transitivity` that is about single items."""
        single = self.is_order_variable
        return self._transitivity(self.midpoints.questions[single], self.midpoints.literals[single])

    def distance_transitivity(self) -> Rows:
        return self._transitivity(self.distances.questions, self.distances.literals)

    def _transitivity(self, questions: Ints, literals: Ints) -> Rows:
        return self._simplified(transitivity(questions, literals, self._net.num_items, self._run))

    def _simplified(self, clauses: Ints) -> Rows:
        """Distinct clauses from rows of three literals, without known variables, repeats or tautologies."""
        self._run.check()
        truth = self.known[abs(clauses) - 1] * np.sign(clauses)
        clauses = np.where(truth < 0, 0, clauses)[(truth < 1).all(axis=1)]
        clauses.sort(axis=1)
        self._run.check()
        clauses[:, 1:][clauses[:, 1:] == clauses[:, :-1]] = 0
        opposed = (clauses == -np.roll(clauses, 1, axis=1)) & (clauses != 0)
        shift, shape = len(self.known), (2 * len(self.known) + 1,) * 3
        keys = distinct(np.ravel_multi_index(tuple(clauses[~opposed.any(axis=1)].T + shift), shape))
        self._run.check()
        clauses = np.stack(np.unravel_index(keys, shape), axis=1) - shift
        return Rows.of_matrix(clauses)


def widest_pair(net: Net, positions: Positions) -> Ints:
    """The compared pair that lies farthest apart, left item first. Its direction decides the most others."""
    pairs = net.rows.reshape(-1, 2)
    widest = pairs[abs(positions[pairs[:, 0]] - positions[pairs[:, 1]]).argmax()]
    return widest[np.argsort(positions[widest], kind="stable")]


def _triples_within(rows: Ints, num_items: int) -> Ints:
    triples = np.sort(rows[:, list(combinations(range(4), 3))].reshape(-1, 3), axis=1)
    triples = triples[np.diff(triples, axis=1).all(axis=1)]
    shape = (num_items,) * 3
    return np.stack(np.unravel_index(distinct(np.ravel_multi_index(tuple(triples.T), shape)), shape), axis=1)


def _cancelled(questions: Ints) -> Ints:
    """Two midpoints that share an item lie in the order of their other items."""
    cancelled = questions.copy()
    for ours in (0, 1):
        for theirs in (2, 3):
            shared = questions[:, ours] == questions[:, theirs]
            cancelled[shared] = questions[shared][:, [1 - ours, 1 - ours, 5 - theirs, 5 - theirs]]
    return cancelled

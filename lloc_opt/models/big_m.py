"""The big-M formulations, as plain Pyomo models."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import compress, pairwise
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.common.gc_manager import PauseGC
from pyomo.core.expr import InequalityExpression, LinearExpression

from lloc_opt.cutting.rows import Rows
from lloc_opt.models.betweenness import Betweenness, sets_of_four
from lloc_opt.models.binary import BinaryModel, num_quadruples, size_refusal, widest_pair
from lloc_opt.models.margin import DEFAULT_MARGIN, rows_to_model
from lloc_opt.problem.arrays import Bools, Ints, Positions
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.margins import exact_margin
from lloc_opt.problem.net import Net
from lloc_opt.problem.orders import Order, resolve_order
from lloc_opt.problem.placement import break_ties, to_unit_interval
from lloc_opt.problem.result import plain_number
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run

FORMULATIONS = ("textbook", "strengthened")

# Positions and distances lie in [0, _SPAN]. Each M is the most by which its row can then fail.
_SPAN = 1

# Past this, building the 0/1 rows in Pyomo takes many seconds.
_MOST_ROWS_TO_STRENGTHEN = 5_000


def lloc_model(
    data: Instance | Iterable[Sequence[Hashable]],
    weights: Iterable[Any] | None = None,
    formulation: str | None = None,
    margin: float | Fraction | None = None,
    order: Order = None,
    break_mirror: bool = False,
) -> pyo.ConcreteModel:
    """A Pyomo model whose objective is the violated weight, with the position of each item in `x[label]`.

    With no `margin`, 1e-4 stands in for "strictly less", so the model's optimum may lie above the true one.
    `break_mirror` fixes the direction of one pair, which is faster but clashes with rows that tell left from
    right.

    >>> model = lloc_model([("a", "b", "c"), ("b", "c", "a"), ("c", "a", "b")])
    >>> model.pin = pyo.Constraint(expr=model.x["a"] == 0)
    >>> _ = pyo.SolverFactory("highs").solve(model)
    >>> round(model.violated_weight())
    1
    """
    instance = data if isinstance(data, Instance) else Instance.from_rows(data)
    instance = instance if weights is None else instance.reweighted(weights)
    fixed = resolve_order(instance, order)
    net = rows_to_model(instance, fixed, margin)
    labels = instance.labels if fixed is None else [instance.labels[item] for item in fixed]
    return big_m_model(
        net, formulation, margin or DEFAULT_MARGIN, labels, instance.as_given.unit, break_mirror
    )


def big_m_model(
    net: Net,
    formulation: str | None,
    margin: float | Fraction,
    labels: Sequence[Hashable] | None = None,
    unit: Fraction = Fraction(1),
    break_mirror: bool = True,
    start: Positions | None = None,
) -> pyo.ConcreteModel:
    """The model of these rows. With a `start`, every variable has its value at that placement."""
    formulation = faster_formulation(net) if formulation is None else formulation
    if formulation not in FORMULATIONS:
        raise InputError(f"unknown formulation {formulation!r}; choose from {', '.join(FORMULATIONS)}")
    if reason := size_refusal(net, formulation):
        raise InputError(f"the instance is too large for the {formulation} model: {reason}")
    untied = np.arange(net.num_items) if start is None else break_ties(start)
    # A row whose near pair is one item twice has no place in the 0/1 rows.
    is_proper = net.rows[:, 0] != net.rows[:, 1]
    proper = replace(net, rows=net.rows[is_proper], weights=net.weights[is_proper])
    ends = widest_pair(proper, untied) if break_mirror and len(proper) and not net.ordered else None
    builder = _Builder(net, range(net.num_items) if labels is None else labels, start, untied)
    binary = BinaryModel(proper, ends, Run()) if formulation == "strengthened" and len(proper) else None
    with PauseGC():
        builder.add_order(binary, ends)
        builder.add_textbook_rows(margin, unit)
        if binary:
            builder.add_binary_rows(binary, is_proper)
    return builder.model


def faster_formulation(net: Net) -> str:
    return "textbook" if len(net) > _MOST_ROWS_TO_STRENGTHEN or num_quadruples(net) else "strengthened"


class _Builder:
    """The model's variables are indexed by labels, and the builder's by item numbers."""

    def __init__(
        self, net: Net, labels: Sequence[Hashable], start: Positions | None, untied: Positions
    ) -> None:
        self.model = pyo.ConcreteModel("lloc")
        self._net, self._labels, self._untied = net, labels, untied
        self._has_start, self._start = start is not None, untied if start is None else start
        self._x = self._variables("x", np.arange(net.num_items)[:, None], to_unit_interval(self._start))

    def add_order(self, binary: BinaryModel | None, ends: Ints | None) -> None:
        pairs = _distinct_pairs(self._net.rows)
        if binary:
            pairs = _distinct_pairs(np.concatenate([pairs, binary.order_pairs]))
        self._left = self._variables("left", pairs, self._untied[pairs[:, 0]] < self._untied[pairs[:, 1]])
        if ends is not None:
            i, j = ends.tolist()
            self.model.mirror = pyo.Constraint(expr=self._left[min(i, j), max(i, j)] == int(i < j))
        if self._net.ordered:
            self.model.left.fix(1)
            self.model.given_order = pyo.ConstraintList(rule=[a <= b for a, b in pairwise(self._x.values())])

    def add_textbook_rows(self, margin: float | Fraction, unit: Fraction) -> None:
        model, net, x = self.model, self._net, list(self._x.values())
        pairs = _distinct_pairs(net.rows)
        distance = self._variables(
            "distance", pairs, abs(np.diff(to_unit_interval(self._start)[pairs])).ravel()
        )
        model.absolute_value = pyo.ConstraintList()
        for (i, j), length in distance.items():
            for gap, otherwise in ((x[j] - x[i], 1 - self._left[i, j]), (x[i] - x[j], self._left[i, j])):
                model.absolute_value.add(length >= gap)
                model.absolute_value.add(length <= gap + 2 * _SPAN * otherwise)
        self._violated = self._variables(
            "violated", net.rows, violated_rows(net.rows, self._start, exact_margin(margin))
        )
        model.comparison = pyo.ConstraintList()
        for (a, b, c, d), violated in self._violated.items():
            near, far = distance.get((min(a, b), max(a, b)), 0), distance[min(c, d), max(c, d)]
            model.comparison.add(near + float(margin) <= far + (_SPAN + float(margin)) * violated)
        costs = zip(net.weights.tolist(), self._violated.values(), strict=True)
        total = pyo.quicksum(plain_number(weight * unit) * violated for weight, violated in costs)
        model.violated_weight = pyo.Objective(expr=plain_number(net.forced * unit) + total)

    def add_binary_rows(self, binary: BinaryModel, is_proper: Bools) -> None:
        """A placement obeys them once its ties are broken, so they cut off none."""
        values, others = binary.values_at(self._untied), ~binary.is_order_variable
        midpoints = self._variables(
            "midpoint_left", binary.midpoints.questions[others], values[: len(others)][others]
        )
        closer = self._variables("closer", binary.distances.questions, values[len(others) :])
        columns = [
            self._left[p, r] if (p, r) == (q, s) else midpoints[p, q, r, s]
            for p, q, r, s in binary.midpoints.questions.tolist()
        ] + list(closer.values())

        families = {
            "agreement": binary.agreement(),
            "order_transitivity": binary.order_transitivity(),
            "distance_transitivity": binary.distance_transitivity(),
        }
        if len(sets := sets_of_four(binary.triples)):
            between = Betweenness(binary, sets)
            # The other variables decide these, so they need not be whole.
            start = between.values_at(self._untied).astype(float)
            columns += self._variables("between", between.questions, start).values()
            families |= {"one_between": between.one_between(), "four_items": between.four_items()}
        # Indexed by literal. Pyomo's operators take several times as long as building each row whole.
        terms = [None, *columns, *(-column for column in columns[::-1])]
        for name, clauses in families.items():
            self.model.add_component(name, _constraints(clauses, terms))
        holds = binary.distances(self._net.rows[is_proper]).tolist()
        counted = zip(compress(self._violated.values(), is_proper), holds, strict=True)
        self.model.counted = pyo.ConstraintList(
            rule=[violated + terms[held] >= int(held > 0) for violated, held in counted]
        )

    def _variables(self, name: str, index: Ints, values: Any) -> dict[tuple[int, ...], Any]:
        """One variable per row of `index`: binary where the start's `values` are truth values."""
        keys = [tuple(row) for row in index.tolist()]
        labelled = [tuple(self._labels[item] for item in key) for key in keys]
        domain = {"domain": pyo.Binary} if values.dtype == bool else {"bounds": (0, _SPAN)}
        block = pyo.Var(pyo.Set(initialize=labelled, dimen=None), **domain)
        self.model.add_component(name, block)
        if self._has_start:
            for variable, value in zip(block.values(), values.astype(float).tolist(), strict=True):
                variable.value = value
        return dict(zip(keys, block.values(), strict=True))


def _constraints(clauses: Rows, terms: list[Any]) -> pyo.Constraint:
    listed = [terms[literal] for literal in clauses.literals.tolist()]
    sides = 1 - np.add.reduceat(clauses.literals < 0, clauses.starts[:-1], dtype=np.int64)
    rows = [
        InequalityExpression((side, LinearExpression(listed[start:end])), False)
        for side, (start, end) in zip(sides.tolist(), pairwise(clauses.starts.tolist()), strict=True)
    ]
    return pyo.Constraint(range(1, len(rows) + 1), rule=lambda _, row: rows[row - 1])


def _distinct_pairs(rows: Ints) -> Ints:
    pairs = np.unique(np.sort(rows.reshape(-1, 2), axis=1), axis=0)
    return pairs[pairs[:, 0] != pairs[:, 1]]

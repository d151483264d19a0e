"""The problem as a model file. Labels appear only in comments, quoted as JSON, so none can break a file."""

import json
import logging
import tempfile
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from pathlib import Path

from lloc_opt.models import cnf, smtlib
from lloc_opt.models.margin import DEFAULT_MARGIN, rows_to_model
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.limits import MAX_TOTAL_WEIGHT, require_at_most
from lloc_opt.problem.margins import exact_margin
from lloc_opt.problem.net import Net
from lloc_opt.problem.orders import Order, resolve_order
from lloc_opt.runtime.errors import InputError

_COMMENT_SIGNS = {"lp": "\\", "mps": "*", "cnf": "c", "wcnf": "c", "smt2": ";"}
FORMATS = tuple(_COMMENT_SIGNS)

# Some readers take short lines only.
_COMMENT_WIDTH = 76
_MAX_ITEMS_IN_CLAUSES = {"free": 200, "given": 2_000}
_MAX_ROWS = 1_000_000
_MAX_WCNF_TOTAL = 2**62
_CLAUSES_AT_A_TIME = 100_000

_LAZY_CUTS = {
    "cnf": "If it is unsatisfiable, the comparisons conflict. If it is satisfiable, they still may.",
    "wcnf": "Its optimum is a lower bound on the violated weight, and may be below it.",
}


def export(
    instance: Instance,
    kind: str,
    order: Order = None,
    formulation: str | None = None,
    margin: float | Fraction | None = None,
) -> tuple[Iterator[str], str]:
    """The file's text in pieces, and a note on what solving it will and will not tell."""
    is_big_m = kind in ("lp", "mps")
    if kind not in FORMATS:
        raise InputError(f"unknown format {kind!r}; choose from {', '.join(FORMATS)}")
    if not is_big_m and (formulation is not None or margin is not None):
        raise InputError("only lp and mps files have a formulation or a margin")
    exact_margin(margin)
    fixed = resolve_order(instance, order)
    net = rows_to_model(instance, fixed, margin)
    require_at_most(len(net), _MAX_ROWS, "distinct comparisons")
    if is_big_m:
        note, guide, body = _big_m(net, instance.as_given.unit, kind, formulation, margin)
    else:
        net, unit = _with_users_weights(net, instance.as_given.unit)
        # MaxSAT solvers add weights in 64 bits. Z3 takes any.
        step = 1 if kind == "smt2" else (int(net.weights.sum()) + net.forced) // _MAX_WCNF_TOTAL + 1
        if step > 1:
            net, unit = replace(net, weights=net.weights // step, forced=net.forced // step), unit * step
        note, guide, body = _smtlib(net) if kind == "smt2" else _dimacs(net, kind)
        if unit != 1 and kind != "cnf":
            note += f" Multiply a cost by {unit} to get the violated weight."
        if step > 1 and kind == "wcnf":
            note += " The weights are rounded down to whole multiples of that."
    labels = instance.labels if fixed is None else [instance.labels[item] for item in fixed]
    legend = (f"item {item}: {json.dumps(str(label))}" for item, label in enumerate(labels))
    scope = "The items keep the order of their numbers." if net.ordered else "The order of the items is free."
    return chain(_comments(kind, chain([note, guide, scope], legend)), body), note


def _big_m(
    net: Net, unit: Fraction, kind: str, formulation: str | None, margin: float | Fraction | None
) -> tuple[str, str, Iterable[str]]:
    from pyomo.common.log import LoggingIntercept

    from lloc_opt.models.big_m import big_m_model

    model = big_m_model(net, formulation, margin or DEFAULT_MARGIN, unit=unit)
    options = {"symbolic_solver_labels": True} | ({"skip_objective_sense": True} if kind == "mps" else {})
    with tempfile.TemporaryDirectory() as folder, LoggingIntercept(module="pyomo", level=logging.ERROR):
        path = Path(folder, f"model.{kind}")
        model.write(str(path), io_options=options)
        text = path.read_text()
    note = f"A comparison counts as violated unless it holds by {margin or DEFAULT_MARGIN} on [0, 1]."
    if margin is None:
        note += " The model's optimum may therefore lie above the true one."
    guide = "Minimise. Item k lies at x(k). The row 'mirror', if any, fixes the direction of one pair."
    return note, guide, [text]


def _smtlib(net: Net) -> tuple[str, str, Iterable[str]]:
    commands = smtlib.positions(net) + smtlib.soft_assertions(net) + ["(check-sat)", "(get-objectives)"]
    note = "This is the complete problem: the least cost of the soft assertions is the true optimum."
    guide = "Item k lies at xk. Repeated and opposing rows are netted, which presumes that ties are broken."
    return note, guide, (f"{line}\n" for line in [*commands, "(get-model)"])


def _dimacs(net: Net, kind: str) -> tuple[str, str, Iterable[str]]:
    scope = "given" if net.ordered else "free"
    require_at_most(net.num_items, _MAX_ITEMS_IN_CLAUSES[scope], f"items in {scope} order")
    hard = cnf.order_clauses(net) + cnf.row_clauses(net)
    num_pairs = cnf.num_pair_variables(net.num_items)
    soft = list(zip(cnf.selectors(net).tolist(), net.weights.tolist(), strict=True))
    # One more variable stands for the weight that every placement violates.
    never = num_pairs + len(net) + 1
    soft += [(never, net.forced)] if net.forced else []
    if kind == "cnf":
        header = f"p cnf {never} {sum(map(len, hard)) + 1 + len(soft)}\n"
        body = chain(
            [header], _clause_lines(hard, ""), [f"-{never} 0\n"], (f"{held} 0\n" for held, _ in soft)
        )
    else:
        units = (f"{weight} {held} 0\n" for held, weight in soft if weight)
        body = chain(_clause_lines(hard, "h "), [f"h -{never} 0\n"], units)
    note = (
        "This is a relaxation: it holds only what the order of the items decides. Whether gaps exist that "
        f"satisfy the selected rows is left to lazy cuts. {_LAZY_CUTS[kind]}"
    )
    guide = (
        "For items i < j, variable j(j-1)/2 + i + 1 says that i lies left of j. The selectors that follow "
        "each say 'a b c d': a and b are closer than c and d. The last variable is false; it carries the "
        "weight that every placement violates."
    )
    rows = (
        f"c selector {num_pairs + k}: {a} {b} {c} {d}\n"
        for k, (a, b, c, d) in enumerate(net.rows.tolist(), 1)
    )
    return note, guide, chain(rows, body)


def _clause_lines(blocks: list[Ints], prefix: str) -> Iterator[str]:
    for block in blocks:
        line = prefix + "%d " * block.shape[1] + "0\n"
        for start in range(0, len(block), _CLAUSES_AT_A_TIME):
            part = block[start : start + _CLAUSES_AT_A_TIME]
            yield line * len(part) % tuple(part.ravel().tolist())


def _with_users_weights(net: Net, unit: Fraction) -> tuple[Net, Fraction]:
    """Integer weights, which are the user's own where those are whole, and their unit."""
    factor = unit.numerator
    if factor * (int(net.weights.sum()) + net.forced) > MAX_TOTAL_WEIGHT or factor > MAX_TOTAL_WEIGHT:
        return net, unit
    return replace(net, weights=net.weights * factor, forced=net.forced * factor), unit / factor


def _comments(kind: str, paragraphs: Iterable[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        for line in textwrap.wrap(paragraph, _COMMENT_WIDTH, subsequent_indent="  ", break_on_hyphens=False):
            yield f"{_COMMENT_SIGNS[kind]} {line}\n"

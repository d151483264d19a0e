import csv
import json
from fractions import Fraction

import highspy
import pytest
import z3
from click.testing import CliRunner
from oracles import awkward_instance, z3_optimum
from pysat.examples.rc2 import RC2
from pysat.formula import CNF, WCNF
from pysat.solvers import Solver

from lloc_opt import Milp, solve
from lloc_opt.cli.main import main

CYCLE = [("a", "b", "c"), ("b", "c", "a"), ("c", "a", "b")]


@pytest.fixture
def export(tmp_path):
    def run(rows, weights, kind, *options, status=0):
        names = ["anchor", "near", "far"] if len(rows[0]) == 3 else ["near1", "near2", "far1", "far2"]
        with open(tmp_path / "in.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(
                [[*names, "weight"], *((*r, w) for r, w in zip(rows, weights, strict=True))]
            )
        path = tmp_path / f"model.{kind}"
        result = CliRunner().invoke(
            main, ["export", str(tmp_path / "in.csv"), "--output", str(path), *options]
        )
        assert result.exit_code == status, result.output
        assert not result.stdout
        return path, result.stderr

    return run


def solved(path):
    if path.suffix == ".smt2":
        optimiser = z3.Optimize()
        optimiser.from_file(str(path))
        assert optimiser.check() == z3.sat
        return sum(int(optimiser.model().eval(cost, True).as_string()) for cost in optimiser.objectives())
    if path.suffix == ".wcnf":
        with RC2(WCNF(from_file=str(path))) as maxsat:
            assert maxsat.compute() is not None
            return maxsat.cost
    if path.suffix == ".cnf":
        formula = CNF(from_file=str(path))
        assert f"p cnf {formula.nv} {len(formula.clauses)}\n" in path.read_text()
        with Solver(bootstrap_with=formula.clauses) as sat:
            return sat.solve()
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("mip_rel_gap", 0)
    assert highs.readModel(str(path)) != highspy.HighsStatus.kError
    highs.run()
    assert highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return round(highs.getObjectiveValue(), 2)


@pytest.mark.parametrize("width", [3, 4])
@pytest.mark.parametrize("order", ["free", "natural"])
def test_other_solvers_get_the_right_answers_from_the_files(export, width, order):
    for seed in range(6):
        rows, weights = awkward_instance(seed, max_items=5, width=width, max_rows=12)
        weights = [2 * weight for weight in weights]
        optimum = z3_optimum(rows, weights, range(5) if order == "natural" else None)

        def answer(kind, *options, data=(rows, weights)):
            return solved(export(*data, kind, "--order", order, *options)[0])

        assert answer("smt2") == optimum, seed
        assert answer("lp", "--formulation", "strengthened") == optimum, seed
        assert answer("mps", "--formulation", "textbook") == optimum, seed
        bound = answer("wcnf")
        assert bound <= optimum
        assert answer("cnf") == (bound == 0)


def test_clause_files_see_a_conflict_of_order_and_say_what_they_miss(export):
    rows = [("a", "b", "c"), ("b", "a", "c"), ("a", "c", "d"), ("a", "d", "b"), ("d", "c", "b")]
    assert solved(export([("a", "c", "b")], [3], "wcnf", "--order", "natural")[0]) == 3
    assert solved(export([("a", "c", "b")], [3], "cnf", "--order", "natural")[0]) is False
    path, note = export(rows, [1] * len(rows), "cnf")
    assert z3_optimum(rows) > 0
    assert solved(path) is True
    assert "left to lazy cuts" in note
    assert "lazy cuts" in path.read_text()


def test_decimal_weights(export):
    assert solved(export(CYCLE, [0.3, 0.25, 0.4], "lp")[0]) == 0.25
    path, note = export(CYCLE, [0.3, 0.25, 0.4], "smt2")
    assert solved(path) == 5
    assert "by 1/20" in note


def test_highs_alone_finds_the_optimum_that_we_prove_under_a_margin(export):
    for seed in range(50):
        rows, weights = awkward_instance(500 + seed, width=3 + seed % 2, max_rows=16)
        margin, order = ["0.01", "0.05", "0.1", "1/3", "0.5"][seed % 5], ["free", "free", "natural"][seed % 3]
        result = solve(rows, weights, Milp(margin=Fraction(margin)), order)
        path, _ = export(rows, weights, "lp", "--margin", margin, "--order", order)
        assert result.status == "optimal"
        assert solved(path) == pytest.approx(result.violated, abs=0.01), seed


def test_a_margin_changes_the_optimum(export):
    rows = [("b", "a", "c"), ("c", "b", "a"), ("a", "b", "c")]
    assert [solved(export(rows, [1] * 3, "lp", "--margin", margin)[0]) for margin in ("0.3", "0.4")] == [0, 1]


@pytest.mark.parametrize("kind", ["lp", "mps", "wcnf", "smt2"])
def test_votes_that_cancel_leave_a_constant(export, kind):
    assert solved(export([("a", "b", "c"), ("a", "c", "b")], [2, 2], kind)[0]) == 2


@pytest.mark.parametrize(
    ("kind", "answer"), [("lp", 1), ("mps", 1), ("cnf", False), ("wcnf", 1), ("smt2", 1)]
)
def test_labels_stay_text(export, kind, answer):
    label = {"a": "x\n(assert false)\nend\n0", "b": "*\\ é|", "c": "c" * 2000}
    path, _ = export([[label[item] for item in row] for row in CYCLE], [1] * 3, kind)
    assert solved(path) == answer
    assert json.dumps(label["b"]) in path.read_text()


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("txt", [], "give --format"),
        ("cnf", ["--margin", "0.1"], "only lp and mps"),
        ("lp", ["--margin", "0"], "margin must be"),
        ("lp", ["--formulation", "cuts"], "unknown formulation"),
    ],
)
def test_bad_options_write_nothing(export, kind, options, cause):
    path, message = export(CYCLE, [1] * 3, kind, *options, status=2)
    assert cause in message
    assert not path.exists()


def test_too_many_items_for_clauses(export):
    _, message = export([(k, k + 1, k + 2) for k in range(300)], [1] * 300, "cnf", status=2)
    assert "limit of 200" in message


def test_writes_to_standard_output():
    result = CliRunner().invoke(main, ["export", "-", "--format", "smt2"], "anchor,near,far\na,b,c\n")
    assert result.stdout.count("(assert-soft") == 1

import csv

import compare_solvers
import pytest
from cases import generated, shuffled
from click.testing import CliRunner
from oracles import awkward_instance, z3_optimum
from peers import PEERS, Answer, z3_check

import lloc_opt


def compare(*arguments):
    return CliRunner().invoke(compare_solvers.main, [*map(str, arguments), "--repeats", "1"])


@pytest.mark.parametrize("width", [3, 4])
@pytest.mark.parametrize("order", ["free", "natural"])
def test_the_peers_solve_the_same_problem(width, order):
    for seed in range(4):
        rows, weights = awkward_instance(seed, width=width, max_rows=12)
        instance = lloc_opt.Instance.from_rows(rows, weights)
        optimum = z3_optimum(rows, weights, range(6) if order == "natural" else None)
        for peer in ("z3", "textbook-highs"):
            assert PEERS[peer](instance, order, 60)[:2] == (optimum, optimum), (seed, peer)
        assert z3_check(instance, order, 60).violated == (optimum > 0)


def test_shuffling_keeps_the_problem():
    case = generated("flip", 7, 0, ordered=True, noise=0)
    mixed = shuffled(case, 1)
    assert mixed.order != case.order
    assert PEERS["z3"](mixed.instance, mixed.order, 60).violated == 0


def test_writes_a_table_and_a_plot(tmp_path):
    table, plot = tmp_path / "runs.csv", tmp_path / "runs.svg"
    result = compare(
        "--family", "flip", "--sizes", "5,7", "--engines", "milp,cells", "--table", table, "--plot", plot
    )
    assert result.exit_code == 0, result.output
    statuses = [run["status"] for run in csv.DictReader(table.read_text().splitlines())]
    assert statuses == ["proved"] * 4 + ["refused", "proved"]
    assert "cells (1)" in plot.read_text()


def test_a_time_out_counts_as_the_cap_and_is_marked(monkeypatch):
    monkeypatch.setitem(PEERS, "z3", lambda *_: Answer(None, 0, 99))
    result = compare("--family", "flip", "--sizes", 4, "--engines", "cells", "--time-limit", 30)
    assert ">30.0000" in result.output
    assert "z3: proved 0 of 1, geometric mean 30.0000 s" in result.output


@pytest.mark.parametrize(("optimum", "status"), [(0, 1), (1, 0), (2, 1)])
def test_fails_on_a_disagreement(tmp_path, optimum, status):
    (tmp_path / "cycle.csv").write_text("anchor,near,far\na,b,c\nb,c,a\nc,a,b\n")
    (tmp_path / "reference.csv").write_text(
        f"file,set,optimum\ncycle.csv,tiny,{optimum}\nabsent.csv,other,0\n"
    )
    result = compare("--reference", tmp_path / "reference.csv", "--set", "tiny", "--engines", "cells")
    assert result.exit_code == status
    assert ("disagree" in result.output) == bool(status)


@pytest.mark.parametrize("order", ["free", "natural"])
def test_all_solvers_answer_the_question_with_a_margin(order):
    options = ["--family", "gauss", "--sizes", 5, "--order", order, "--peers", "z3,textbook-highs"]
    plain, wide = (compare(*options, *margin).output for margin in ([], ["--margin", 0.3]))
    (optimum,), (with_margin,) = (set(output.splitlines()[1].split()[1:7:2]) for output in (plain, wide))
    assert int(with_margin) > int(optimum)
    assert "textbook-highs: 0 of 1 claims contradicted" in wide


@pytest.mark.parametrize("claim", [Answer(0, 0, 1), Answer(None, 99, 1)])
def test_a_false_claim_under_a_margin_is_counted(monkeypatch, claim):
    monkeypatch.setitem(PEERS, "textbook-highs", lambda *_, margin: claim)
    result = compare("--family", "gauss", "--sizes", 5, "--margin", 0.5, "--peers", "textbook-highs")
    assert result.exit_code == 0
    assert "textbook-highs: 1 of 1 claims contradicted" in result.output

import re
import sys
from fnmatch import fnmatch
from itertools import count

import benchmark
import pytest
from cases import generated
from click.testing import CliRunner
from peers import Answer
from tables import versus
from tables.graphs import igraph_best, tournament
from tables.reach import without_an_item
from tables.remote import remote
from timing import fastest

import lloc_opt

CYCLE = "anchor,near,far\n1,2,3\n2,3,1\n3,1,2\n"
PAGE = "Before.\n<!-- table small -->\nstale\n<!-- end -->\nAfter.\n"


def run(*arguments):
    return CliRunner().invoke(benchmark.main, list(map(str, arguments)))


def last_row(result):
    assert result.exit_code == 0, result.output
    return result.stdout.strip().splitlines()[-1].strip("| ").split(" | ")


@pytest.fixture
def data(tmp_path):
    for name in ("cycle", "icons32__one"):
        (tmp_path / f"{name}.csv").write_text(CYCLE)
    (tmp_path / "reference.csv").write_text("file,set,optimum\ncycle.csv,small,1\nicons32__one.csv,reach,\n")
    return tmp_path


@pytest.fixture
def page(tmp_path, monkeypatch):
    monkeypatch.setattr(benchmark, "PAGE", tmp_path / "page.md")
    benchmark.PAGE.write_text(PAGE)
    return benchmark.PAGE


def test_the_page_has_a_place_for_each_summary_table():
    marked = re.findall(r"<!-- table (\S+) -->", benchmark.PAGE.read_text("utf-8"))
    assert sorted(marked) == sorted(
        set(benchmark.TABLES)
        - {"small", "regression", "approx", "coverage", "dimension", "verdicts"}
        - {"planning", "real-planning", "salmon", "forecasts", "planner-speed"}
    )


def test_write_replaces_the_table_and_states_its_command(data, page):
    result = run("small", "--data", data, "--time-limit", 9, "--write")
    assert last_row(result)[:2] == ["cycle", "5"]
    command = "`python scripts/benchmark.py small --time-limit 9.0` "
    assert page.read_text() == PAGE.replace("stale\n", result.stdout + command)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["small", "auto"], "no markers for table auto"),
        (["small", "--match", "typo"], "no row of table small"),
    ],
)
def test_a_mistake_leaves_the_page_alone(data, page, arguments, message):
    assert message in run(*arguments, "--data", data, "--write").output
    assert page.read_text() == PAGE


def test_a_disagreement_fails_and_writes_nothing(data, page, monkeypatch):
    monkeypatch.setitem(versus.Z3, "Z3", lambda *_: Answer(2, 2, 1.0))
    result = run("small", "--data", data, "--write")
    assert (result.exit_code, page.read_text()) == (1, PAGE)
    assert "Z3 claims at least 2" in result.output


def test_a_missing_option_is_named():
    assert "needs --data" in run("small").output


def test_a_capped_peer_counts_as_the_cap(data, monkeypatch):
    monkeypatch.setitem(versus.Z3, "Z3", lambda *_: Answer(None, 0, 99))
    assert last_row(run("small", "--data", data, "--time-limit", 20))[4] == "20 s (5 capped)"


@pytest.mark.campaign
def test_regression_runs_in_both_checkouts(data):
    row = last_row(
        run(
            "regression", "--data", data, "--against", sys.executable, "--cpu", "--match", "verify: set small"
        )
    )
    assert (row[0], row[1], row[-1]) == ("verify: set small", "1", "0")


@pytest.mark.campaign
def test_reach_gives_value_bound_and_gap(data):
    row = last_row(run("reach", "--data", data, "--match", "icons*"))
    assert row[:5] == ["icons32__one", "1 of 1", "1", "1", "0.0%"]


def test_dropping_an_item_keeps_every_other_row():
    case = generated("flip", 6, 0)
    fewer = without_an_item(case, 1).instance
    (dropped,) = set(case.instance.labels) - set(fewer.labels)
    assert fewer.label_rows() == [row for row in case.instance.label_rows() if dropped not in row]


def test_igraph_solves_the_same_problem():
    pytest.importorskip("igraph")
    matrix = tournament(9, 0.5, 1)
    assert igraph_best(matrix, "free", 60).violated == lloc_opt.feedback_arc_set(matrix).weight > 0


def test_a_run_that_imports_is_not_timed(monkeypatch):
    calls = count()

    def call():
        monkeypatch.setitem(sys.modules, "loaded_on_first_use", sys)
        return next(calls)

    assert fastest(call, repeats=1).answer == 1


def test_a_failure_in_another_process_is_reported():
    with remote() as call:
        assert call(divmod, 7, 2) == (3, 1)
        with pytest.raises(ChildProcessError, match="divmod failed"):
            call(divmod, 1, 0)


def test_coverage_is_measured_on_simulated_observers():
    row = last_row(run("coverage", "--match", "probit*plateaus", "--experiments", 3))
    assert 50 < float(row[1].rstrip("%")) <= 100


def test_a_circle_needs_a_second_dimension():
    assert last_row(run("dimension", "--match", "circle", "--experiments", 1))[:3] == [
        "circle",
        "100.0%",
        "0.0%",
    ]


@pytest.mark.parametrize(("table", "row"), [("features", "cells*"), ("exact", "check: 50*3 reversed")])
def test_without_the_public_data_the_other_rows_run(table, row):
    result = run(table, "--match", "*set small*", "--match", row, "--seeds", 1)
    assert fnmatch(last_row(result)[0], row)
    assert result.stdout.count("Cases") == 1
    assert result.stderr.count("needs --data") == 2

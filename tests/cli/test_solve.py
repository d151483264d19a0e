"""`lloc solve` and `lloc score`, as a user types them."""

import csv
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from oracles import SHARED_DATA, count_violated, needs_public_data

from lloc_opt.cli.main import main

DRINKS = Path(__file__).parents[2] / "instances" / "drinks.csv"
OBSERVERS = "anchor,near,far,who\na,b,c,p10\na,c,b,p10\nc,b,a,p10\n=x,b,c,p2\n"


def lloc(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def solved(contents, *options):
    run = lloc("solve", "-", "--json", *options, stdin=contents)
    assert run.exit_code == 0, run.stderr
    return json.loads(run.stdout)


def triplets(rows, header="anchor,near,far"):
    return "\n".join([header, *rows.split()])


def test_the_printed_answer_has_the_verdict_and_every_item_in_order():
    run = lloc("solve", DRINKS)
    verdict, _, _, *rows = run.stdout.splitlines()
    assert (run.exit_code, verdict) == (0, "Proved optimal: 4 of 168 violated.")
    items = [row.split("  ")[0] for row in rows[:8]]
    assert {items[0], items[-1]} == {"water", "milkshake"}


@pytest.mark.parametrize(
    ("contents", "optimum", "note"),
    [
        (triplets("13,7,0 13,0,16 13,16,7"), 1, None),
        (triplets("a,b,c a,b,c a,b,c a,c,b a,c,b"), 2, None),
        (triplets("a,b,c,3 a,c,b,2", "anchor,near,far,weight"), 2, None),
        (triplets("a,b,c,0.3 a,c,b,0.2", "anchor,near,far,weight"), 0.2, None),
        (triplets("a,b,c,0 a,c,b,0", "anchor,near,far,weight"), 0, None),
        (triplets("a,a,b"), 0, "always hold"),
        (triplets("a,b,a"), 1, "never hold"),
        (triplets("a,b,b"), 1, "never hold"),
        (triplets("2,1,6,4 4,6,1,2", "near1,near2,far1,far2"), 1, None),
        (triplets("2,1,6,4 1,2,4,6", "near1,near2,far1,far2"), 0, None),
        (triplets("a,b,c"), 0, None),
        (triplets("a,b,c x,y,z"), 0, "arbitrary"),
        (triplets("a,b,c ,, b,a,c"), 0, "skipped: 1"),
    ],
)
def test_cases_that_have_broken_other_tools(contents, optimum, note):
    result = solved(contents)
    assert (result["status"], result["violated"], result["lower_bound"]) == ("optimal", optimum, optimum)
    header, *rows = csv.reader(contents.splitlines())
    labels = {label for row in rows for label in row[: len(header) - ("weight" in header)] if label}
    assert set(result["positions"]) == set(result["exact_positions"]) == labels
    assert note is None or any(note in text for text in result["notes"])


def test_weights_far_apart_are_solved():
    run = lloc("solve", "-", stdin=triplets("a,b,c,1e-9 a,c,b,1e9", "anchor,near,far,weight"))
    assert run.stdout.startswith("Proved optimal: 1e-09 of 1,000,000,000.0 violated.")


def test_many_items_with_few_consistent_triplets():
    result = solved(lloc("generate", "flip", 200, "--rows", 300, "--noise", 0).stdout)
    assert (result["status"], result["violated"]) == ("optimal", 0)


def test_a_listed_order_is_kept():
    result = solved('anchor,near,far\na,"b,x",c\n', "--order", 'a, c, "b,x"')
    assert (result["violated"], list(result["positions"])) == (1, ["a", "c", "b,x"])


@needs_public_data
@pytest.mark.parametrize(("options", "optimum"), [([], 15), (["--order", "free"], 12)])
def test_mlds_triads_default_to_natural_order(options, optimum):
    result = solved((SHARED_DATA / "as-saved" / "mlds_triads.csv").read_text(), *options)
    assert (result["status"], result["violated"]) == ("optimal", optimum)
    assert any("MLDS" in note for note in result["notes"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--output", DRINKS], "would overwrite"),
        (["--output", "x", "--certificate", "x"], "would overwrite"),
        (["--output", DRINKS.parent / "absent" / "x.csv", "--engine", "none"], "cannot write it"),
        (["--engine", "none"], "unknown engine 'none'"),
        (["--engine", "search", "--margin", "0.1"], "--margin is an option of --engine milp"),
        (["--order", "water,cola"], "leaves out item"),
        (["--by", "who"], "there is no column 'who'"),
        (["--by", "anchor", "--plot", "x.png"], "--where"),
        (["--by", "anchor", "--certificate", __file__], "cannot make a folder"),
        (["--time-limit", "nan"], "time limit"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(options, cause):
    run = lloc("solve", DRINKS, *options)
    assert (run.exit_code, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert cause in run.stderr


def test_engine_options_reach_the_engine():
    run = lloc("solve", DRINKS, "--buckets", -1)
    assert run.exit_code == 2
    assert "buckets" in run.stderr


def test_score_reads_what_solve_wrote_and_ignores_mirroring(tmp_path):
    (tmp_path / "json").write_text(lloc("solve", DRINKS, "--json", "--output", tmp_path / "csv").stdout)
    positions = json.loads((tmp_path / "json").read_text())["positions"]
    (tmp_path / "mirrored").write_text("".join(f"{item},{7 - 3 * x}\n" for item, x in positions.items()))
    for name in ("json", "csv", "mirrored"):
        assert lloc("score", DRINKS, tmp_path / name).stdout == "4 of 168 violated (2.4%).\n"


def test_score_names_an_item_that_has_no_position():
    run = lloc("score", DRINKS, "-", stdin="item,position\nwater,0\n")
    assert run.exit_code == 2
    assert "standard input: item '" in run.stderr


def test_groups_are_solved_into_one_table_that_score_reads(tmp_path):
    table = tmp_path / "scales.csv"
    groups = solved(OBSERVERS, "--by", "who", "--output", table)["groups"]
    assert [(name, result["violated"]) for name, result in groups.items()] == [("p2", 0), ("p10", 1)]
    rows = csv.DictReader(table.read_text().splitlines())
    assert {row["item"] for row in rows if row["group"] == "p2"} == {"'=x", "b", "c"}
    scores = lloc("score", "-", table, "--by", "who", stdin=OBSERVERS).stdout
    assert scores == "p2: 0 of 1 violated (0.0%).\np10: 1 of 3 violated (33.3%).\n"
    assert "give --by" in lloc("score", "-", table, stdin=OBSERVERS).stderr
    printed = lloc("solve", "-", "--by", "who", stdin=OBSERVERS).stdout.splitlines()
    assert printed[2].split()[:5] == ["p10", "optimal", "1", "3", "1"]


def test_an_unproved_answer_says_so_and_gives_the_bound():
    run = lloc("solve", "-", "--time-limit", 0.2, stdin=lloc("generate", "gauss", 40).stdout)
    assert run.exit_code == 0
    assert run.stdout.startswith("Not proved optimal (time limit reached)")
    assert "no placement violates less than" in run.stdout


@needs_public_data
@pytest.mark.parametrize(("name", "best_known"), [("eggs30__RandomSampling", 584), ("eggs300__Random", 576)])
def test_public_files_beyond_proof_end_with_a_valid_bound(name, best_known):
    result = solved((SHARED_DATA / "triplets" / f"{name}.csv").read_text(), "--time-limit", 0.5)
    assert (result["status"], result["stopped_by"]) == ("feasible", "time_limit")
    assert result["lower_bound"] <= min(result["violated"], best_known)


# Says when the engine is at work, so that the signal cannot come too early.
ANNOUNCING = """
import os, sys
from lloc_opt.cli.main import main
from lloc_opt.runtime.run import Run

check = Run.check
def announce(run):
    Run.check = check
    os.write(2, b"solving\\n")
Run.check = announce
main(sys.argv[1:])
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
@pytest.mark.parametrize("options", [[], ["--by", "anchor", "--threads", "2"]], ids=["one", "groups"])
def test_a_signal_writes_the_best_so_far_and_gives_130(tmp_path, options, stop):
    data, scale = tmp_path / "hard.csv", tmp_path / "scale.csv"
    lloc("generate", "gauss", 30, "--noise", 0.5, "--output", data)
    command = [sys.executable, "-c", ANNOUNCING, "solve", data, "--json", "--output", scale, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line == "solving\n")
        process.send_signal(stop)
        answer = json.loads(process.communicate(timeout=50)[0])
    assert process.returncode == 130
    rows = list(csv.reader(data.read_text().splitlines()))[1:]
    results = answer.get("groups", {None: answer})
    assert len(results) == (30 if options else 1)
    for group, result in results.items():
        positions = {item: int(x) for item, x in result["exact_positions"].items()}
        own_rows = [row for row in rows if group in (None, row[0])]
        assert result["lower_bound"] <= result["violated"] == count_violated(own_rows, positions)
    assert len(scale.read_text().splitlines()) == 1 + 30 * len(results)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], "numba highspy numpy"),
        (["solve", "--help"], "numba highspy"),
        (["solve", DRINKS], "numba pyomo scipy matplotlib pandas sklearn joblib rich pysat"),
    ],
    ids=["help", "solve help", "solve"],
)
def test_heavy_libraries_are_not_loaded(arguments, unwanted):
    program = (
        "import sys; from lloc_opt.cli.main import main; main(standalone_mode=False); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program, *arguments], text=True).splitlines()[-1]
    assert not set(unwanted.split()) & set(loaded.split())

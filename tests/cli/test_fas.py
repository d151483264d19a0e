import json
import os

import pytest
from click.testing import CliRunner
from digraphs import random_tournament

from lloc_opt.cli.main import main


def fas(text, *options):
    return CliRunner().invoke(main, ["fas", "-", *options], input=text)


def test_it_prints_the_verdict_the_order_and_the_arcs():
    assert fas("from to weight\na b 3\nb c 2\nc a 0.5\n").stdout == (
        "Proved optimal: backward arcs weigh 0.5 of 5.5.\n\nOrder: a, b, c\nBackward arcs: c -> a\n"
    )


def test_json_is_one_object():
    answer = json.loads(fas("2\n5 1\n3 0\n", "--json").stdout)
    assert (answer["order"], answer["arcs"], answer["weight"], answer["lower_bound"]) == (
        [1, 0],
        [[0, 1]],
        1,
        1,
    )
    assert "diagonal is ignored" in answer["notes"][0]


def test_an_unproved_answer_says_so():
    result = fas("\n".join(" ".join(map(str, row)) for row in random_tournament(40, 0)), "--time-limit", "0")
    assert result.exit_code == 0
    assert result.stdout.startswith("Not proved optimal (time limit reached)")
    assert "more (--json lists all)" in result.stdout


def test_an_ambiguous_file_needs_a_layout():
    refused = fas("0 1\n1 0\n")
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "--layout" in refused.stderr
    assert fas("0 1\n1 0\n", "--layout", "edges").exit_code == 0


def test_it_takes_the_reading_options_and_writes_the_order(tmp_path):
    games = "year,home,away,won,lost\n1,=a,b,7,3\n1,b,c,6,1\n2,c,b,9,0\n"
    options = ["--columns", "home,away", "--count", "won", "--against", "lost", "--where", "year=1"]
    result = fas(games, *options, "--output", str(tmp_path / "order.csv"))
    assert result.stdout.startswith("Proved optimal: backward arcs weigh 4 of 17.")
    assert (tmp_path / "order.csv").read_text() == "node,rank\n'=a,1\nb,2\nc,3\n"


def test_the_output_may_not_be_the_input(tmp_path):
    (path := tmp_path / "arcs").write_text("a b\n")
    assert CliRunner().invoke(main, ["fas", str(path), "--output", str(path)]).exit_code == 2
    assert path.read_text() == "a b\n"


def test_notes_say_what_was_assumed_and_what_is_unconnected():
    assumed, groups = json.loads(fas("a b\nx y\n", "--json").stdout)["notes"]
    assert "read as tail, head" in assumed
    assert "2 groups that no arc connects" in groups


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_the_answer_is_printed_though_the_output_cannot_be_written():
    result = fas("a b\n", "--output", "/dev/full")
    assert (result.exit_code, result.stdout[:14]) == (2, "Proved optimal")

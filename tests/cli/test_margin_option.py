import json

import pytest
from click.testing import CliRunner

from lloc_opt.cli.main import main


@pytest.fixture
def lloc(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "answers.csv").write_text("anchor,near,far\nb,a,c\nc,b,a\na,b,c\n")
    return lambda command, *more: CliRunner().invoke(main, [command, "answers.csv", *more])


def test_the_widest_margin_goes_from_check_to_solve_to_score(lloc):
    assert "The widest margin by which all can hold is 1/3 (0.333)." in lloc("check").output
    solved = lloc("solve", "--margin", "1/3", "--output", "scale.csv").output
    assert "0 of 3 violated" in solved
    assert "hold by a margin of 1/3 (0.333)." in solved
    assert lloc("score", "scale.csv", "--margin", "1/3").output.startswith("0 of 3 violated with margin")
    assert json.loads(lloc("score", "scale.csv", "--margin", "0.34", "--json").output)["violated"] == 2


@pytest.mark.parametrize("margin", ["wide", "1/0", "4/3", "0", "nan"])
def test_a_bad_margin_is_named(lloc, margin):
    result = lloc("solve", "--margin", margin)
    assert result.exit_code == 2
    assert "margin" in result.output

"""One file for each block or observer."""

import json

import pytest
from click.testing import CliRunner

import lloc_opt
from lloc_opt.cli.main import main


@pytest.fixture
def files(tmp_path):
    def write(*texts):
        paths = [tmp_path / f"p{number}.csv" for number in range(1, len(texts) + 1)]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return paths

    return write


def lloc(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_they_are_one_table_whatever_the_order_of_their_columns(files):
    paths = files("anchor,near,far\n1,2,3\n2,3,1\n", "Far;Anchor;Near;rt\n2.0;3.0;1.0;0,4\n")
    answers = lloc_opt.read_answers(paths)
    assert answers.instance.label_rows() == [("1", "2", "3"), ("2", "3", "1"), ("3", "1", "2")]
    assert answers.column("file") == ["p1.csv", "p1.csv", "p2.csv"]
    assert (answers.lines.tolist(), answers.column("rt")) == ([2, 3, 2], ["", "", "0,4"])
    assert lloc_opt.solve(paths).violated == 1
    assert "p2.csv:2" in lloc("check", *paths).stdout


def test_the_name_of_the_file_serves_as_a_group_and_as_an_observer(files, tmp_path):
    paths = files("1,2,3\n2,3,1\n3,1,2\n", "1,2,3\n")
    groups = json.loads(lloc("solve", *paths, "--by", "file", "--json").stdout)["groups"]
    assert {name: group["violated"] for name, group in groups.items()} == {"p1.csv": 1, "p2.csv": 0}
    assert "p2.csv" in lloc("solve", paths[1], "--by", "file").stdout
    page = ["--observer", "file", "--leave-out", "p2.csv", "-o", tmp_path / "page.html"]
    assert "1 of 3 violated" in lloc("report", *paths, *page).stdout


def test_a_certificate_is_about_all_of_them_and_overwrites_none(files, tmp_path):
    paths = files("1,2,3\n2,3,1\n", "3,1,2\n")
    assert lloc("solve", *paths, "--output", paths[1]).exit_code == 2
    lloc("solve", *paths, "--certificate", tmp_path / "proof")
    assert [lloc("verify", *some, tmp_path / "proof").exit_code for some in (paths, paths[:1])] == [0, 1]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("anchor,near,far\n1,2,3\n1,,3\n", "p2.csv, line 3: the item in column 'near' is missing"),
        ("head,winner,loser\n1,2,3\n", "p2.csv: there is no column 'anchor'"),
        ("anchor,near,far,weight\n1,2,3,2\n", "p1.csv: there is no column 'weight'"),
        ("anchor,near,far,response\n1,2,3,2\n", "'response' looks like the answer"),
        ("1,2,3\n", "has a header, but not both"),
    ],
)
def test_files_that_do_not_match_are_refused(files, second, message):
    with pytest.raises(lloc_opt.InputError, match=message):
        lloc_opt.read(files("anchor,near,far\n1,2,3\n", second))


def test_a_file_is_not_counted_twice(files):
    with pytest.raises(lloc_opt.InputError, match="given twice"):
        lloc_opt.read(files("1,2,3\n") * 2)


def test_several_columns_group_together_and_no_other_option_is_dropped(files):
    (path,) = files("anchor,near,far,condition,observer\n1,2,3,a,x\n1,2,3,a,y\n1,3,2,b,x\n")
    answer = json.loads(lloc("solve", path, "--by", "condition", "--by", "observer", "--json").stdout)
    assert list(answer["groups"]) == ["a, x", "a, y", "b, x"]
    refused = lloc("solve", path, "--weight", "near", "--weight", "far")
    assert (refused.exit_code, "takes one value" in refused.stderr) == (2, True)
